/* A temporary file of the host's, which encrypts it if need be and removes it when the task ends at
 * the latest. A failure raises SERAC_ERROR_HOST. */
#ifndef SERAC_EXEC_SPILL_SPILL_FILE_H
#define SERAC_EXEC_SPILL_SPILL_FILE_H

#include "exec/operator.h"

/* Start one as `(SpillFile){.execution = execution}`. The first append creates the file. */
typedef struct {
  Execution *execution;
  const Operator *owner; /* whose metrics count the bytes; may be NULL */
  uint32_t number;       /* zero while there is no file */
  uint64_t size;
} SpillFile;

/* Where some bytes lie in a file. */
typedef struct {
  uint64_t offset;
  uint64_t size;
} SpillExtent;

/* Writes bytes at the end. */
SpillExtent spill_file_append(SpillFile *file, SeracBytes bytes);

/* Reads bytes that were written. */
void spill_file_read(const SpillFile *file, SpillExtent extent, uint8_t *destination);

/* Removes the file, if there is one. It can be appended to again. */
void spill_file_remove(SpillFile *file);

#endif
