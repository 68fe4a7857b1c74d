/* Files made by the engine's own Parquet writer, and read back by its reader. */
#ifndef SERAC_TESTS_WRITTEN_FILE_H
#define SERAC_TESTS_WRITTEN_FILE_H

#include "parquet/write/writer.h"
#include "scan_support.h"

/* A file in memory. Its sink counts as one of the host's calls. */
typedef struct {
  Fixture *fixture;
  ParquetOptions options;
  ParquetWriter *writer;
  Buffer bytes;
  ParquetFileMetrics metrics; /* once it is closed */
} WrittenFile;

/* Optional columns of these types, with field ids from 1 that the top level takes first. */
ParquetColumn *written_columns(Fixture *fixture, Schema schema);

/* Iceberg's usual sizes, without compression. */
ParquetOptions written_options(const ParquetColumn *columns, uint32_t count);

/* Any codec and page version, with sizes from tiny to usual. */
ParquetOptions written_random_options(Fixture *fixture, const ParquetColumn *columns,
                                      uint32_t count);

/* Opens a writer of a layout that was made from these options. */
WrittenFile *written_open(Fixture *fixture, ParquetLayout *layout, ParquetOptions options);

/* Writes flat rows, in batches of every form and size, and closes the file. */
WrittenFile *written_file(Fixture *fixture, ParquetOptions options, Batch rows);

/* A scan of all columns of a closed file. */
ScanSetup *written_scan(const WrittenFile *file);

/* Checks that a closed file holds these rows. */
void written_assert_rows(const WrittenFile *file, Batch rows);

/* The footer of a closed file, before its first row group. */
ParquetFile *written_footer(const WrittenFile *file);

#endif
