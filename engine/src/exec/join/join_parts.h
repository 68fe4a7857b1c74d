/* A join's rows on disk. A split parts both sides by the hash of their keys, and its parts are then
 * read one by one. A part may be split in its turn, and its own parts then come first:
 *
 *   split, add*, flush the build side, add*, then for each part: next, and its reads.
 *
 * Beside the kept columns, a side may carry one more of the caller's, its tag. */
#ifndef SERAC_EXEC_JOIN_JOIN_PARTS_H
#define SERAC_EXEC_JOIN_JOIN_PARTS_H

#include "exec/join/kept_columns.h"
#include "exec/spill/spill_run.h"

/* The sides. */
typedef enum {
  JOIN_BUILD_SIDE,
  JOIN_PROBE_SIDE,
  JOIN_SIDES
} JoinSide;

/* One side of the current part. Read `run` and `rows_left`. */
typedef struct {
  const SpillRun *run; /* NULL before the first part */
  uint64_t rows_left;
  const KeptColumns *kept;
  Schema schema;         /* with the tag */
  bool only_keys_matter; /* may be set once the side is described, if it has no tag to keep */
  SpillReader reader;
} PartSide;

/* Start one as `(JoinParts){.owner = owner}`, and describe both sides before the first split. */
typedef struct {
  Operator *owner;
  PartSide sides[JOIN_SIDES];
  bool is_splitting;   /* from a split until the next part */
  struct Split *split; /* the latest that has parts left */
} JoinParts;

/* Says what a side's rows hold. `tag` is NULL if they have none. */
void join_parts_describe(JoinParts *parts, JoinSide side, const KeptColumns *kept, const Type *tag);

/* Starts a split. The current part, if there is one, can still be read. */
void join_parts_split(JoinParts *parts);

/* Adds rows of the kept columns to the split. The tag has a value for each live row. */
void join_parts_add(JoinParts *parts, JoinSide side, Arena *arena, const Batch *rows, Vector tag);

/* Writes the rows of a side that wait, and frees their memory. */
void join_parts_flush(JoinParts *parts, JoinSide side);

/* Moves to the next part, which may be empty, or frees everything and returns false. */
bool join_parts_next(JoinParts *parts);

/* Whether another split would make much smaller parts of the current one. */
bool join_parts_is_worth_splitting(const JoinParts *parts);

/* Sets the next rows of a side of the current part, with no selection. Their tag, if they have one,
 * lies after the batch's last column. Returns false at the end. */
bool join_parts_read(JoinParts *parts, JoinSide side, Batch *rows);

/* Goes back to a side's first row. */
void join_parts_rewind(JoinParts *parts, JoinSide side);

/* Removes the files and frees the memory. */
void join_parts_release(JoinParts *parts);

#endif
