/* Writes Parquet files for a host that names and commits them itself, as Spark's file source does.
 *
 * A file holds a run of rows with the same keys. Before each file the operator returns one row,
 * with those keys. The pull after that writes the whole file, through the host's output callbacks.
 */
#ifndef SERAC_EXEC_WRITE_FILE_WRITE_H
#define SERAC_EXEC_WRITE_FILE_WRITE_H

#include "exec/operator.h"
#include "parquet/write/writer.h"

/* Makes a writer. The input's first `column_count` columns are the layout's, and the rest are the
 * keys, which are the same only if their bytes are. A file has `most_rows` at most. */
Operator *file_write_create(Operator *input, ParquetLayout *layout, uint32_t column_count,
                            uint64_t most_rows);

#endif
