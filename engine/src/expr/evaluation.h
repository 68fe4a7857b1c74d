/* One pass of some expressions over one batch: which rows have failed, and the values of the calls
 * that several expressions share.
 *
 * A call is evaluated only on the rows that need it. If it fails on one, it gives a null there and
 * marks the row, which no later call that can fail is then given. Whoever started the evaluation
 * decides what the marks mean. Rows that belong to none raise their first failure at once, so an
 * error is never lost by accident. */
#ifndef SERAC_EXPR_EVALUATION_H
#define SERAC_EXPR_EVALUATION_H

#include "vector/vector.h"

/* Why a row failed. It lasts as long as its evaluation's arena and batch. */
typedef struct {
  uint32_t host_expression;
  uint32_t operand_count;
  const Vector *operands;
  uint32_t row; /* of the operands */
} Failure;

/* Read the first two fields; leave the rest. */
struct Evaluation {
  Batch rows;               /* the batch, as expressions must be given it */
  const Failure **failures; /* by position in its columns; NULL until a row has failed */
  Arena *arena;
  bool needs_every_row;               /* else a failure also marks all later rows */
  const struct SharedValues **shared; /* by the calls' numbers: see shared_values.h */
  uint32_t shared_count;
};

/* Starts an evaluation, which must then stay where it is. Expressions must get the same arena. */
void evaluation_start(Evaluation *evaluation, Arena *arena, const Batch *batch);

/* Starts one whose failures will go to the rows of another batch. */
void evaluation_start_within(Evaluation *evaluation, Arena *arena, const Batch *batch,
                             const Batch *outer);

/* How many live rows come before the first that has failed. */
uint32_t evaluation_good_rows(const Evaluation *evaluation);

/* Raises the first row's failure, if any has failed. */
void evaluation_raise(const Evaluation *evaluation);

/* Where a live row lies in its batch's columns. */
static inline uint32_t batch_position(const Batch *batch, uint32_t row) {
  return batch->selection == NULL ? row : batch->selection[row];
}

/* One past the position of the last live row, of which there must be one. */
static inline uint32_t batch_extent(const Batch *batch) {
  return batch_position(batch, batch->row_count - 1) + 1;
}

/* Whether any row of a batch's evaluation has failed, in the batch or not. */
static inline bool batch_may_have_failed(const Batch *batch) {
  return batch->evaluation != NULL && batch->evaluation->failures != NULL;
}

/* Why a live row has failed, or NULL. */
static inline const Failure *batch_failure(const Batch *batch, uint32_t row) {
  return batch_may_have_failed(batch) ? batch->evaluation->failures[batch_position(batch, row)]
                                      : NULL;
}

/* A mask of the live rows that have failed, or NULL if none has. */
const uint8_t *batch_failed_rows(Arena *arena, const Batch *batch);

/* Marks `count` live rows from `first` on, but for those that have failed before. */
void batch_fail(Arena *arena, const Batch *batch, uint32_t first, uint32_t count, Failure failure);

/* The same for a failure of another evaluation, whose memory need not last. */
void batch_adopt(Arena *arena, const Batch *batch, uint32_t first, uint32_t count,
                 const Failure *failure);

/* The error to give the host. It lasts as long as the context, so make only those that end a task.
 */
SeracError failure_error(Arena *arena, const Failure *failure);

#endif
