/* Pairs of a probe row and a build row with equal keys: listing them, and testing a condition. */
#ifndef SERAC_EXEC_JOIN_PAIRS_H
#define SERAC_EXEC_JOIN_PAIRS_H

#include "exec/join/join_table.h"
#include "vector/batch_bytes.h"

/* Some pairs. Probe rows are positions in the probe batch's columns. */
typedef struct {
  uint32_t *probe_rows;
  uint32_t *build_rows; /* NO_ID for a probe row that is paired with nothing */
  uint32_t count;
} Pairs;

/* Probe rows, and the pairs that each has yet to make. */
typedef struct {
  uint32_t *probe_rows; /* ascending */
  uint32_t *starts;     /* positions in the index; NO_ID for a row that is paired with nothing */
  uint32_t *ends;       /* NULL if each row makes one pair */
  uint32_t count;
  uint32_t done; /* rows that have made all their pairs */
  /* The rest are set by range_candidates.h, and may be NULL. */
  const RangeIndex *range; /* whose positions these are instead */
  uint64_t *bars;          /* only positions whose second word is at most this make a pair */
  const uint32_t *listed;  /* the rows at the positions after the index's last */
} Candidates;

/* The rows at the index's positions, or NULL if those are the rows. */
static inline const uint32_t *candidates_rows(const Candidates *candidates,
                                              const JoinIndex *index) {
  return candidates->range != NULL ? candidates->range->rows : index->rows;
}

/* A join's condition, ready for one probe batch. */
typedef struct {
  Expr *expr;
  const bool *columns; /* whether it names each of the pair's columns */
  const Batch *probe;
  const JoinTable *table;
  size_t widest_pair; /* no pair adds more flat bytes to those of the probe batch */
} PairCondition;

/* The rows of a batch with their ids, which are overwritten. Rows with NO_ID are left out, unless
 * `keep_absent` is set. */
Candidates candidates_from_ids(const JoinIndex *index, Arena *arena, const Batch *probe,
                               uint32_t *ids, bool keep_absent);

/* The next pairs, in probe order: at least one and up to `limit`. They may share the candidates'
 * memory, and the caller may overwrite them. */
Pairs candidates_next(Candidates *candidates, const JoinIndex *index, Arena *arena, uint32_t limit);

/* Drops the pairs whose mask is 0. */
void pairs_keep(Pairs *pairs, const uint8_t *mask);

/* Returns a mask that is 1 where a pair meets the condition. Starts `evaluation`, which then says
 * which pairs have failed. */
uint8_t *pairs_test(const PairCondition *condition, Arena *arena, Pairs pairs, bool needs_every_row,
                    Evaluation *evaluation);

/* Sets matched[row] for each probe row that meets the condition in any of its pairs. No pair after
 * a row's first match fails. Returns the first row that does and sets `error`, or returns NO_ID.
 * The candidates are used up, and the arena is reset. */
uint32_t match_probe_rows(const PairCondition *condition, Arena *arena, Candidates *candidates,
                          uint32_t limit, uint8_t *matched, SeracError *error);

/* The same for the build rows of some pairs, which are overwritten. */
uint32_t match_build_rows(const PairCondition *condition, Arena *arena, Pairs pairs,
                          uint8_t *matched, SeracError *error);

#endif
