/* Which of a table's rows have matched, for the joins that return build rows on their own. The
 * calls go round:
 *
 *   add_bits* or add_flags*, start, mark*, settle, then next_rows*, and release. */
#ifndef SERAC_EXEC_JOIN_BUILD_MARKS_H
#define SERAC_EXEC_JOIN_BUILD_MARKS_H

#include "exec/join/join_spec.h"

/* Start one as `(BuildMarks){.rows.context = context}`. */
typedef struct {
  Buffer rows;       /* a byte for each */
  uint8_t *ids;      /* a byte for each key, while keys are marked in place of their rows */
  uint32_t *skips;   /* from each position of the index on, so many are marked; may be NULL */
  uint32_t next_row; /* those before it have been returned or passed over */
} BuildMarks;

/* Adds `count` rows, which are marked if their bits from `first` on are set. */
void build_marks_add_bits(BuildMarks *marks, SeracBytes bits, uint64_t first, uint32_t count);

/* Adds `count` rows, which are marked as a boolean vector says. */
void build_marks_add_flags(BuildMarks *marks, const Vector *flags, uint32_t count);

/* Prepares to be given the index's ids, or else rows. */
void build_marks_start(BuildMarks *marks, const JoinIndex *index, bool by_id);

/* Marks some ids or rows. NO_ID marks nothing. */
void build_marks_mark(BuildMarks *marks, const uint32_t *numbers, uint32_t count);

/* Makes `rows` complete. The index is not needed afterwards. */
void build_marks_settle(BuildMarks *marks, const JoinIndex *index);

/* The output for up to `limit` more of the rows that the join returns on their own. */
Batch build_marks_next_rows(BuildMarks *marks, const JoinSpec *spec, const JoinTable *table,
                            Arena *arena, uint32_t limit);

/* Drops all rows and frees the memory. */
void build_marks_release(BuildMarks *marks);

#endif
