#include "expr/evaluation.h"

#include "expr/mask.h"
#include "vector/nested.h"

void evaluation_start(Evaluation *evaluation, Arena *arena, const Batch *batch) {
  *evaluation = (Evaluation){.rows = *batch, .arena = arena};
  evaluation->rows.evaluation = evaluation;
}

void evaluation_start_within(Evaluation *evaluation, Arena *arena, const Batch *batch,
                             const Batch *outer) {
  evaluation_start(evaluation, arena, batch);
  evaluation->needs_every_row = outer->evaluation != NULL && outer->evaluation->needs_every_row;
}

uint32_t evaluation_good_rows(const Evaluation *evaluation) {
  const Batch *rows = &evaluation->rows;
  uint32_t good = evaluation->failures == NULL ? rows->row_count : 0;
  while (good < rows->row_count && batch_failure(rows, good) == NULL) {
    good++;
  }
  return good;
}

_Noreturn static void raise_failure(Arena *arena, const Failure *failure) {
  SeracError error = failure_error(arena, failure);
  context_raise_error(arena->context, &error);
}

void evaluation_raise(const Evaluation *evaluation) {
  uint32_t good = evaluation_good_rows(evaluation);
  if (good < evaluation->rows.row_count) {
    raise_failure(evaluation->arena, batch_failure(&evaluation->rows, good));
  }
}

const uint8_t *batch_failed_rows(Arena *arena, const Batch *batch) {
  if (!batch_may_have_failed(batch)) {
    return NULL;
  }
  uint8_t *failed = ARENA_NEW(arena, uint8_t, batch->row_count);
  for (uint32_t row = 0; row < batch->row_count; row++) {
    failed[row] = batch_failure(batch, row) != NULL;
  }
  return mask_any(failed, batch->row_count) ? failed : NULL;
}

void batch_fail(Arena *arena, const Batch *batch, uint32_t first, uint32_t count, Failure failure) {
  Evaluation *evaluation = batch->evaluation;
  if (evaluation == NULL) {
    raise_failure(arena, &failure);
  }
  uint32_t extent = batch_extent(&evaluation->rows);
  if (evaluation->failures == NULL) {
    evaluation->failures =
        (const Failure **)arena_allocate_zeroed(evaluation->arena, sizeof(Failure *) * extent);
  }
  const Failure **marks = evaluation->failures;
  Failure *kept = NULL;
  for (uint32_t row = first; row < first + count; row++) {
    uint32_t position = batch_position(batch, row);
    uint32_t end = evaluation->needs_every_row ? position + 1 : extent;
    for (; position < end && marks[position] == NULL; position++) {
      if (kept == NULL) {
        kept = memcpy(arena_allocate(evaluation->arena, sizeof failure), &failure, sizeof failure);
      }
      marks[position] = kept;
    }
  }
}

static Vector operand_of(Arena *arena, const Failure *failure, uint32_t operand) {
  Vector from_row = vector_slice(&failure->operands[operand], failure->row);
  return vector_copy(arena, &from_row, 1);
}

void batch_adopt(Arena *arena, const Batch *batch, uint32_t first, uint32_t count,
                 const Failure *failure) {
  if (count == 1 && batch_failure(batch, first) != NULL) {
    return;
  }
  Arena *lasting = batch->evaluation == NULL ? arena : batch->evaluation->arena;
  Vector *operands = ARENA_NEW(lasting, Vector, failure->operand_count);
  for (uint32_t i = 0; i < failure->operand_count; i++) {
    operands[i] = operand_of(lasting, failure, i);
  }
  batch_fail(arena, batch, first, count,
             (Failure){failure->host_expression, failure->operand_count, operands, 0});
}

SeracError failure_error(Arena *arena, const Failure *failure) {
  SeracBytes operands[SERAC_MAX_OPERANDS];
  for (uint32_t i = 0; i < failure->operand_count; i++) {
    Vector operand = operand_of(arena, failure, i);
    operands[i] = vector_value_bytes(&operand, 0);
    if (operand.type.kind != TYPE_DECIMAL && operand.storage != type_storage(operand.type)) {
      operands[i].size = storage_width(type_storage(operand.type)); /* a kernel widened it */
    }
  }
  return context_value_error(arena->context, failure->host_expression, operands,
                             failure->operand_count);
}
