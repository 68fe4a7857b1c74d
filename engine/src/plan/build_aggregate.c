#include "base/buffer.h"
#include "exec/aggregate/aggregate.h"
#include "exec/cut.h"
#include "exec/row_wise.h"
#include "plan/build_aggregate_call.h"

static bool has_eager_argument(const AggregateCall *aggregate) {
  return aggregate->argument != NULL && !aggregate_is_lazy(aggregate);
}

static bool needs_projection(ExprList keys, const AggregateCall *aggregates, size_t count) {
  bool needed = expressions_may_swell(keys);
  for (size_t i = 0; i < count; i++) {
    Expr *argument = aggregates[i].argument;
    needed |= expressions_may_swell((ExprList){&argument, has_eager_argument(&aggregates[i])}) ||
              expressions_may_swell(aggregates[i].others);
  }
  return needed;
}

/* Moves expressions to the end of a projection, and leaves references to its columns. */
static void move_to_projection(Buffer *projection, ExprList expressions) {
  for (uint32_t i = 0; i < expressions.count; i++) {
    Expr *moved = expressions.items[i];
    uint32_t column = (uint32_t)(projection->size / sizeof(Expr *));
    expressions.items[i] = expr_column(projection->context, moved->type, column);
    *(Expr **)buffer_extend(projection, sizeof(Expr *)) = moved;
  }
}

/* An aggregate evaluates whole batches, whereas a projection makes long values a few at a time.
 * Lazy arguments stay, and find the input's columns where they were. */
static Operator *project_operands(Operator *input, AggregateSpec *spec) {
  Buffer projection = {.context = input->context};
  for (uint32_t i = 0; aggregate_has_lazy_arguments(spec) && i < input->schema.count; i++) {
    Expr *column = expr_column(input->context, input->schema.types[i], i);
    *(Expr **)buffer_extend(&projection, sizeof(Expr *)) = column;
  }
  move_to_projection(&projection, spec->keys);
  AggregateCall *aggregates = CONTEXT_NEW(input->context, AggregateCall, spec->aggregate_count);
  for (size_t i = 0; i < spec->aggregate_count; i++) {
    aggregates[i] = spec->aggregates[i];
    move_to_projection(&projection,
                       (ExprList){&aggregates[i].argument, has_eager_argument(&aggregates[i])});
    move_to_projection(&projection, aggregates[i].others);
  }
  spec->aggregates = aggregates;
  ExprList operands = {(Expr **)projection.data, (uint32_t)(projection.size / sizeof(Expr *))};
  return cut_create(project_create(input, operands));
}

AggregateSpec build_aggregate_spec(const Builder *builder, const Serac__Aggregate *message,
                                   Schema input) {
  AggregateCall *aggregates = CONTEXT_NEW(builder->context, AggregateCall, message->n_aggregates);
  for (size_t i = 0; i < message->n_aggregates; i++) {
    aggregates[i] = build_aggregate_call(builder, message->aggregates[i], input);
  }
  return (AggregateSpec){.keys = build_expressions(builder, message->keys, message->n_keys, input),
                         .aggregates = aggregates,
                         .aggregate_count = (uint32_t)message->n_aggregates,
                         .partial = message->partial,
                         .pass_through = message->pass_through};
}

Operator *build_aggregate(const Builder *builder, const Serac__Aggregate *message,
                          Operator *input) {
  AggregateSpec spec = build_aggregate_spec(builder, message, input->schema);
  if (needs_projection(spec.keys, spec.aggregates, spec.aggregate_count)) {
    input = project_operands(input, &spec);
  }
  return aggregate_create(input, spec);
}
