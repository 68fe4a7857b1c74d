/* The keys of some equality delete files, in one join index. Once loaded it is read-only.
 *
 * Files are loaded newest first, and a key's first row tells the newest file that has it. So one
 * probe answers for a data file of any age, however many of the files apply to it.
 *
 * Keys compare as in Iceberg's own reader: null equals null, NaN equals NaN, and 0.0 is not -0.0.
 */
#ifndef SERAC_ICEBERG_SCAN_EQUALITY_INDEX_H
#define SERAC_ICEBERG_SCAN_EQUALITY_INDEX_H

#include "exec/join/join_index.h"
#include "iceberg/scan/delete_reader.h"
#include "vector/store.h"

typedef struct {
  RowStore keys;
  bool has_digests;    /* see key_digests.h */
  bool *has_nulls;     /* for each key */
  uint32_t *file_ends; /* for each file, the rows up to its end */
  JoinIndex lookup;
  Arena arena;
} EqualityIndex;

/* Reads at least one file. */
void equality_index_load(EqualityIndex *index, const Execution *execution, DeleteReader *reader,
                         const DeleteFile *files, uint32_t file_count, KeyIds keys);

/* Clears live[i] where one of the first `file_count` files has the keys of row i. */
void equality_index_strike(const EqualityIndex *index, uint32_t file_count, Arena *arena,
                           Batch keys, uint8_t *live);

/* Frees the memory. */
void equality_index_release(EqualityIndex *index);

#endif
