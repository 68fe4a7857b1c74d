/* Turns messages about delete files into what scans apply. */
#ifndef SERAC_ICEBERG_SCAN_DELETE_MESSAGES_H
#define SERAC_ICEBERG_SCAN_DELETE_MESSAGES_H

#include "iceberg/scan/split_deletes.h"
#include "plan/builder.h"

/* A group, as one of a task's shared objects. */
typedef struct SharedDeletes {
  uint64_t id;
  DeleteGroup group; /* its files are gone once the set is loaded */
  DeleteSet *set;    /* NULL if each split reads the files for itself */
} SharedDeletes;

/* A key column for each field. */
KeyColumns build_key_columns(const Builder *builder, Serac__Field *const *fields, size_t count);

/* A group, in the arena. A shared one has no deletion vectors. */
DeleteGroup build_delete_group(const Builder *builder, Arena *arena,
                               const Serac__DeleteGroup *message, KeyColumns keys, bool shared);

/* A split's deletes, in the arena. They compare only the given columns. */
DeleteList build_delete_list(const Builder *builder, Arena *arena,
                             const Serac__IcebergSplit *message, KeyColumns keys);

#endif
