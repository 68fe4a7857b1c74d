/* A group of delete files of one kind, in memory. Once loaded it is read-only, and any number of
 * threads may use it. */
#ifndef SERAC_ICEBERG_SCAN_DELETE_SET_H
#define SERAC_ICEBERG_SCAN_DELETE_SET_H

#include "iceberg/scan/equality_index.h"
#include "iceberg/scan/position_index.h"

/* At least one delete file, newest first. Those that apply to a data file are the first few. */
typedef struct {
  const DeleteFile *files;
  uint32_t file_count;
  KeyIds keys;
} DeleteGroup;

/* It borrows its group's keys, which say what kind it is. */
typedef struct {
  KeyIds keys;
  uint32_t file_count;
  union {
    PositionIndex positions;
    EqualityIndex equalities;
  };
} DeleteSet;

/* Reads a group, for one data file alone unless that is NULL. */
void delete_set_load(DeleteSet *set, const Execution *execution, DeleteReader *reader,
                     const DeleteGroup *group, const char *data_file);

#endif
