#include "plan/build_measure.h"

#include "exec/aggregate/cardinality.h"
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

static bool is_number(Type type) {
  return type_storage(type) != STORAGE_BOOL && type_storage(type) != STORAGE_STRING;
}

static bool has_holistic_result(const Measure *measure) {
  Type type = measure->type;
  Type element = type.kind == TYPE_ARRAY ? type.children[0] : type;
  if (measure->function <= MEASURE_SET) {
    return type.kind == TYPE_ARRAY && element.kind == measure->value_type.kind;
  }
  if (measure->function == MEASURE_MODE) {
    return type.kind == measure->value_type.kind;
  }
  return is_number(element) && element.kind != TYPE_DECIMAL &&
         (type.kind == TYPE_ARRAY || measure->parameter_count == 1);
}

static bool is_holistic(const Measure *measure) {
  return measure->extra_columns == 0 &&
         takes(measure, 1, measure->merges ? TYPE_BINARY : measure->value_type.kind) &&
         (measure->function <= MEASURE_MODE || is_number(measure->value_type)) &&
         (measure->finishes ? has_holistic_result(measure) : measure->type.kind == TYPE_BINARY);
}

static bool is_sketch(const Measure *measure) {
  if (measure->index_bits < LEAST_INDEX_BITS || measure->index_bits > MOST_INDEX_BITS) {
    return false;
  }
  uint32_t words = sketch_words(measure->index_bits);
  bool has_tables = measure->parameter_count > 1 && measure->parameter_count % 2 == 1;
  return measure->type.kind == TYPE_LONG &&
         takes(measure, measure->merges ? words : 1, TYPE_LONG) &&
         measure_columns(measure) == (measure->finishes ? 1 : words) &&
         (has_tables || !measure->finishes);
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
  case MEASURE_CARDINALITY:
    return is_sketch(measure);
  default:
    return measure->function < MEASURE_CARDINALITY && is_holistic(measure);
  }
}

Measure build_measure(const Builder *builder, const Serac__Aggregate__Measure *message,
                      Schema input) {
  Measure measure = {.function = (MeasureFunction)message->function,
                     .type = build_type(builder, message->type),
                     .mode = (EvalMode)message->mode,
                     .host_expression = message->host_expression,
                     .others =
                         build_expressions(builder, message->others, message->n_others, input),
                     .extra_columns = MAX(message->columns, 1) - 1,
                     .merges = message->merges,
                     .checks_at_end = message->checks_at_end,
                     .finishes = message->finishes,
                     .ordered = message->ordered,
                     .descending = message->descending,
                     .parameters = message->parameters,
                     .parameter_count = (uint32_t)message->n_parameters,
                     .relative_error = message->relative_error,
                     .index_bits = message->index_bits};
  if (message->value_type != NULL) {
    measure.value_type = build_type(builder, message->value_type);
  }
  if (measure.value_type.kind == TYPE_DECIMAL) {
    Expr *value = expr_column(builder->context, measure.value_type, 0);
    measure.to_double = expr_call(builder->context, "cast", (Type){.kind = TYPE_DOUBLE},
                                  (ExprList){&value, 1}, EVAL_LEGACY, 0);
  }
  if (message->argument != NULL) {
    measure.argument = build_expression(builder, message->argument, input);
  }
  builder_require(builder, is_well_typed(&measure), "a measure that suits its argument and mode");
  return measure;
}
