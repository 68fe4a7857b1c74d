#include "gpu/compile.h"

#include "gpu/expressions.h"
#include "gpu/row_groups.h"

typedef struct {
  Compiled *compiled;
  Context *context;
  const InputColumn *columns; /* that the latest step returns */
  uint32_t column_count;
  bool repeats_rows;
} Compiler;

static ValueNumber compile_checked(const Compiler *compiler, const Expr *expr) {
  ValueNumber value = compile_expression(compiler->compiled, expr, compiler->columns);
  program_check(compiler->compiled, value);
  return value;
}

static void keep_rows(const Compiler *compiler, ValueNumber condition) {
  program_unary(compiler->compiled, OP_FILTER, condition, 0, 0);
}

static void start_with_scan(Compiler *compiler, const ScanParts *scan) {
  Projection projection = scan->request.projection;
  if (parquet_split_reader_of(scan->reader) == NULL) {
    program_refuse(compiler->compiled, "scans of other files than Parquet");
  }
  if (scan->table != NULL && scan->table->computes_columns) {
    program_refuse(compiler->compiled, "scans of row positions or lineage");
  }
  InputColumn *columns = CONTEXT_NEW(compiler->context, InputColumn, projection.count);
  for (uint32_t i = 0; i < projection.count; i++) {
    columns[i] = (InputColumn){projection.columns[i].type, true, 0, {FROM_SCAN, i}};
  }
  compiler->columns = columns;
  compiler->column_count = projection.count;
}

static void compile_filter(const Compiler *compiler, ExprList conditions) {
  for (uint32_t i = 0; i < conditions.count; i++) {
    keep_rows(compiler,
              compile_expression(compiler->compiled, conditions.items[i], compiler->columns));
  }
}

static void compile_project(Compiler *compiler, ExprList expressions) {
  InputColumn *columns = CONTEXT_NEW(compiler->context, InputColumn, expressions.count);
  for (uint32_t i = 0; i < expressions.count; i++) {
    const Expr *expr = expressions.items[i];
    columns[i] = expr->kind == EXPR_COLUMN
                     ? compiler->columns[expr->column]
                     : (InputColumn){.type = expr->type, .value = compile_checked(compiler, expr)};
  }
  compiler->columns = columns;
  compiler->column_count = expressions.count;
}

static bool can_probe(const Compiled *compiled, const JoinSpec *join) {
  bool is_plain = join->kind == JOIN_PROBE_OUTER || join->kind == JOIN_PROBE_SEMI ||
                  join->kind == JOIN_PROBE_ANTI || join->kind == JOIN_PROBE_EXISTENCE;
  uint32_t key_count = join->probe_keys.count;
  return (join->kind == JOIN_INNER || (is_plain && join->condition == NULL)) && key_count > 0 &&
         key_count <= MAX_KEYS && join->build_keys.count == key_count &&
         compiled->join_count < MAX_JOINS;
}

/* Returns the matching row, and puts the table's columns after the probe side's. */
static ValueNumber compile_probe(Compiler *compiler, const JoinSpec *join) {
  Compiled *compiled = compiler->compiled;
  uint32_t number = compiled->join_count++;
  compiled->joins[number] = join;
  for (uint32_t i = 0; i < join->probe_keys.count; i++) {
    compiled->program.probe_keys[number][i] = compile_checked(compiler, join->probe_keys.items[i]);
  }
  bool repeats = !join_filters_probe(join->kind) && join->shared->index.starts != NULL;
  compiler->repeats_rows |= repeats;
  ValueNumber match = program_unary(compiled, OP_PROBE, 0, repeats, number);
  Schema built = join->shared->kept.input;
  InputColumn *pair =
      CONTEXT_NEW(compiler->context, InputColumn, compiler->column_count + built.count);
  memcpy(pair, compiler->columns, compiler->column_count * sizeof *pair);
  for (uint32_t i = 0; i < built.count; i++) {
    pair[compiler->column_count++] = (InputColumn){built.types[i], true, match, {number, i}};
  }
  compiler->columns = pair;
  return match;
}

static void compile_join(Compiler *compiler, const JoinSpec *join) {
  Compiled *compiled = compiler->compiled;
  if (!can_probe(compiled, join)) {
    program_refuse(compiled, "this kind of join, or more than four");
    return;
  }
  ValueNumber is_lone = program_unary(compiled, OP_IS_NULL, compile_probe(compiler, join), 0, 0);
  ValueNumber has_match = program_unary(compiled, OP_NOT, is_lone, 0, 0);
  if (join->kind != JOIN_PROBE_OUTER && join->kind != JOIN_PROBE_EXISTENCE) {
    keep_rows(compiler, join->kind == JOIN_PROBE_ANTI ? is_lone : has_match);
  }
  if (join->condition != NULL) {
    keep_rows(compiler, compile_expression(compiled, join->condition, compiler->columns));
  }
  InputColumn *columns = CONTEXT_NEW(compiler->context, InputColumn, join->output_count);
  for (uint32_t i = 0; i < join->output_count; i++) {
    columns[i] = join->output[i] == JOIN_FLAG_COLUMN
                     ? (InputColumn){.type = JOIN_FLAG_TYPE, .value = has_match}
                     : compiler->columns[join->output[i]];
  }
  compiler->columns = columns;
  compiler->column_count = join->output_count;
}

static void compile_step(Compiler *compiler, const GpuStep *step) {
  Compiled *compiled = compiler->compiled;
  if (step->kind == GPU_FILTER) {
    compile_filter(compiler, step->expressions);
  } else if (step->kind == GPU_PROJECT) {
    compile_project(compiler, step->expressions);
  } else {
    compile_join(compiler, &step->join);
  }
  if (step->metrics != NULL && compiled->tally_count == MAX_TALLIES) {
    program_refuse(compiled, "a pipeline of more than 16 operators");
  } else if (step->metrics != NULL) {
    program_unary(compiled, OP_TALLY, 0, 0, compiled->tally_count);
    compiled->tallies[compiled->tally_count++] = step->metrics;
  }
}

static TotalKind total_kind(const Compiler *compiler, const AggregateCall *aggregate) {
  if (aggregate->function > AGGREGATE_MAX || aggregate->others.count > 0) {
    program_refuse(compiler->compiled, "aggregates other than counts, sums, means and extremes");
  }
  if (aggregate->function != AGGREGATE_SUM) {
    return aggregate->function == AGGREGATE_COUNT
               ? TOTAL_COUNT
               : (aggregate->function == AGGREGATE_MIN ? TOTAL_MIN : TOTAL_MAX);
  }
  Type type = aggregate->type;
  if (type.kind == TYPE_DOUBLE && compiler->repeats_rows) {
    program_refuse(compiler->compiled, "sums of doubles after a join that repeats rows");
  } else if (type.kind == TYPE_INT ||
             (type.kind == TYPE_DECIMAL && type.precision < aggregate->argument->type.precision)) {
    program_refuse(compiler->compiled, "sums into a narrow type");
  }
  return type.kind == TYPE_DOUBLE ? TOTAL_REAL_SUM : TOTAL_SUM;
}

/* With no expression, one that is never null. */
static Output compile_output(const Compiler *compiler, const Expr *expr, TotalKind total) {
  if (expr == NULL) {
    return (Output){program_literal(compiler->compiled, 1), CELL_INTEGER, total};
  }
  return (Output){compile_checked(compiler, expr), program_kind(compiler->compiled, expr->type),
                  total};
}

static void compile_aggregate(const Compiler *compiler, const AggregateSpec *spec) {
  Program *program = &compiler->compiled->program;
  if (spec->keys.count > MAX_KEYS || spec->aggregate_count > MAX_AGGREGATES) {
    program_refuse(compiler->compiled, "aggregates of more than 8 keys or 32 totals");
    return;
  }
  for (uint32_t i = 0; i < spec->keys.count; i++) {
    program->keys[program->key_count++] = compile_output(compiler, spec->keys.items[i], 0);
  }
  for (uint32_t i = 0; i < spec->aggregate_count; i++) {
    const AggregateCall *aggregate = &spec->aggregates[i];
    program->aggregates[program->aggregate_count++] =
        compile_output(compiler, aggregate->argument, total_kind(compiler, aggregate));
  }
}

const Compiled *compile_pipeline(const GpuPipeline *pipeline) {
  Context *context = pipeline->scan->context;
  Compiled *compiled = CONTEXT_NEW(context, Compiled, 1);
  compiled->pool.context = context;
  Compiler compiler = {.compiled = compiled, .context = context};
  start_with_scan(&compiler, scan_parts(pipeline->scan));
  for (uint32_t i = 0; i < pipeline->step_count && compiled->refusal[0] == '\0'; i++) {
    compile_step(&compiler, &pipeline->steps[i]);
  }
  if (compiled->refusal[0] == '\0') {
    compile_aggregate(&compiler, &pipeline->aggregate);
  }
  return compiled;
}
