/* Turns rows that a JVM operator produced into batches.
 *
 * A Spark UnsafeRow is a bitmap of nulls in 8-byte words, then an 8-byte slot per field. A slot
 * holds a fixed-width value, or (offset in the row << 32 | size) for a string, a binary or the
 * big-endian bytes of a decimal of over 18 digits. */
#ifndef SERAC_EXEC_ROW_SOURCE_H
#define SERAC_EXEC_ROW_SOURCE_H

#include "exec/operator.h"

/* Reads chunks of `input`, each a run of (uint64 size, UnsafeRow). */
Operator *row_source_create(Execution *execution, Schema schema, uint32_t input);

#endif
