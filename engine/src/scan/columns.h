/* The columns that a scan looks for, and how a table format finds them among a file's fields. */
#ifndef SERAC_SCAN_COLUMNS_H
#define SERAC_SCAN_COLUMNS_H

#include "vector/vector.h"

/* A column of a table, or a field inside one. */
typedef struct ScanColumn {
  Type type;
  const char *name;
  const char *const *mapped_names; /* what files without field ids may call it */
  uint32_t mapped_name_count;
  int32_t field_id;
  SeracBytes initial_default; /* a value; null if its data is NULL */
  bool uuid;                  /* stored as 16 bytes, read as text */
  bool required;
  bool unwrap; /* a struct that stands for its one child, whose type it has */
  uint32_t child_count;
  const struct ScanColumn *children; /* else one for each of the type's */
} ScanColumn;

/* What a file of any format says of one of its fields. */
typedef struct {
  SeracBytes name;
  bool has_id;
  int32_t id;
} StoredField;

/* A file's top-level fields, or those of one of its structs. */
typedef struct {
  const StoredField *fields;
  uint32_t count;
  bool is_top_level;
  bool file_has_ids;
} StoredGroup;

/* What a finder returns if it cannot tell. */
static const uint32_t FIELD_IN_DOUBT = UINT32_MAX;

/* A table format's rule for which field holds a column. Returns the group's count if none does. */
typedef uint32_t FieldFinder(const ScanColumn *column, StoredGroup group);

/* The columns that a scan reads. */
typedef struct {
  const ScanColumn *columns;
  uint32_t count;
  FieldFinder *find;
} Projection;

#endif
