/* Turns messages about delete files into what scans apply. */
#ifndef SERAC_PLAN_BUILD_DELETES_H
#define SERAC_PLAN_BUILD_DELETES_H

#include "exec/deletes/split_deletes.h"
#include "plan/builder.h"

/* A loaded group, as one of a task's shared objects. */
typedef struct SharedDeletes {
  uint64_t id;
  DeleteSet set;
} SharedDeletes;

/* A key column for each field. */
KeyColumns build_key_columns(const Builder *builder, Serac__Field *const *fields, size_t count);

/* A split's deletes, in the arena. They compare only the given columns. */
DeleteList build_delete_list(const Builder *builder, Arena *arena, const Serac__FileTask *message,
                             KeyColumns keys);

/* Reads a group's files. */
const SharedDeletes *build_shared_deletes(const Builder *builder,
                                          const Serac__SharedDeletes *message);

#endif
