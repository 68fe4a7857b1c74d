#include "exec/aggregate/value_order.h"
#include "exec/window/window.h"
#include "plan/build_aggregate_call.h"
#include "plan/build_sort.h"

static bool can_search(ExprList order, uint32_t column, Schema input) {
  if (order.count != 1 || order.items[0]->kind != EXPR_COLUMN || column >= input.count) {
    return false;
  }
  Storage storage = type_storage(order.items[0]->type);
  return storage != STORAGE_BOOL && storage != STORAGE_STRING &&
         storage == type_storage(input.types[column]);
}

static Bound build_bound(const Builder *builder, const Serac__Window__Bound *message,
                         ExprList order, Schema input) {
  Bound bound = {
      .kind = (BoundKind)message->kind, .rows = message->rows, .column = message->column};
  builder_require(builder,
                  bound.kind < BOUND_VALUE ||
                      (bound.kind == BOUND_VALUE && can_search(order, bound.column, input)),
                  "a bound that suits the order keys");
  if (message->shift != NULL) {
    const Expr *shift = build_expression(builder, message->shift, input);
    builder_require(builder, shift->kind == EXPR_LITERAL && shift->type.kind == TYPE_DECIMAL,
                    "a decimal literal to shift a bound by");
    bound.shift = integer_at(&shift->literal, 0);
  }
  if (message->check != NULL) {
    bound.check = build_expression(builder, message->check, input);
  }
  return bound;
}

static bool takes_columns(const AggregateCall *aggregate) {
  bool are_columns = aggregate->argument == NULL || aggregate->argument->kind == EXPR_COLUMN;
  for (uint32_t i = 0; i < aggregate->others.count; i++) {
    are_columns &= aggregate->others.items[i]->kind == EXPR_COLUMN;
  }
  return are_columns && !aggregate->merges &&
         (aggregate->function < AGGREGATE_LIST || aggregate->finishes);
}

static WindowFunction build_function(const Builder *builder, const Serac__Window__Function *message,
                                     size_t frame_count, Schema input) {
  WindowFunction function = {.frame = message->frame, .number = message->number};
  builder_require(builder, function.number > 0, "a window function's number to be positive");
  if (message->aggregate == NULL) {
    function.ranking = (Ranking)message->ranking;
    builder_require(builder, function.ranking > RANKING_NONE && function.ranking <= RANKING_NTILE,
                    "a known ranking");
  } else {
    function.aggregate = build_aggregate_call(builder, message->aggregate, input);
    builder_require(builder, function.frame < frame_count && takes_columns(&function.aggregate),
                    "an aggregate function of columns, over one of the frames");
  }
  return function;
}

Operator *build_window(const Builder *builder, const Serac__Window *message, Operator *input) {
  Schema schema = input->schema;
  SortKeys order = build_sort_keys(builder, message->order_keys, message->n_order_keys, schema);
  Frame *frames = CONTEXT_NEW(builder->context, Frame, message->n_frames);
  for (size_t i = 0; i < message->n_frames; i++) {
    frames[i].lower = build_bound(builder, message->frames[i]->lower, order.expressions, schema);
    frames[i].upper = build_bound(builder, message->frames[i]->upper, order.expressions, schema);
  }
  WindowFunction *functions = CONTEXT_NEW(builder->context, WindowFunction, message->n_functions);
  for (size_t i = 0; i < message->n_functions; i++) {
    functions[i] = build_function(builder, message->functions[i], message->n_frames, schema);
  }
  WindowSpec spec = {.partition_keys = build_expressions(builder, message->partition_keys,
                                                         message->n_partition_keys, schema),
                     .order_keys = order,
                     .frames = frames,
                     .frame_count = (uint32_t)message->n_frames,
                     .functions = functions,
                     .function_count = (uint32_t)message->n_functions};
  if (!message->has_limit) {
    return window_create(input, spec);
  }
  builder_require(builder,
                  spec.function_count == 1 && functions[0].ranking > RANKING_NONE &&
                      functions[0].ranking <= RANKING_DENSE_RANK,
                  "one row number, rank or dense rank to limit");
  if (message->n_unsorted > 0) {
    SortKeys keys = build_sort_keys(builder, message->unsorted, message->n_unsorted, schema);
    return partial_limit_create(input, keys, spec, message->limit);
  }
  return group_limit_create(input, spec, message->limit);
}
