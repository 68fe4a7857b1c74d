#include "parquet/split_reader.h"

#include "vector/batch_bytes.h"

static void open_split(FileReader *base, const Split *split) {
  ParquetSplitReader *self = (ParquetSplitReader *)base;
  parquet_file_open(self->file, split->location, split->local_path);
  self->bindings = parquet_bind_as(self->dialect, &self->projection, split, self->file);
  parquet_reader_start(self->rows, self->file, self->bindings, split->range);
}

static bool next_rows(FileReader *base, Arena *arena, FileRows *rows) {
  return parquet_reader_next(((ParquetSplitReader *)base)->rows, arena, rows);
}

static void report(FileReader *base, SeracMetrics *metrics) {
  ParquetSplitReader *self = (ParquetSplitReader *)base;
  ParquetSkips skips = parquet_reader_take_skips(self->rows);
  metrics->bytes += self->file->source.bytes_read - self->reported_bytes;
  metrics->pruned_rows += skips.pruned_rows;
  metrics->pruned_row_groups += skips.pruned_row_groups;
  metrics->filtered_rows += skips.filtered_rows;
  metrics->cached_bytes += self->file->source.bytes_from_cache;
  self->file->source.bytes_from_cache = 0;
  self->reported_bytes = self->file->source.bytes_read;
}

static void release(FileReader *base) {
  ParquetSplitReader *self = (ParquetSplitReader *)base;
  parquet_reader_release(self->rows);
  parquet_file_close(self->file);
}

FileReader *parquet_split_reader_create(Context *context, const ReadRequest *request,
                                        ParquetReadOptions options, uint32_t batch_rows) {
  uint32_t most_rows = schema_rows_within(read_request_output(context, request), batch_rows);
  ParquetSplitReader *self = CONTEXT_NEW(context, ParquetSplitReader, 1);
  self->base = (FileReader){open_split, next_rows, report, release};
  self->projection = request->projection;
  self->file = parquet_file_create(context);
  self->rows = parquet_reader_create(context, request, options, most_rows);
  return &self->base;
}

ParquetSplitReader *parquet_split_reader_of(FileReader *reader) {
  return reader->open == open_split ? (ParquetSplitReader *)reader : NULL;
}
