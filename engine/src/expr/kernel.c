#include "expr/kernel.h"

#include "expr/mask.h"
#include "vector/nested.h"

static bool is_zero(const Vector *vector, uint32_t row) {
  static const uint8_t zeros[sizeof(Int128)];
  const void *value = vector_value(vector, row);
  switch (vector->storage) {
  case STORAGE_FLOAT:
    return *(const float *)value == 0;
  case STORAGE_DOUBLE:
    return *(const double *)value == 0;
  default:
    return memcmp(value, zeros, storage_width(vector->storage)) == 0;
  }
}

static const uint8_t *mask_of_zeros(Arena *arena, const Vector *vector, uint32_t count) {
  uint8_t *zeros = ARENA_NEW(arena, uint8_t, count);
  for (uint32_t i = 0; i < count; i++) {
    zeros[i] = is_zero(vector, i);
  }
  return zeros;
}

/* Evaluates an argument, but not on rows that are already null if it could fail on them. */
static Vector evaluate_unless(Expr *argument, Arena *arena, const Batch *batch,
                              const uint8_t *skipped) {
  if (!expr_can_fail(argument) || !mask_any(skipped, batch->row_count)) {
    return expr_evaluate_columnar(argument, arena, batch);
  }
  return expr_evaluate_unless(argument, arena, batch, skipped);
}

/* Evaluates the operands in Spark's order. Returns false if one is null throughout. */
static bool evaluate_operands(Invocation *invocation, const Batch *batch) {
  const Call *call = invocation->call;
  Arena *arena = invocation->arena;
  const uint8_t *nulls = NULL;
  for (uint32_t turn = 0; turn < invocation->operand_count; turn++) {
    uint32_t index = call->divisor_first ? 1 - turn : turn;
    Vector operand = evaluate_unless(call->expr.arguments[index], arena, batch, nulls);
    if (!call->reads_children) {
      operand = vector_pack(arena, &operand, batch->row_count);
    }
    if (operand.form != VECTOR_CONSTANT) {
      operand = vector_flatten(arena, &operand, batch->row_count);
      nulls = mask_or(arena, nulls, operand.nulls, batch->row_count);
    } else if (vector_is_null(&operand, 0)) {
      return false;
    }
    if (call->divisor_first && turn == 0 && call->expr.mode != EVAL_ANSI &&
        expr_can_fail(call->expr.arguments[0])) {
      const uint8_t *zeros = mask_of_zeros(arena, &operand, batch->row_count);
      nulls = mask_or(arena, nulls, zeros, batch->row_count);
    }
    invocation->operands[index] = operand;
  }
  invocation->result.nulls = nulls;
  return true;
}

Vector kernel_evaluate(Call *call, Arena *arena, const Batch *batch) {
  Invocation invocation = {.call = call,
                           .arena = arena,
                           .batch = batch,
                           .count = batch->row_count,
                           .operand_count = call->operand_count,
                           .result = {.type = call->expr.type}};
  if (!evaluate_operands(&invocation, batch)) {
    return vector_constant(arena, call->expr.type, (SeracBytes){0});
  }
  bool constant = true;
  for (uint32_t i = 0; i < invocation.operand_count; i++) {
    constant &= invocation.operands[i].form == VECTOR_CONSTANT;
  }
  if (constant) {
    invocation.count = 1;
  }
  call->kernel(&invocation);
  invocation.result.form = constant ? VECTOR_CONSTANT : VECTOR_FLAT;
  return invocation.result;
}

void *invocation_output(Invocation *invocation, Storage storage) {
  void *values = ARENA_NEW(invocation->arena, uint8_t, storage_width(storage) * invocation->count);
  invocation->result.storage = storage;
  invocation->result.values = values;
  return values;
}

static void mark_failure(Invocation *invocation, uint32_t row) {
  if (invocation->kept_operands == NULL) {
    size_t bytes = sizeof(Vector) * invocation->operand_count;
    invocation->kept_operands =
        memcpy(arena_allocate(invocation->arena, bytes), invocation->operands, bytes);
  }
  const Batch *batch = invocation->batch;
  uint32_t count = invocation->count < batch->row_count ? batch->row_count : 1;
  batch_fail(invocation->arena, batch, row, count,
             (Failure){invocation->call->expr.host_expression, invocation->operand_count,
                       invocation->kept_operands, row});
}

void invocation_fail(Invocation *invocation, size_t row) {
  Vector *result = &invocation->result;
  size_t width = storage_width(result->storage);
  memset((uint8_t *)result->values + row * width, 0, width);
  if (result->nulls != NULL && result->nulls[row]) {
    return;
  }
  if (invocation->call->expr.mode == EVAL_ANSI) {
    mark_failure(invocation, (uint32_t)row);
  }
  invocation_set_null(invocation, row);
}

void invocation_set_null(Invocation *invocation, size_t row) {
  Vector *result = &invocation->result;
  if (invocation->failures == NULL) {
    invocation->failures = mask_filled(invocation->arena, false, invocation->count);
    if (result->nulls != NULL) {
      memcpy(invocation->failures, result->nulls, invocation->count);
    }
    result->nulls = invocation->failures;
  }
  invocation->failures[row] = 1;
}

void kernel_identity(Invocation *invocation) {
  invocation->result.storage = invocation->operands[0].storage;
  invocation->result.values = invocation->operands[0].values;
}

void invocation_narrow(Invocation *invocation) {
  const Int128 *wide = invocation->result.values;
  const uint8_t *nulls = invocation->result.nulls;
  int64_t *narrow = ARENA_NEW(invocation->arena, int64_t, invocation->count);
  for (size_t i = 0, count = invocation->count; i < count; i++) {
    narrow[i] = (int64_t)wide[i];
    if (UNLIKELY(narrow[i] != wide[i]) && (nulls == NULL || !nulls[i])) {
      return;
    }
  }
  invocation->result.storage = STORAGE_INT64;
  invocation->result.values = narrow;
}
