/* Finds, among the build rows of one key, those whose words are within a probe row's (bounds.h).
 *
 * Each key's rows are sorted by their first word, so the first bound leaves a prefix of them. The
 * running minimum of the second word tells where the first of those that pass it lies. If second
 * words only fall, as for points and for intervals that do not nest, all in between pass.
 * Otherwise a tree of minimums leads from one to the next, so a long interval costs only its own
 * pairs. It is read-only once built. */
#ifndef SERAC_EXEC_JOIN_RANGE_INDEX_H
#define SERAC_EXEC_JOIN_RANGE_INDEX_H

#include "exec/join/bounds.h"
#include "exec/join/join_index.h"

enum {
  RANGE_TREE_LEVELS = 11
};

/* Arrays are by position. A key has the same stretch of positions as in the JoinIndex. */
typedef struct {
  uint32_t *rows; /* NULL if there is no index */
  uint32_t row_count;
  uint64_t *firsts;
  uint64_t *least_seconds; /* from the key's first position on; NULL with one bound */
  /* The second words, then the least of each eight, and so on. NULL if they only fall. */
  uint64_t *tree[RANGE_TREE_LEVELS];
  RankedValues ranked[MOST_BOUNDS];
  bool has_failed_rows;
} RangeIndex;

/* About the most bytes that building an index of so many rows takes. */
size_t range_index_bytes_for(const JoinBounds *bounds, uint32_t row_count);

/* Indexes the rows that `keys` lists, unless no key has enough of them. */
void range_index_build(RangeIndex *index, Context *context, const JoinIndex *keys,
                       const JoinBounds *bounds, const Batch *rows);

/* Shortens stretches, each all of a key's, for probe rows with the given words. Afterwards one is
 * empty or starts with a position that passes, and none passes outside it. */
void range_index_narrow(const RangeIndex *index, BoundWords probe, uint32_t *starts, uint32_t *ends,
                        uint32_t count);

/* The first position from `start` on whose second word is at most `most`, or `end`. There must be a
 * tree. */
uint32_t range_index_next(const RangeIndex *index, uint32_t start, uint32_t end, uint64_t most);

/* Lists up to `room` such positions from `*start` on, and returns how many. Moves `*start` to the
 * next, or to `end`. */
uint32_t range_index_list(const RangeIndex *index, uint32_t *start, uint32_t end, uint64_t most,
                          uint32_t room, uint32_t *positions);

/* About how many bytes the index holds. */
size_t range_index_bytes(const RangeIndex *index);

/* Frees the memory. */
void range_index_release(RangeIndex *index, Context *context);

#endif
