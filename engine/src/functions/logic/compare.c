/* The comparison operators and the tests for null. */
#include "functions/logic/compare.h"

#include "expr/kernel.h"
#include "expr/mask.h"
#include "vector/order_key.h"

/* A variant is a Relation and these flags. */
enum {
  SWAPPED = 2,
  NEGATED = 4
};

static void compare(Invocation *invocation) {
  int variant = invocation->call->variant;
  bool swapped = variant & SWAPPED;
  invocation->result.storage = STORAGE_BOOL;
  invocation->result.values = compare_vectors(
      invocation->arena, (Relation)(variant & RELATION_LESS), variant & NEGATED,
      &invocation->operands[swapped], &invocation->operands[!swapped], invocation->count);
}

static void require_comparable(const Call *call) {
  call_require(call, call->expr.type.kind == TYPE_BOOLEAN &&
                         !type_is_packed(argument_type(call, 0)) &&
                         types_match(argument_type(call, 0), argument_type(call, 1)));
}

static void prepare_comparison(Call *call) {
  require_comparable(call);
  call->kernel = compare;
}

static Vector null_safe_equal(Call *call, Arena *arena, const Batch *batch) {
  uint32_t count = batch->row_count;
  Vector left = expr_evaluate(call->expr.arguments[0], arena, batch);
  Vector right = expr_evaluate(call->expr.arguments[1], arena, batch);
  uint8_t *equal = compare_vectors(arena, RELATION_EQUAL, false, &left, &right, count);
  if (left.nulls != NULL || right.nulls != NULL) {
    for (uint32_t i = 0; i < count; i++) {
      int nulls = vector_is_null(&left, i) + vector_is_null(&right, i);
      equal[i] = nulls == 0 ? equal[i] : nulls == 2;
    }
  }
  return vector_flat(call->expr.type, equal, NULL);
}

static void prepare_null_safe_equal(Call *call) {
  require_comparable(call);
  call->evaluate = null_safe_equal;
}

/* A column's nulls are found without gathering its values. */
static const uint8_t *nulls_of(Expr *expr, Arena *arena, const Batch *batch) {
  if (expr->kind == EXPR_COLUMN && batch->columns[expr->column].form != VECTOR_CONSTANT) {
    Vector nulls =
        vector_flat((Type){.kind = TYPE_BOOLEAN}, batch->columns[expr->column].nulls, NULL);
    if (nulls.values == NULL) {
      return NULL;
    }
    return vector_take(arena, &nulls, batch->selection, batch->row_count).values;
  }
  Vector values = expr_evaluate_columnar(expr, arena, batch);
  return mask_of_nulls(arena, &values, batch->row_count);
}

static Vector is_null(Call *call, Arena *arena, const Batch *batch) {
  uint8_t negated = call->variant == NEGATED;
  const uint8_t *nulls = nulls_of(call->expr.arguments[0], arena, batch);
  if (nulls == NULL) {
    return vector_constant(arena, call->expr.type, (SeracBytes){&negated, 1});
  }
  return vector_flat(call->expr.type, negated ? mask_not(arena, nulls, batch->row_count) : nulls,
                     NULL);
}

/* Spark guards most columns of a filter with this test, and most have no nulls. */
static void filter_not_null(Call *call, Arena *arena, Batch *batch) {
  const uint8_t *nulls = nulls_of(call->expr.arguments[0], arena, batch);
  if (mask_any(nulls, batch->row_count)) {
    *batch = subset_unless(arena, &(Subset){*batch, batch->selection}, nulls).batch;
  }
}

static void prepare_is_null(Call *call) {
  call_require(call, call->expr.type.kind == TYPE_BOOLEAN);
  call->evaluate = is_null;
  call->filter = call->variant == NEGATED ? filter_not_null : NULL;
  call->ignores_values = true;
}

static void order_key_kernel(Invocation *invocation) {
  invocation->result.storage = STORAGE_STRING;
  invocation->result.values =
      order_keys(invocation->arena, &invocation->operands[0], invocation->count);
}

static void prepare_order_key(Call *call) {
  call_require(call, call->expr.type.kind == TYPE_BINARY);
  call->kernel = order_key_kernel;
  call->reads_children = true;
}

const Function compare_functions[] = {
    {"order_key", 1, prepare_order_key},
    {"equal", 2, prepare_comparison, RELATION_EQUAL, .meaning = MEANS_EQUAL},
    {"less", 2, prepare_comparison, RELATION_LESS, .meaning = MEANS_LESS},
    {"less_equal", 2, prepare_comparison, RELATION_LESS | SWAPPED | NEGATED,
     .meaning = MEANS_LESS_EQUAL},
    {"greater", 2, prepare_comparison, RELATION_LESS | SWAPPED, .meaning = MEANS_GREATER},
    {"greater_equal", 2, prepare_comparison, RELATION_LESS | NEGATED,
     .meaning = MEANS_GREATER_EQUAL},
    {"null_safe_equal", 2, prepare_null_safe_equal, .meaning = MEANS_NULL_SAFE_EQUAL},
    {"is_null", 1, prepare_is_null, .meaning = MEANS_IS_NULL},
    {"is_not_null", 1, prepare_is_null, NEGATED, .meaning = MEANS_IS_NOT_NULL},
    {0},
};
