/* Files that the host creates for a write, and the messages of write.proto that describe them:
 *
 *   output_open, then output_write any number of times, then output_close.
 *
 * A failure raises SERAC_ERROR_HOST. The host removes the files of a task that fails. */
#ifndef SERAC_EXEC_WRITE_OUTPUT_H
#define SERAC_EXEC_WRITE_OUTPUT_H

#include "base/buffer.h"
#include "parquet/write/writer.h"

/* Numbered as OutputStart.Kind. */
typedef enum {
  OUTPUT_DATA,
  OUTPUT_POSITION_DELETES,
  OUTPUT_DELETION_VECTOR,
  OUTPUT_EQUALITY_DELETES
} OutputKind;

/* What a file is for. */
typedef struct {
  OutputKind kind;
  const Vector *partition; /* the values lie in `partition_row` of these */
  uint32_t partition_count;
  uint32_t partition_row;
  int32_t spec_id; /* for position deletes, as are the rest */
  const SeracBytes *data_files;
  uint32_t data_file_count;
} OutputPurpose;

/* All files of one task. Start it as `(Outputs){.context = context}`. */
typedef struct {
  Context *context;
  uint32_t file_count;
} Outputs;

/* An open file. */
typedef struct {
  Outputs *outputs;
  uint32_t number;
} OutputFile;

/* A new buffer with an OutputStart message. */
Buffer output_describe(Context *context, const OutputPurpose *purpose);

/* Starts a file that such a message describes. */
OutputFile output_open(Outputs *outputs, const Buffer *description);

/* Appends bytes. */
void output_write(OutputFile file, SeracBytes bytes);

/* Completes a file. A deletion vector's metrics have only its row count. */
void output_close(OutputFile file, const ParquetFileMetrics *metrics);

#endif
