#include "plan/build_measure.h"

#include "exec/aggregate/moments.h"

static bool is_integer(Type type) {
  return type.kind >= TYPE_BYTE && type.kind <= TYPE_LONG;
}

static bool can_sum(const Measure *measure) {
  Type argument = measure->argument->type;
  switch (measure->type.kind) {
  case TYPE_INT:
    return argument.kind == TYPE_INT && measure->mode != EVAL_LEGACY;
  case TYPE_LONG:
    return is_integer(argument);
  case TYPE_DOUBLE:
    return argument.kind == TYPE_DOUBLE;
  case TYPE_DECIMAL:
    return argument.kind == TYPE_DECIMAL && argument.scale == measure->type.scale;
  default:
    return false;
  }
}

static bool returns_its_argument(const Measure *measure) {
  Type argument = measure->argument->type;
  return argument.kind == measure->type.kind && argument.scale == measure->type.scale &&
         argument.precision == measure->type.precision;
}

static bool takes(const Measure *measure, uint32_t count, TypeKind kind) {
  bool suits = measure_arguments(measure) == count && measure->argument->type.kind == kind;
  for (uint32_t i = 0; i < measure->others.count; i++) {
    suits &= measure->others.items[i]->type.kind == kind;
  }
  return suits;
}

static bool are_moments(const Measure *measure) {
  uint32_t columns = measure_columns(measure);
  uint32_t variables = measure->function == MEASURE_MOMENTS ? 1 : 2;
  return measure->type.kind == TYPE_DOUBLE && columns > MOMENT_SQUARES && columns <= MOST_MOMENTS &&
         takes(measure, measure->merges ? columns : variables, TYPE_DOUBLE);
}

static bool is_well_typed(const Measure *measure) {
  uint32_t others = measure->others.count;
  if (measure->function < MEASURE_MOMENTS && measure->extra_columns != 0) {
    return false;
  }
  if (measure->function == MEASURE_COUNT || measure->argument == NULL) {
    return measure->function == MEASURE_COUNT && measure->type.kind == TYPE_LONG && others == 0;
  }
  switch (measure->function) {
  case MEASURE_SUM:
    return can_sum(measure) && others == 0;
  case MEASURE_MIN:
  case MEASURE_MAX:
  case MEASURE_FIRST:
  case MEASURE_LAST:
    return returns_its_argument(measure) && others <= 1;
  case MEASURE_MIN_BY:
  case MEASURE_MAX_BY:
    return returns_its_argument(measure) && others == 1;
  case MEASURE_BIT_AND:
  case MEASURE_BIT_OR:
  case MEASURE_BIT_XOR:
    return is_integer(measure->type) && takes(measure, 1, measure->type.kind);
  case MEASURE_MOMENTS:
  case MEASURE_CO_MOMENTS:
    return are_moments(measure);
  default:
    return false;
  }
}

Measure build_measure(const Builder *builder, const Serac__Aggregate__Measure *message,
                      Schema input) {
  Measure measure = {.function = (MeasureFunction)message->function,
                     .type = build_type(builder, message->type),
                     .mode = (EvalMode)message->mode,
                     .site = message->site,
                     .others =
                         build_expressions(builder, message->others, message->n_others, input),
                     .extra_columns = message->columns - 1,
                     .merges = message->merges,
                     .checks_at_end = message->checks_at_end};
  if (message->argument != NULL) {
    measure.argument = build_expression(builder, message->argument, input);
  }
  builder_require(builder, is_well_typed(&measure), "a measure that suits its argument and mode");
  return measure;
}
