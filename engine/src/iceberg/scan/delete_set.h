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

/* The first few files of a set, at least one. */
typedef struct {
  const DeleteSet *set;
  uint32_t file_count;
} DeleteUse;

/* What applies to one data file. */
typedef struct {
  const DeleteGroup *own; /* still to be read */
  uint32_t own_count;
  const DeleteUse *shared;
  uint32_t shared_count;
} DeleteList;

/* Reads a group that has no deletion vector. */
void delete_set_load(DeleteSet *set, const Execution *execution, DeleteReader *reader,
                     const DeleteGroup *group);

#endif
