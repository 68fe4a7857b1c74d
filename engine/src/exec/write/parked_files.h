/* Writes files as file_write.h does, from rows in any order.
 *
 * The host takes one file at a time, for which Spark sorts the rows by their keys. Here the rows of
 * the first few keys are encoded as they come, and their files wait, in memory or in temporary
 * files, until the input has ended. Only the rows of further keys are sorted. */
#ifndef SERAC_EXEC_WRITE_PARKED_FILES_H
#define SERAC_EXEC_WRITE_PARKED_FILES_H

#include "exec/operator.h"
#include "parquet/write/writer.h"

/* Makes such a writer, of one file for each key. There is a key, and none is a float or a double.
 */
Operator *parked_files_create(Operator *input, ParquetLayout *layout, uint32_t column_count);

#endif
