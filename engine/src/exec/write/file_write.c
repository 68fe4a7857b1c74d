#include "exec/write/file_write.h"

#include "exec/memory.h"
#include "exec/write/output.h"
#include "vector/store.h"

typedef struct {
  Operator base;
  Operator *input;
  ParquetLayout *layout;
  uint32_t column_count;
  uint64_t most_rows;
  Outputs outputs;

  Batch latest;          /* of the input */
  uint32_t written_rows; /* of `latest` */
  RowStore keys;         /* the row that was last returned; empty once its file has ended */
  OutputFile file;
  ParquetWriter *parquet; /* NULL between files */
  uint64_t file_rows;
  size_t memory_bytes; /* as of the latest append, so that it can be read during the next */
} FileWrite;

static void write_bytes(void *state, SeracBytes bytes) {
  output_write(((FileWrite *)state)->file, bytes);
}

static void start_file(FileWrite *self) {
  Buffer description = output_describe(self->base.context, &(OutputPurpose){.kind = OUTPUT_DATA});
  self->file = output_open(&self->outputs, &description);
  buffer_release(&description);
  self->parquet = parquet_writer_open(self->layout, (ParquetSink){self, write_bytes});
  self->file_rows = 0;
}

static void end_file(FileWrite *self) {
  if (self->parquet != NULL) {
    self->memory_bytes = 0;
    ParquetFileMetrics metrics = parquet_writer_close(self->parquet);
    output_close(self->file, &(ParquetFileMetrics){.row_count = metrics.row_count});
    parquet_writer_free(self->parquet);
    self->parquet = NULL;
  }
  row_store_clear(&self->keys);
}

static size_t held_bytes(void *state) {
  return ((const FileWrite *)state)->memory_bytes;
}

static void spill(void *state) {
  FileWrite *self = state;
  self->memory_bytes = 0;
  if (self->parquet != NULL) {
    parquet_writer_flush(self->parquet);
  }
}

/* A decimal may be wide in one batch and narrow in the next. */
static Int128 decimal_at(const Vector *vector, uint32_t row) {
  const void *value = vector_value(vector, row);
  return vector->storage == STORAGE_INT128 ? *(const Int128 *)value : *(const int64_t *)value;
}

/* Whether a row has the value of the key's one row. */
ALWAYS_INLINE bool has_key(const Vector *key, const Vector *vector, uint32_t row) {
  if (vector_is_null(key, 0) || vector_is_null(vector, row)) {
    return vector_is_null(key, 0) == vector_is_null(vector, row);
  }
  if (type_is_wide_decimal(key->type)) {
    return decimal_at(key, 0) == decimal_at(vector, row);
  }
  const void *value = vector_value(vector, row);
  switch (storage_width(key->storage)) {
  case 1:
    return *(const uint8_t *)key->values == *(const uint8_t *)value;
  case 4:
    return load32(key->values) == load32(value);
  case 8:
    return load64(key->values) == load64(value);
  default:
    return string_equal(key->values, value);
  }
}

/* How many rows from the front have the current keys. */
static uint32_t run_length(FileWrite *self, const Batch *rows) {
  Batch keys = row_store_batch(&self->keys);
  uint32_t length = rows->row_count;
  for (uint32_t i = 0; i < keys.column_count; i++) {
    const Vector *column = &rows->columns[self->column_count + i];
    uint32_t same = 0;
    while (same < length && has_key(&keys.columns[i], column,
                                    rows->selection == NULL ? same : rows->selection[same])) {
      same++;
    }
    length = same;
  }
  return length;
}

static void append(FileWrite *self, Batch rows) {
  if (self->parquet == NULL) {
    start_file(self);
  }
  rows.row_count = (uint32_t)MIN(rows.row_count, self->most_rows - self->file_rows);
  uint32_t offered = rows.row_count;
  rows.row_count = run_length(self, &rows);
  rows.column_count = self->column_count;
  parquet_writer_append(self->parquet, &rows);
  self->memory_bytes = parquet_writer_memory_bytes(self->parquet);
  self->written_rows += rows.row_count;
  self->file_rows += rows.row_count;
  if (rows.row_count < offered || self->file_rows == self->most_rows) {
    end_file(self);
  }
}

static bool file_write_step(Operator *base, Batch *batch) {
  FileWrite *self = (FileWrite *)base;
  if (self->written_rows == self->latest.row_count) {
    const Batch *next = operator_next_columnar(self->input);
    if (next == NULL) {
      end_file(self);
      row_store_release(&self->keys);
      return false;
    }
    self->latest = *next;
    self->written_rows = 0;
  }
  Batch rest = batch_slice(&base->scratch, &self->latest, self->written_rows,
                           self->latest.row_count - self->written_rows);
  if (self->keys.row_count > 0) {
    append(self, rest);
    *batch = (Batch){0};
  } else {
    Batch first = {rest.columns + self->column_count, base->schema.count, 1, rest.selection};
    row_store_append(&self->keys, &first);
    *batch = row_store_batch(&self->keys);
  }
  return true;
}

Operator *file_write_create(Operator *input, ParquetLayout *layout, uint32_t column_count,
                            uint64_t most_rows) {
  Schema keys = {input->schema.types + column_count, input->schema.count - column_count};
  FileWrite *self = operator_create(input->execution, sizeof *self, keys, file_write_step);
  self->input = input;
  self->layout = layout;
  self->column_count = column_count;
  self->most_rows = most_rows;
  self->outputs.context = input->context;
  row_store_init(&self->keys, input->context, keys);
  memory_add_holder(input->execution, (Holder){self, &self->base, held_bytes, spill});
  return &self->base;
}
