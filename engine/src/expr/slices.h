/* Bounds the memory that a tree's inner values take, wherever it is evaluated.
 *
 * An operator that can return part of a batch paces its expressions itself (see pace.h). For any
 * other, and for the elements of one row under a lambda, the outermost call that may swell does so:
 * it is computed a slice at a time in scratch memory, and only its results are kept. */
#ifndef SERAC_EXPR_SLICES_H
#define SERAC_EXPR_SLICES_H

#include "expr/call.h"

/* Whether a call must pace itself on a batch. */
static inline bool slices_are_needed(const Call *call, const Arena *arena, const Batch *batch) {
  return call->may_swell && arena->limit == 0 && batch->row_count > 1;
}

/* What `compute` gives for the batch. It is called on slices for which none are needed. */
Vector slices_evaluate(Call *call, Arena *arena, const Batch *batch,
                       Vector (*compute)(Expr *, Arena *, const Batch *));

#endif
