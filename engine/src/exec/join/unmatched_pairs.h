/* The pairs of a semi, anti or existence join that has a condition and returns build rows. A build
 * row that has matched is settled, so a key with many rows must not cost a look at each of them for
 * every probe row. Stretches of settled rows are skipped instead, by links that shorten as they are
 * followed. The index itself may be shared, and cannot be reordered. */
#ifndef SERAC_EXEC_JOIN_UNMATCHED_PAIRS_H
#define SERAC_EXEC_JOIN_UNMATCHED_PAIRS_H

#include "exec/join/build_marks.h"
#include "exec/join/pairs.h"

/* As candidates_next, but most pairs with a marked build row are left out, so there may be none. */
Pairs unmatched_pairs_next(Candidates *candidates, BuildMarks *marks, const JoinIndex *index,
                           Arena *arena, uint32_t limit);

#endif
