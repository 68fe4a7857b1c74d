#include "exec/aggregate/aggregate.h"
#include "plan/builder.h"

static bool can_sum(const Measure *measure) {
  Type argument = measure->argument->type;
  switch (measure->type.kind) {
  case TYPE_LONG:
    return argument.kind >= TYPE_BYTE && argument.kind <= TYPE_LONG && measure->mode != EVAL_TRY;
  case TYPE_DOUBLE:
    return argument.kind == TYPE_DOUBLE;
  case TYPE_DECIMAL:
    return argument.kind == TYPE_DECIMAL && argument.scale == measure->type.scale;
  default:
    return false;
  }
}

static bool is_well_typed(const Measure *measure) {
  if (measure->function == MEASURE_COUNT) {
    return measure->type.kind == TYPE_LONG;
  }
  if (measure->argument == NULL || measure->function > MEASURE_MAX) {
    return false;
  }
  Type argument = measure->argument->type;
  if (measure->function == MEASURE_SUM) {
    return can_sum(measure);
  }
  return argument.kind == measure->type.kind && argument.scale == measure->type.scale &&
         argument.precision == measure->type.precision;
}

static Measure build_measure(const Builder *builder, const Serac__Aggregate__Measure *message,
                             Schema input) {
  Measure measure = {.function = (MeasureFunction)message->function,
                     .type = build_type(builder, message->type),
                     .mode = (EvalMode)message->mode,
                     .site = message->site};
  if (message->argument != NULL) {
    measure.argument = build_expression(builder, message->argument, input);
  }
  builder_require(builder, is_well_typed(&measure), "a measure that suits its argument and mode");
  return measure;
}

Operator *build_aggregate(const Builder *builder, const Serac__Aggregate *message,
                          Operator *input) {
  Measure *measures = CONTEXT_NEW(builder->context, Measure, message->n_measures);
  for (size_t i = 0; i < message->n_measures; i++) {
    measures[i] = build_measure(builder, message->measures[i], input->schema);
  }
  AggregateSpec spec = {
      .keys = build_expressions(builder, message->keys, message->n_keys, input->schema),
      .measures = measures,
      .measure_count = (uint32_t)message->n_measures,
      .partial = message->partial,
      .pass_through = message->pass_through};
  return aggregate_create(input, spec);
}
