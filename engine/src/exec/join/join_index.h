/* Finds the build rows that have a key. It is built once all of them are known, and is then
 * read-only. Each distinct key has an id below `id_count`; not every such number need be one. */
#ifndef SERAC_EXEC_JOIN_JOIN_INDEX_H
#define SERAC_EXEC_JOIN_JOIN_INDEX_H

#include "exec/operator.h"
#include "exec/table/key_packing.h"

/* How a key finds its id. */
typedef enum {
  JOIN_INDEX_DENSE,  /* a bit per packed key; the id is the number of set bits before it */
  JOIN_INDEX_PACKED, /* a hash index of packed keys; the id is one of the key's rows */
  JOIN_INDEX_GENERAL /* the same, by hashes alone, then a comparison with that row */
} JoinLayout;

/* 32 bits of the bitmap, and how many are set before them. */
typedef struct {
  uint32_t bits;
  uint32_t rank;
} RankedBits;

/* A key's rows are those at positions starts[id] to starts[id + 1] of `rows`, ascending. */
typedef struct {
  JoinLayout layout;
  const Vector *keys; /* JOIN_INDEX_GENERAL reads them on every lookup */
  uint32_t key_count;
  uint32_t row_count;
  uint32_t id_count;
  bool prefetch;
  KeyPacking packing;
  RankedBits *bitmap; /* ends with a clear bit, for keys out of range */
  HashIndex hashed;
  uint32_t *starts; /* NULL if keys are unique: the position is the id */
  uint32_t *rows;   /* NULL if the row is the position */
} JoinIndex;

/* Indexes the first `row_count` rows of flat keys. Without `needs_rows`, a lookup can tell only
 * whether a key is present. */
void join_index_build(JoinIndex *index, const Execution *execution, Batch keys, bool needs_rows);

/* The first half of join_index_build. Returns the most bytes that the second will take. */
size_t join_index_plan(JoinIndex *index, const Execution *execution, Batch keys);

/* The second half. */
void join_index_fill(JoinIndex *index, const Execution *execution, bool needs_rows);

/* About how many bytes the index holds. */
size_t join_index_bytes(const JoinIndex *index);

/* Returns each row's id, or NO_ID if its key is absent or has a null. */
uint32_t *join_index_find(const JoinIndex *index, Arena *arena, const Vector *keys, uint32_t count);

/* Frees the memory. */
void join_index_release(JoinIndex *index, Context *context);

#endif
