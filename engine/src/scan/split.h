/* A part of a data file, which is a scan's unit of work. */
#ifndef SERAC_SCAN_SPLIT_H
#define SERAC_SCAN_SPLIT_H

#include "source/prefetch.h"

/* A column's one value throughout a split, such as its partition's. */
typedef struct {
  uint32_t column;
  SeracBytes value; /* null if its data is NULL */
} SplitConstant;

/* The same, for a field inside a struct. */
typedef struct {
  int32_t field_id;
  SeracBytes value;
} NestedConstant;

/* Each file format says which of a file's rows belong to a range of its bytes. */
typedef struct {
  const char *location;
  const char *local_path; /* NULL unless the engine may read the file itself */
  ByteRange range;
  const SplitConstant *constants;
  uint32_t constant_count;
  uint32_t nested_constant_count;
  const NestedConstant *nested_constants;
} Split;

/* Where a scan's splits come from. */
typedef struct {
  /* Sets the next one, which lasts until the next call, or returns false at the end. */
  bool (*next)(void *state, Split *split);
  void *state;
} SplitSource;

/* The value that a split gives a column, or NULL. */
static inline const SplitConstant *split_constant(const Split *split, uint32_t column) {
  for (uint32_t i = 0; i < split->constant_count; i++) {
    if (split->constants[i].column == column) {
      return &split->constants[i];
    }
  }
  return NULL;
}

#endif
