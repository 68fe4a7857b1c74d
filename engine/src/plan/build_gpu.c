/* Describes a partial aggregate over a scan to the GPU back end. */
#include "base/buffer.h"
#include "exec/join/join.h"
#include "gpu/gpu.h"
#include "plan/builder.h"

/* Steps so far, and the columns that the last one returns. */
typedef struct {
  const Builder *builder;
  Buffer steps;
  Schema schema;
} Outline;

static bool is_shared_join(const Builder *builder, const Serac__Node *node) {
  return node->kind_case == SERAC__NODE__KIND_JOIN && node->join->has_shared &&
         builder_shared(builder, node->join->shared).join_table != NULL;
}

static bool is_step(const Builder *builder, const Serac__Node *node) {
  return node->kind_case == SERAC__NODE__KIND_FILTER ||
         node->kind_case == SERAC__NODE__KIND_PROJECT || is_shared_join(builder, node);
}

/* The scan beneath nothing but steps, or NULL. */
static const Serac__Node *find_scan(const Builder *builder, const Serac__Node *node) {
  while (is_step(builder, node) && node->n_children > 0) {
    node = node->children[0];
  }
  return node->kind_case == SERAC__NODE__KIND_SCAN ? node : NULL;
}

static GpuStep *add_step(Outline *outline, GpuStepKind kind, ExprList expressions) {
  GpuStep *step = buffer_extend(&outline->steps, sizeof *step);
  *step = (GpuStep){.kind = kind, .expressions = expressions};
  if (kind == GPU_PROJECT) {
    Type *types = CONTEXT_NEW(outline->builder->context, Type, expressions.count);
    for (uint32_t i = 0; i < expressions.count; i++) {
      types[i] = expressions.items[i]->type;
    }
    outline->schema = (Schema){types, expressions.count};
  }
  return step;
}

static GpuStep *add_expressions(Outline *outline, GpuStepKind kind,
                                Serac__Expression *const *messages, size_t count) {
  return add_step(outline, kind,
                  build_expressions(outline->builder, messages, count, outline->schema));
}

static GpuStep *add_scan(Outline *outline, const Serac__Scan *message) {
  Context *context = outline->builder->context;
  Type *types = CONTEXT_NEW(context, Type, message->n_columns);
  for (size_t i = 0; i < message->n_columns; i++) {
    types[i] = build_type(outline->builder, message->columns[i]->type);
  }
  outline->schema = (Schema){types, (uint32_t)message->n_columns};
  add_expressions(outline, GPU_FILTER, message->conditions, message->n_conditions);
  Expr **output = CONTEXT_NEW(context, Expr *, message->n_output);
  for (size_t i = 0; i < message->n_output; i++) {
    output[i] = expr_column(context, types[message->output[i]], message->output[i]);
  }
  return add_step(outline, GPU_PROJECT, (ExprList){output, (uint32_t)message->n_output});
}

static GpuStep *add_join(Outline *outline, const Serac__Join *message) {
  const Builder *builder = outline->builder;
  Operator probe = {.context = builder->context, .schema = outline->schema};
  JoinSpec spec = build_join_spec(builder, message, &probe, NULL);
  spec.build_keys = build_expressions(builder, message->build_keys, message->n_build_keys,
                                      spec.shared->kept.input);
  Schema pair = join_pair_schema(&spec);
  Type *types = CONTEXT_NEW(builder->context, Type, spec.output_count);
  for (uint32_t i = 0; i < spec.output_count; i++) {
    types[i] = spec.output[i] == JOIN_FLAG_COLUMN ? JOIN_FLAG_TYPE : pair.types[spec.output[i]];
  }
  outline->schema = (Schema){types, spec.output_count};
  spec.probe = NULL;
  GpuStep *step = add_step(outline, GPU_JOIN, (ExprList){0});
  step->join = spec;
  return step;
}

/* The nodes have been built, and so checked. */
static void add_node(Outline *outline, const Serac__Node *node) {
  GpuStep *step = NULL;
  if (node->kind_case != SERAC__NODE__KIND_SCAN) {
    add_node(outline, node->children[0]);
  }
  switch (node->kind_case) {
  case SERAC__NODE__KIND_SCAN:
    step = add_scan(outline, node->scan);
    break;
  case SERAC__NODE__KIND_FILTER:
    step =
        add_expressions(outline, GPU_FILTER, node->filter->conditions, node->filter->n_conditions);
    break;
  case SERAC__NODE__KIND_PROJECT:
    step = add_expressions(outline, GPU_PROJECT, node->project->expressions,
                           node->project->n_expressions);
    break;
  default:
    step = add_join(outline, node->join);
  }
  step->metrics = node->has_metrics ? &outline->builder->metrics[node->metrics] : NULL;
}

Operator *build_gpu_aggregate(const Builder *builder, const Serac__Node *node) {
  builder_require(builder, node->n_children > 0, "one more child");
  Watch scan = {.node = node->aggregate->partial ? find_scan(builder, node->children[0]) : NULL};
  Builder watching = *builder;
  watching.watch = &scan;
  Operator *input = build_operator(&watching, node->children[0]);
  Operator *offloaded = NULL;
  if (scan.node != NULL) {
    Outline outline = {.builder = builder, .steps.context = builder->context};
    add_node(&outline, node->children[0]);
    GpuPipeline *pipeline = CONTEXT_NEW(builder->context, GpuPipeline, 1);
    *pipeline = (GpuPipeline){scan.built, (const GpuStep *)outline.steps.data,
                              (uint32_t)(outline.steps.size / sizeof(GpuStep)), input,
                              build_aggregate_spec(builder, node->aggregate, input->schema)};
    const Serac__Gpu *gpu = builder->gpu;
    offloaded = gpu_aggregate_create(pipeline, (GpuOptions){gpu->input, gpu->min_rows, gpu->tasks});
  }
  return offloaded != NULL ? offloaded : build_aggregate(builder, node->aggregate, input);
}
