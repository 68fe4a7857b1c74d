/* The walk over a plan's nodes, and the operators too small for a file of their own. */
#include "exec/column_source.h"
#include "exec/cut.h"
#include "exec/draw.h"
#include "exec/event_times.h"
#include "exec/limit.h"
#include "exec/observe.h"
#include "exec/random_sample.h"
#include "exec/range.h"
#include "exec/row_source.h"
#include "exec/row_wise.h"
#include "exec/sample.h"
#include "exec/union.h"
#include "exec/window/sessions.h"
#include "plan/build_cache.h"
#include "plan/build_file_write.h"
#include "plan/builder.h"

static Operator *build_child(const Builder *builder, const Serac__Node *node, size_t index) {
  builder_require(builder, index < node->n_children, "one more child");
  return build_operator(builder, node->children[index]);
}

static Operator *build_row_source(const Builder *builder, const Serac__Source *message) {
  Schema schema = build_schema(builder, message->types, message->n_types);
  return row_source_create(builder->execution, schema, message->input);
}

static Operator *build_column_source(const Builder *builder, const Serac__Source *message) {
  Schema schema = build_schema(builder, message->types, message->n_types);
  return column_source_create(builder->execution, schema, message->input);
}

static Operator *build_filter(const Builder *builder, const Serac__Filter *message,
                              Operator *input) {
  ExprList conditions =
      build_expressions(builder, message->conditions, message->n_conditions, input->schema);
  for (uint32_t i = 0; i < conditions.count; i++) {
    builder_require(builder, conditions.items[i]->type.kind == TYPE_BOOLEAN, "a boolean condition");
  }
  return filter_create(input, conditions);
}

static Operator *build_project(const Builder *builder, const Serac__Project *message,
                               Operator *input) {
  return project_create(input, build_expressions(builder, message->expressions,
                                                 message->n_expressions, input->schema));
}

static Operator *build_limit(const Serac__Limit *message, Operator *input) {
  return limit_create(input, message->offset, message->has_count ? message->count : UINT64_MAX);
}

static Operator *build_sample(const Builder *builder, const Serac__Sample *message,
                              Operator *input) {
  builder_require(builder, message->rows >= 1 && message->rows <= 1 << 24, "1 to 2^24 sample rows");
  return sample_create(input, message->rows);
}

static Operator *build_random_sample(const Serac__RandomSample *message, Operator *input) {
  if (message->has_zero_chance) {
    return poisson_sample_create(input, message->input, message->upper - message->lower,
                                 message->zero_chance);
  }
  return bernoulli_sample_create(input, message->input, message->lower, message->upper);
}

static int64_t *build_counter(const Builder *builder, uint32_t slot) {
  builder_require(builder, slot < builder->metric_count, "a declared metric slot");
  return &builder->metrics[slot].rows;
}

static Operator *build_event_times(const Builder *builder, const Serac__EventTimes *message,
                                   Operator *input) {
  builder_require(builder,
                  message->column < input->schema.count &&
                      input->schema.types[message->column].kind == TYPE_TIMESTAMP,
                  "a column of timestamps");
  EventTimeSlots slots = {build_counter(builder, message->least),
                          build_counter(builder, message->greatest),
                          build_counter(builder, message->mean)};
  return event_times_create(input, message->column, slots);
}

static Operator *build_sessions(const Builder *builder, const Serac__Sessions *message,
                                Operator *input) {
  Schema schema = input->schema;
  builder_require(builder,
                  MAX(message->start, message->end) < schema.count &&
                      type_storage(schema.types[message->start]) == STORAGE_INT64 &&
                      type_storage(schema.types[message->end]) == STORAGE_INT64,
                  "columns of times for sessions");
  ExprList keys = build_expressions(builder, message->keys, message->n_keys, schema);
  return sessions_create(input, keys, message->start, message->end);
}

static Operator *build_observe(const Builder *builder, const Serac__Observe *message,
                               Operator *input) {
  builder_require(builder, message->aggregate->n_keys == 0, "no keys in what is observed");
  Operator *aggregate =
      aggregate_create(input, build_aggregate_spec(builder, message->aggregate, input->schema));
  Operator *values = project_create(
      aggregate, build_expressions(builder, message->values, message->n_values, aggregate->schema));
  ExprList report = build_expressions(builder, &message->report, 1, values->schema);
  return observe_create(input, aggregate, project_create(values, report));
}

static Operator *build_union(const Builder *builder, const Serac__Node *node) {
  builder_require(builder, node->n_children > 0, "a union with branches");
  Operator **branches = CONTEXT_NEW(builder->context, Operator *, node->n_children);
  for (size_t i = 0; i < node->n_children; i++) {
    branches[i] = build_child(builder, node, i);
    Schema schema = branches[i]->schema;
    builder_require(builder, schema.count == branches[0]->schema.count, "branches of one width");
    for (uint32_t column = 0; column < schema.count; column++) {
      builder_require(builder, schema.types[column].kind == branches[0]->schema.types[column].kind,
                      "branches with the same types");
    }
  }
  return union_create(branches, (uint32_t)node->n_children, node->union_all->input);
}

static Operator *build_kind(const Builder *builder, const Serac__Node *node) {
  switch (node->kind_case) {
  case SERAC__NODE__KIND_SCAN:
    return build_scan(builder, node->scan);
  case SERAC__NODE__KIND_BLOCK_SOURCE:
    return build_block_source(builder, node->block_source);
  case SERAC__NODE__KIND_ROW_SOURCE:
    return build_row_source(builder, node->row_source);
  case SERAC__NODE__KIND_COLUMN_SOURCE:
    return build_column_source(builder, node->column_source);
  case SERAC__NODE__KIND_CACHE_SCAN:
    return build_cache_scan(builder, node->cache_scan);
  case SERAC__NODE__KIND_CACHE_ENCODE:
    return build_cache_encode(builder, node->cache_encode, build_child(builder, node, 0));
  case SERAC__NODE__KIND_FILE_WRITE:
    return build_file_write(builder, node->file_write, build_child(builder, node, 0));
  case SERAC__NODE__KIND_ARROW_SOURCE:
    return build_arrow_source(builder, node->arrow_source);
  case SERAC__NODE__KIND_GATHER:
    return build_gather(builder, node->gather, build_child(builder, node, 0));
  case SERAC__NODE__KIND_EVENT_TIMES:
    return build_event_times(builder, node->event_times, build_child(builder, node, 0));
  case SERAC__NODE__KIND_FILTER:
    return build_filter(builder, node->filter, build_child(builder, node, 0));
  case SERAC__NODE__KIND_PROJECT:
    return build_project(builder, node->project, build_child(builder, node, 0));
  case SERAC__NODE__KIND_AGGREGATE:
    return builder->gpu != NULL
               ? build_gpu_aggregate(builder, node)
               : build_aggregate(builder, node->aggregate, build_child(builder, node, 0));
  case SERAC__NODE__KIND_WINDOW:
    return build_window(builder, node->window, build_child(builder, node, 0));
  case SERAC__NODE__KIND_SESSIONS:
    return build_sessions(builder, node->sessions, build_child(builder, node, 0));
  case SERAC__NODE__KIND_OBSERVE:
    return build_observe(builder, node->observe, build_child(builder, node, 0));
  case SERAC__NODE__KIND_JOIN:
    return build_join(builder, node->join, build_child(builder, node, 0),
                      build_child(builder, node, 1));
  case SERAC__NODE__KIND_SORT:
    return build_sort(builder, node->sort, build_child(builder, node, 0));
  case SERAC__NODE__KIND_LIMIT:
    return build_limit(node->limit, build_child(builder, node, 0));
  case SERAC__NODE__KIND_UNION_ALL:
    return build_union(builder, node);
  case SERAC__NODE__KIND_SAMPLE:
    return build_sample(builder, node->sample, build_child(builder, node, 0));
  case SERAC__NODE__KIND_EXPAND:
    return build_expand(builder, node->expand, build_child(builder, node, 0));
  case SERAC__NODE__KIND_GENERATE:
    return build_generate(builder, node->generate, build_child(builder, node, 0));
  case SERAC__NODE__KIND_MERGE_ROWS:
    return build_merge_rows(builder, node->merge_rows, build_child(builder, node, 0));
  case SERAC__NODE__KIND_DRAW:
    builder_require(builder, (uint32_t)node->draw->kind <= DRAW_UUID, "a draw's kind is unknown");
    return draw_create(build_child(builder, node, 0), (DrawKind)node->draw->kind,
                       node->draw->input);
  case SERAC__NODE__KIND_RANGE:
    return range_create(builder->execution, node->range->input, node->range->step);
  case SERAC__NODE__KIND_RANDOM_SAMPLE:
    return build_random_sample(node->random_sample, build_child(builder, node, 0));
  case SERAC__NODE__KIND_WRITE:
    return build_write(builder, node->write, build_child(builder, node, 0));
  default:
    context_raise(builder->context, SERAC_ERROR_PLAN, "malformed plan: a node of no known kind");
  }
}

static bool adds_strings(const Serac__Project *message, Schema schema) {
  bool adds = false;
  for (uint32_t i = 0; i < schema.count; i++) {
    adds |= type_storage(schema.types[i]) == STORAGE_STRING &&
            message->expressions[i]->kind_case != SERAC__EXPRESSION__KIND_COLUMN;
  }
  return adds;
}

/* Whether a node's batches may be larger than BATCH_MAX_BYTES although its input's are not. */
static bool may_swell(const Serac__Node *node, Schema schema) {
  switch (node->kind_case) {
  case SERAC__NODE__KIND_SCAN:
  case SERAC__NODE__KIND_COLUMN_SOURCE:
  case SERAC__NODE__KIND_ARROW_SOURCE:
  case SERAC__NODE__KIND_WINDOW:
  case SERAC__NODE__KIND_SAMPLE:
  case SERAC__NODE__KIND_EXPAND:
  case SERAC__NODE__KIND_GENERATE:
  case SERAC__NODE__KIND_RANDOM_SAMPLE:
    return true;
  case SERAC__NODE__KIND_PROJECT:
    return adds_strings(node->project, schema);
  default:
    return false;
  }
}

Operator *build_operator(const Builder *builder, const Serac__Node *message) {
  Operator *built = build_kind(builder, message);
  if (message->has_metrics) {
    builder_require(builder, message->metrics < builder->metric_count, "a declared metric slot");
    built->metrics = &builder->metrics[message->metrics];
    built->has_slot = true;
  }
  if (builder->watch != NULL && builder->watch->node == message) {
    builder->watch->built = built;
  }
  return may_swell(message, built->schema) ? cut_create(built) : built;
}
