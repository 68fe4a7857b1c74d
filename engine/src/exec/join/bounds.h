/* A bound is a comparison between a join's two sides that its condition implies, such as
 * `build.start <= probe.time`. Each side's operand becomes a word, in such a way that a pair can
 * meet the condition, or fail in it, only if its build word is at most its probe word.
 *
 * The condition is still tested, so words may let too many pairs through. A row on which an operand
 * fails gets words that pass with any row: the condition then fails for just the pairs that reach
 * that operand in Spark. */
#ifndef SERAC_EXEC_JOIN_BOUNDS_H
#define SERAC_EXEC_JOIN_BOUNDS_H

#include "expr/expr.h"
#include "vector/store.h"

enum {
  MOST_BOUNDS = 2
};

/* One side of a bound, as the Bound message in plan.proto describes it. */
typedef struct {
  Expr *value;
  Expr *waived; /* may be NULL */
  bool build_is_greater;
  bool is_strict;
} JoinBound;

/* One side of a join's bounds. */
typedef struct {
  JoinBound items[MOST_BOUNDS];
  uint32_t count;
} JoinBounds;

/* The build side's values of an operand too long for a word. Their places in order stand for them.
 */
typedef struct {
  ColumnStore store;
  StringView *sorted; /* NULL for other operands */
  uint32_t count;
} RankedValues;

/* Words for some rows. */
typedef struct {
  uint64_t *words[MOST_BOUNDS];
  bool has_failed; /* on any row */
} BoundWords;

/* The words of all build rows, for the caller to free. Fills `ranked`, which has an entry for each
 * bound. */
BoundWords bounds_build_words(const JoinBounds *bounds, Context *context, const Batch *rows,
                              RankedValues *ranked);

/* The words of a batch's live rows, of which there must be one. */
BoundWords bounds_probe_words(const JoinBounds *bounds, Arena *arena, const Batch *rows,
                              const RankedValues *ranked);

/* About how many bytes the values take. */
size_t ranked_values_bytes(const RankedValues *ranked);

/* Frees the memory. */
void ranked_values_release(RankedValues *ranked);

#endif
