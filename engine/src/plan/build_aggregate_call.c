#include "plan/build_aggregate_call.h"

#include "exec/aggregate/cardinality.h"
#include "exec/aggregate/moments.h"

static bool is_integer(Type type) {
  return type.kind >= TYPE_BYTE && type.kind <= TYPE_LONG;
}

static bool can_sum(const AggregateCall *aggregate) {
  Type argument = aggregate->argument->type;
  switch (aggregate->type.kind) {
  case TYPE_INT:
    return argument.kind == TYPE_INT && aggregate->mode != EVAL_LEGACY;
  case TYPE_LONG:
    return is_integer(argument);
  case TYPE_DOUBLE:
    return argument.kind == TYPE_DOUBLE;
  case TYPE_DECIMAL:
    return argument.kind == TYPE_DECIMAL && argument.scale == aggregate->type.scale;
  default:
    return false;
  }
}

static bool returns_its_argument(const AggregateCall *aggregate) {
  Type argument = aggregate->argument->type;
  return argument.kind == aggregate->type.kind && argument.scale == aggregate->type.scale &&
         argument.precision == aggregate->type.precision;
}

static bool takes(const AggregateCall *aggregate, uint32_t count, TypeKind kind) {
  bool suits = aggregate_arguments(aggregate) == count && aggregate->argument->type.kind == kind;
  for (uint32_t i = 0; i < aggregate->others.count; i++) {
    suits &= aggregate->others.items[i]->type.kind == kind;
  }
  return suits;
}

static bool are_moments(const AggregateCall *aggregate) {
  uint32_t columns = aggregate_columns(aggregate);
  uint32_t variables = aggregate->function == AGGREGATE_MOMENTS ? 1 : 2;
  return aggregate->type.kind == TYPE_DOUBLE && columns > MOMENT_SQUARES &&
         columns <= MOST_MOMENTS &&
         takes(aggregate, aggregate->merges ? columns : variables, TYPE_DOUBLE);
}

static bool is_number(Type type) {
  return type_storage(type) != STORAGE_BOOL && type_storage(type) != STORAGE_STRING;
}

static bool has_holistic_result(const AggregateCall *aggregate) {
  Type type = aggregate->type;
  Type element = type.kind == TYPE_ARRAY ? type.children[0] : type;
  if (aggregate->function <= AGGREGATE_SET) {
    return type.kind == TYPE_ARRAY && element.kind == aggregate->value_type.kind;
  }
  if (aggregate->function == AGGREGATE_MODE) {
    return type.kind == aggregate->value_type.kind;
  }
  return is_number(element) && element.kind != TYPE_DECIMAL &&
         (type.kind == TYPE_ARRAY || aggregate->parameter_count == 1);
}

static bool is_holistic(const AggregateCall *aggregate) {
  return aggregate->extra_columns == 0 &&
         takes(aggregate, 1, aggregate->merges ? TYPE_BINARY : aggregate->value_type.kind) &&
         (aggregate->function <= AGGREGATE_MODE || is_number(aggregate->value_type)) &&
         (aggregate->finishes ? has_holistic_result(aggregate)
                              : aggregate->type.kind == TYPE_BINARY);
}

static bool is_sketch(const AggregateCall *aggregate) {
  if (aggregate->index_bits < LEAST_INDEX_BITS || aggregate->index_bits > MOST_INDEX_BITS) {
    return false;
  }
  uint32_t words = sketch_words(aggregate->index_bits);
  bool has_tables = aggregate->parameter_count > 1 && aggregate->parameter_count % 2 == 1;
  return aggregate->type.kind == TYPE_LONG &&
         takes(aggregate, aggregate->merges ? words : 1, TYPE_LONG) &&
         aggregate_columns(aggregate) == (aggregate->finishes ? 1 : words) &&
         (has_tables || !aggregate->finishes);
}

static bool is_pivot(const AggregateCall *aggregate) {
  if (!returns_its_argument(aggregate) || type_storage(aggregate->type) == STORAGE_STRING) {
    return false;
  }
  return aggregate->merges
             ? takes(aggregate, aggregate_columns(aggregate), aggregate->type.kind)
             : aggregate->others.count == 1 && aggregate->others.items[0]->type.kind == TYPE_LONG;
}

static bool is_well_typed(const AggregateCall *aggregate) {
  uint32_t others = aggregate->others.count;
  if (aggregate->function < AGGREGATE_MOMENTS && aggregate->extra_columns != 0) {
    return false;
  }
  if (aggregate->function == AGGREGATE_COUNT || aggregate->argument == NULL) {
    return aggregate->function == AGGREGATE_COUNT && aggregate->type.kind == TYPE_LONG &&
           others == 0;
  }
  switch (aggregate->function) {
  case AGGREGATE_SUM:
    return can_sum(aggregate) && others == 0;
  case AGGREGATE_MIN:
  case AGGREGATE_MAX:
  case AGGREGATE_FIRST:
  case AGGREGATE_LAST:
    return returns_its_argument(aggregate) && others <= 1;
  case AGGREGATE_MIN_BY:
  case AGGREGATE_MAX_BY:
    return returns_its_argument(aggregate) && others == 1;
  case AGGREGATE_BIT_AND:
  case AGGREGATE_BIT_OR:
  case AGGREGATE_BIT_XOR:
    return is_integer(aggregate->type) && takes(aggregate, 1, aggregate->type.kind);
  case AGGREGATE_MOMENTS:
  case AGGREGATE_CO_MOMENTS:
    return are_moments(aggregate);
  case AGGREGATE_CARDINALITY:
    return is_sketch(aggregate);
  case AGGREGATE_PIVOT:
    return is_pivot(aggregate);
  default:
    return aggregate->function < AGGREGATE_CARDINALITY && is_holistic(aggregate);
  }
}

AggregateCall build_aggregate_call(const Builder *builder, const Serac__Aggregate__Call *message,
                                   Schema input) {
  AggregateCall aggregate = {
      .function = (AggregateFunction)message->function,
      .type = build_type(builder, message->type),
      .mode = (EvalMode)message->mode,
      .host_expression = message->host_expression,
      .others = build_expressions(builder, message->others, message->n_others, input),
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
    aggregate.value_type = build_type(builder, message->value_type);
  }
  if (aggregate.value_type.kind == TYPE_DECIMAL) {
    Expr *value = expr_column(builder->context, aggregate.value_type, 0);
    aggregate.to_double = expr_call(builder->context, "cast", (Type){.kind = TYPE_DOUBLE},
                                    (ExprList){&value, 1}, EVAL_LEGACY, 0);
  }
  if (message->argument != NULL) {
    aggregate.argument = build_expression(builder, message->argument, input);
  }
  builder_require(builder, is_well_typed(&aggregate),
                  "an aggregate function that suits its argument and mode");
  return aggregate;
}
