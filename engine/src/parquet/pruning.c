#include "parquet/pruning.h"

#include <math.h>

/* How a value may stand to a literal, as a set. */
enum {
  BELOW = 1,
  SAME = 2,
  ABOVE = 4
};

/* Zero for what is no comparison. */
static const uint32_t ACCEPTED[MEANING_COUNT] = {
    [MEANS_EQUAL] = SAME,    [MEANS_NULL_SAFE_EQUAL] = SAME,
    [MEANS_LESS] = BELOW,    [MEANS_LESS_EQUAL] = BELOW | SAME,
    [MEANS_GREATER] = ABOVE, [MEANS_GREATER_EQUAL] = ABOVE | SAME};

static bool is_real(Type type) {
  return type.kind == TYPE_FLOAT || type.kind == TYPE_DOUBLE;
}

static bool is_integer(Type type) {
  return type.kind >= TYPE_BYTE && type.kind <= TYPE_LONG;
}

Scalar scalar_at(const Vector *vector, uint32_t row) {
  const void *value = vector_value(vector, row);
  switch (vector->storage) {
  case STORAGE_BOOL:
    return (Scalar){.integer = *(const uint8_t *)value};
  case STORAGE_INT32:
    return (Scalar){.integer = *(const int32_t *)value};
  case STORAGE_INT64:
    return (Scalar){.integer = *(const int64_t *)value};
  case STORAGE_INT128:
    return (Scalar){.integer = *(const Int128 *)value};
  case STORAGE_FLOAT:
    return (Scalar){.real = *(const float *)value};
  case STORAGE_DOUBLE:
    return (Scalar){.real = *(const double *)value};
  default:
    return (Scalar){.string = *(const StringView *)value};
  }
}

int scalar_compare(Type type, const Scalar *left, const Scalar *right) {
  if (type_storage(type) == STORAGE_STRING) {
    return string_compare(&left->string, &right->string);
  }
  if (!is_real(type)) {
    return (left->integer > right->integer) - (left->integer < right->integer);
  }
  if (isnan(left->real) || isnan(right->real)) {
    return (isnan(left->real) != 0) - (isnan(right->real) != 0);
  }
  return (left->real > right->real) - (left->real < right->real);
}

Statistics statistics_of_constant(const Vector *constant) {
  bool null = vector_is_null(constant, 0);
  Scalar value = scalar_at(constant, 0);
  return (Statistics){null, !null, !null, value, value, NULL};
}

static bool cast_keeps_values(Type from, Type to) {
  if (from.kind == TYPE_DECIMAL && to.kind == TYPE_DECIMAL) {
    return from.scale == to.scale && from.precision <= to.precision;
  }
  return from.kind <= to.kind &&
         ((is_integer(from) && is_integer(to)) || (is_real(from) && is_real(to)));
}

/* NULL unless the expression is a column, perhaps under casts that change no value. */
static const Statistics *statistics_of(const Expr *expr, const Statistics *columns) {
  while (expr->meaning == MEANS_CAST && cast_keeps_values(expr->arguments[0]->type, expr->type)) {
    expr = expr->arguments[0];
  }
  return expr->kind == EXPR_COLUMN ? &columns[expr->column] : NULL;
}

/* How the values that are not null may stand to a literal that is not null. */
static uint32_t standings(const Statistics *statistics, const Expr *literal,
                          bool ask_bloom_filter) {
  if (!statistics->may_have_values) {
    return 0;
  }
  Type type = literal->type;
  Scalar value = scalar_at(&literal->literal, 0);
  uint32_t result = BELOW | SAME | ABOVE;
  if (statistics->bounded) {
    int lowest = scalar_compare(type, &statistics->lowest, &value);
    int highest = scalar_compare(type, &statistics->highest, &value);
    result = (lowest < 0 ? BELOW : 0) | (lowest <= 0 && highest >= 0 ? SAME : 0) |
             (highest > 0 ? ABOVE : 0);
  }
  if (is_real(type)) { /* bounds leave out NaN, which is above all else */
    return result | (isnan(value.real) ? SAME : ABOVE);
  }
  if (ask_bloom_filter && (result & SAME) && statistics->bloom_filter != NULL &&
      !(type_storage(type) == STORAGE_STRING
            ? bloom_filter_may_hold_string(statistics->bloom_filter, &value.string)
            : bloom_filter_may_hold_integer(statistics->bloom_filter, value.integer))) {
    return BELOW | ABOVE;
  }
  return result;
}

static Outcomes outcomes(bool may_be_true, bool may_be_false, bool may_be_null) {
  return (may_be_true ? MAY_BE_TRUE : 0) | (may_be_false ? MAY_BE_FALSE : 0) |
         (may_be_null ? MAY_BE_NULL : 0);
}

static Outcomes negate(Outcomes operand) {
  return outcomes(operand & MAY_BE_FALSE, operand & MAY_BE_TRUE, operand & MAY_BE_NULL);
}

static Outcomes conjoin(Outcomes left, Outcomes right) {
  return (left & right & MAY_BE_TRUE) | ((left | right) & (MAY_BE_FALSE | MAY_BE_NULL));
}

static Outcomes null_test(const Statistics *statistics) {
  return statistics == NULL
             ? MAY_BE_TRUE | MAY_BE_FALSE
             : outcomes(statistics->may_have_nulls, statistics->may_have_values, false);
}

static Outcomes comparison(const Expr *call, uint32_t accepted, const Statistics *columns) {
  bool flipped = call->arguments[0]->kind == EXPR_LITERAL;
  const Statistics *statistics = statistics_of(call->arguments[flipped], columns);
  const Expr *literal = call->arguments[!flipped];
  if (statistics == NULL || literal->kind != EXPR_LITERAL) {
    return MAY_BE_ANYTHING;
  }
  bool null_safe = call->meaning == MEANS_NULL_SAFE_EQUAL;
  if (vector_is_null(&literal->literal, 0)) {
    return null_safe ? null_test(statistics) : MAY_BE_NULL;
  }
  if (flipped && accepted != SAME) {
    accepted ^= BELOW | ABOVE;
  }
  uint32_t possible = standings(statistics, literal, accepted == SAME);
  return outcomes(possible & accepted,
                  (possible & ~accepted) || (statistics->may_have_nulls && null_safe),
                  statistics->may_have_nulls && !null_safe);
}

static Outcomes membership(const Expr *call, const Statistics *statistics) {
  uint32_t possible = 0;
  bool certain = false;
  bool has_null = false;
  for (uint32_t i = 1; i < call->argument_count; i++) {
    const Expr *literal = call->arguments[i];
    if (literal->kind != EXPR_LITERAL) {
      return MAY_BE_ANYTHING;
    }
    if (vector_is_null(&literal->literal, 0)) {
      has_null = true;
    } else {
      uint32_t standing = standings(statistics, literal, (possible & SAME) == 0);
      possible |= standing;
      certain |= standing == SAME;
    }
  }
  return outcomes(possible & SAME, !certain, statistics->may_have_nulls || has_null);
}

/* Orders a bound, cut to the prefix's length, against the prefix. */
static int compare_start(const StringView *bound, const StringView *prefix) {
  int order = memcmp(string_data(bound), string_data(prefix), MIN(bound->size, prefix->size));
  return order != 0 ? order : -(bound->size < prefix->size);
}

static Outcomes prefix_test(const Statistics *statistics, const Expr *literal) {
  if (!statistics->bounded || literal->kind != EXPR_LITERAL ||
      vector_is_null(&literal->literal, 0)) {
    return MAY_BE_ANYTHING;
  }
  const StringView *prefix = vector_value(&literal->literal, 0);
  int lowest = compare_start(&statistics->lowest.string, prefix);
  int highest = compare_start(&statistics->highest.string, prefix);
  return outcomes(lowest <= 0 && highest >= 0, lowest != 0 || highest != 0,
                  statistics->may_have_nulls);
}

static Outcomes connective(const Expr *call, bool disjunction, const Statistics *columns) {
  Outcomes result = MAY_BE_TRUE;
  for (uint32_t i = 0; i < call->argument_count; i++) {
    Outcomes operand = possible_outcomes(call->arguments[i], columns);
    result = conjoin(result, disjunction ? negate(operand) : operand);
  }
  return disjunction ? negate(result) : result;
}

static Outcomes call_outcomes(const Expr *call, const Statistics *columns) {
  if (call->meaning == MEANS_AND || call->meaning == MEANS_OR) {
    return connective(call, call->meaning == MEANS_OR, columns);
  }
  if (call->meaning == MEANS_NOT) {
    return negate(possible_outcomes(call->arguments[0], columns));
  }
  if (ACCEPTED[call->meaning] != 0) {
    return comparison(call, ACCEPTED[call->meaning], columns);
  }
  const Statistics *statistics = statistics_of(call->arguments[0], columns);
  if (call->meaning == MEANS_IS_NULL) {
    return null_test(statistics);
  }
  if (call->meaning == MEANS_IS_NOT_NULL) {
    return negate(null_test(statistics));
  }
  if (statistics != NULL && call->meaning == MEANS_IN) {
    return membership(call, statistics);
  }
  if (statistics != NULL && call->meaning == MEANS_STARTS_WITH) {
    return prefix_test(statistics, call->arguments[1]);
  }
  return MAY_BE_ANYTHING;
}

Outcomes possible_outcomes(const Expr *condition, const Statistics *columns) {
  if (condition->kind == EXPR_CALL) {
    return condition->argument_count == 0 ? MAY_BE_ANYTHING : call_outcomes(condition, columns);
  }
  Statistics statistics = condition->kind == EXPR_COLUMN
                              ? columns[condition->column]
                              : statistics_of_constant(&condition->literal);
  return outcomes(
      statistics.may_have_values && (!statistics.bounded || statistics.highest.integer != 0),
      statistics.may_have_values && (!statistics.bounded || statistics.lowest.integer == 0),
      statistics.may_have_nulls);
}
