/* Writes one partition's rows to as many Parquet files as the target size calls for:
 *
 *   open, then (append | flush)*, then close. At least one row must be appended. */
#ifndef SERAC_EXEC_WRITE_ROLLING_WRITER_H
#define SERAC_EXEC_WRITE_ROLLING_WRITER_H

#include "exec/write/output.h"

/* A file, with the `partition_row` of its purpose. */
typedef struct {
  uint32_t partition;
  uint64_t row_count;
} CompletedFile;

/* What a task's files of one kind have in common. */
typedef struct {
  Outputs *outputs;
  ParquetLayout *layout;
  uint64_t target_bytes;
  Buffer *completed; /* gets a CompletedFile for each, unless it is NULL */
} FileSeries;

typedef struct RollingWriter RollingWriter;

/* Announces the first file to the host. */
RollingWriter *rolling_writer_open(FileSeries series, const OutputPurpose *purpose);

/* Adds a batch's live rows. The selection may be in any order. */
void rolling_writer_append(RollingWriter *writer, Arena *scratch, const Batch *rows);

/* The memory that a flush would free. Any host callback may ask. */
size_t rolling_writer_memory_bytes(const RollingWriter *writer);

/* Ends the row group early. */
void rolling_writer_flush(RollingWriter *writer);

/* Completes the last file and frees the writer. Accepts NULL. */
void rolling_writer_close(RollingWriter *writer);

#endif
