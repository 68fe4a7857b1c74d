/* Joins probe batches with one table in memory. For each table the calls are:
 *
 *   use_table, then for each batch: start, and next_pairs while it has_pairs.
 *
 * A row that fails ends its batch, after the output that comes before it. */
#ifndef SERAC_EXEC_JOIN_PROBER_H
#define SERAC_EXEC_JOIN_PROBER_H

#include "exec/join/build_marks.h"
#include "exec/join/pairs.h"

/* A probe batch. */
typedef struct {
  Batch batch;
  const Vector *keys; /* a value for each live row */
  Vector numbers;     /* JOIN_NUMBER_COLUMN */
  /* If the rows meet their build rows in several tables: whether each has matched so far, which the
   * prober keeps up to date. The batch then has no selection. Otherwise NULL. */
  uint8_t *matched;
  bool meets_more_tables;
} ProbeRows;

/* Read the first five fields; leave the rest. */
typedef struct {
  bool *used_columns;      /* whether the output or the condition names each of a pair's columns */
  uint32_t most_rows;      /* in an output batch, so that wide rows do not make it large */
  ProbeRows rows;          /* the latest batch */
  uint32_t failed_row;     /* its position in that batch's columns, or NO_ID */
  PairCondition condition; /* its expression may be NULL */
  const JoinSpec *spec;
  bool outputs_build_columns;
  bool has_build_rows; /* in this table or another */
  BuildMarks *marks;   /* NULL unless the kind marks build rows */
  Operator *join;
  Arena *output;
  Arena arena; /* lasts as long as `rows` */
  Candidates candidates;
  uint32_t answered_row; /* outer joins: the latest row that has gone out, or NO_ID */
  uint32_t paired_row;   /* the same, for JOIN_PROBE_SINGLE to find a second match by */
} Prober;

/* Starts a prober for a join with the given output types and `pair_columns` on both sides together.
 * Its batches lie in `output`, which the caller resets, and a row's error ends the `join`. */
void prober_init(Prober *prober, const JoinSpec *spec, Schema schema, uint32_t pair_columns,
                 Arena *output, Operator *join);

/* Turns to an indexed table. `marks` has its rows, or is NULL if the kind needs none. */
void prober_use_table(Prober *prober, const JoinTable *table, BuildMarks *marks,
                      bool has_build_rows);

/* Looks up a batch, which must last until its pairs are done. Returns output, perhaps no rows. */
Batch prober_start(Prober *prober, ProbeRows rows);

/* Whether the latest batch has more to return. */
static inline bool prober_has_pairs(const Prober *prober) {
  return prober->candidates.done < prober->candidates.count;
}

/* More output, perhaps no rows. */
Batch prober_next_pairs(Prober *prober);

/* Frees the memory of the latest batch. */
void prober_release(Prober *prober);

#endif
