#include "exec/aggregate/aggregate.h"
#include "plan/build_measure.h"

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
