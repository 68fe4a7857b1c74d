#include "exec/write/rolling_writer.h"

/* As in Iceberg, a file rolls over only at a multiple of this many rows. */
enum {
  ROLLING_ROWS = 1000
};

struct RollingWriter {
  FileSeries series;
  Buffer description;
  uint32_t partition;
  OutputFile file;
  ParquetWriter *parquet; /* NULL between files */
  uint64_t file_rows;
  size_t memory_bytes; /* as of the latest append, so that it can be read during the next */
};

static void write_bytes(void *state, SeracBytes bytes) {
  output_write(((RollingWriter *)state)->file, bytes);
}

static void start_file(RollingWriter *writer) {
  writer->file = output_open(writer->series.outputs, &writer->description);
  writer->parquet = parquet_writer_open(writer->series.layout, (ParquetSink){writer, write_bytes});
  writer->file_rows = 0;
}

static void end_file(RollingWriter *writer) {
  writer->memory_bytes = 0;
  ParquetFileMetrics metrics = parquet_writer_close(writer->parquet);
  output_close(writer->file, &metrics);
  parquet_writer_free(writer->parquet);
  writer->parquet = NULL;
  if (writer->series.completed != NULL) {
    CompletedFile *file = buffer_extend(writer->series.completed, sizeof *file);
    *file = (CompletedFile){writer->partition, writer->file_rows};
  }
}

RollingWriter *rolling_writer_open(FileSeries series, const OutputPurpose *purpose) {
  Context *context = series.outputs->context;
  RollingWriter *writer = CONTEXT_NEW(context, RollingWriter, 1);
  writer->series = series;
  writer->description = output_describe(context, purpose);
  writer->partition = purpose->partition_row;
  start_file(writer);
  return writer;
}

/* How many of the rows to append at once: all, unless they may take the file near its target. */
static uint32_t rows_to_append(const RollingWriter *writer, uint32_t available) {
  uint64_t rows = writer->file_rows;
  if (rows >= ROLLING_ROWS) {
    uint64_t bytes = parquet_writer_file_bytes(writer->parquet);
    if (bytes + 2 * (bytes / rows + 1) * available < writer->series.target_bytes) {
      return available;
    }
  }
  return (uint32_t)MIN(available, ROLLING_ROWS - rows % ROLLING_ROWS);
}

void rolling_writer_append(RollingWriter *writer, Arena *scratch, const Batch *rows) {
  for (uint32_t done = 0; done < rows->row_count;) {
    if (writer->parquet == NULL) {
      start_file(writer);
    }
    Batch slice = batch_slice(scratch, rows, done, rows_to_append(writer, rows->row_count - done));
    parquet_writer_append(writer->parquet, &slice);
    done += slice.row_count;
    writer->file_rows += slice.row_count;
    writer->memory_bytes = parquet_writer_memory_bytes(writer->parquet);
    if (writer->file_rows % ROLLING_ROWS == 0 &&
        parquet_writer_file_bytes(writer->parquet) >= writer->series.target_bytes) {
      end_file(writer);
    }
  }
}

size_t rolling_writer_memory_bytes(const RollingWriter *writer) {
  return writer->memory_bytes;
}

void rolling_writer_flush(RollingWriter *writer) {
  writer->memory_bytes = 0;
  if (writer->parquet != NULL) {
    parquet_writer_flush(writer->parquet);
  }
}

void rolling_writer_close(RollingWriter *writer) {
  if (writer == NULL) {
    return;
  }
  if (writer->parquet != NULL) {
    end_file(writer);
  }
  buffer_release(&writer->description);
  context_free(writer->series.outputs->context, writer);
}
