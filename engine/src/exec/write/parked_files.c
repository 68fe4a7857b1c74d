#include "exec/write/parked_files.h"

#include "exec/aggregate/grouper.h"
#include "exec/memory.h"
#include "exec/sort/sort.h"
#include "exec/spill/spill_file.h"
#include "exec/write/file_write.h"
#include "exec/write/output.h"

enum {
  MOST_FILES = 16,
  MOST_COLUMNS = 512, /* of all those files, since each column has a dictionary and a page */
  COPY_BYTES = 1 << 20
};

typedef struct {
  ParquetWriter *parquet; /* NULL before its first row, and once it is written */
  size_t memory_bytes;    /* as of the latest append */
  SpillFile early;        /* the row groups that ended before the host opened the file */
  OutputFile output;      /* zeroed until then */
} ParkedFile;

/* Takes the rows of the first keys, and returns the others. */
typedef struct {
  Operator base;
  Operator *input;
  ParquetLayout *layout;
  uint32_t column_count;
  Grouper keys;
  ParkedFile files[MOST_FILES];
  uint32_t most_files;
} Parking;

/* Returns the keys of the sorted rows' files, and then those of the parked ones. */
typedef struct {
  Operator base;
  Parking *parking;
  Operator *sorted;
  Outputs outputs;
  uint32_t announced_count;
} ParkedFiles;

static void write_bytes(void *state, SeracBytes bytes) {
  ParkedFile *file = state;
  if (file->output.outputs == NULL) {
    spill_file_append(&file->early, bytes);
  } else {
    output_write(file->output, bytes);
  }
}

/* The layout's scratch is in use while another file is written, and the host may ask even then. */
static size_t held_bytes(void *state) {
  const ParkedFiles *owner = state;
  const Parking *self = owner->parking;
  const Operator *running = self->base.execution->running;
  if (running == &owner->base || running == owner->sorted) {
    return 0;
  }
  size_t bytes = 0;
  for (uint32_t i = 0; i < self->most_files; i++) {
    bytes += self->files[i].memory_bytes;
  }
  return bytes;
}

static void spill(void *state) {
  Parking *self = ((ParkedFiles *)state)->parking;
  ParkedFile *largest = self->files;
  for (uint32_t i = 1; i < self->most_files; i++) {
    largest = self->files[i].memory_bytes > largest->memory_bytes ? &self->files[i] : largest;
  }
  if (largest->memory_bytes > 0) {
    largest->memory_bytes = 0;
    parquet_writer_flush(largest->parquet);
  }
}

static void park(Parking *self, ParkedFile *file, const Batch *rows) {
  if (file->parquet == NULL) {
    file->early = (SpillFile){.execution = self->base.execution, .owner = &self->base};
    file->parquet = parquet_writer_open(self->layout, (ParquetSink){file, write_bytes});
  }
  parquet_writer_append(file->parquet, rows);
  file->memory_bytes = parquet_writer_memory_bytes(file->parquet);
}

static bool parking_step(Operator *base, Batch *batch) {
  Parking *self = (Parking *)base;
  const Batch *rows = operator_next_columnar(self->input);
  if (rows == NULL) {
    return false;
  }
  Arena *arena = &base->scratch;
  Vector *keys = ARENA_NEW(arena, Vector, rows->column_count - self->column_count);
  for (uint32_t i = self->column_count; i < rows->column_count; i++) {
    keys[i - self->column_count] = batch_column(arena, rows, i);
  }
  const uint32_t *ids = grouper_assign(&self->keys, arena, keys, rows->row_count);
  uint32_t *positions =
      ARENA_NEW(arena, uint32_t, (size_t)rows->row_count * (self->most_files + 1));
  uint32_t counts[MOST_FILES + 1] = {0};
  for (uint32_t i = 0; i < rows->row_count; i++) {
    size_t place = MIN(ids[i], self->most_files);
    positions[place * rows->row_count + counts[place]++] =
        rows->selection == NULL ? i : rows->selection[i];
  }
  for (uint32_t i = 0; i < self->most_files; i++, positions += rows->row_count) {
    if (counts[i] > 0) {
      park(self, &self->files[i],
           &(Batch){rows->columns, self->column_count, counts[i], positions});
    }
  }
  *batch = (Batch){rows->columns, rows->column_count, counts[self->most_files], positions};
  return true;
}

static void hand_over(ParkedFiles *self, ParkedFile *file) {
  file->memory_bytes = 0;
  Buffer description = output_describe(self->base.context, &(OutputPurpose){.kind = OUTPUT_DATA});
  file->output = output_open(&self->outputs, &description);
  buffer_release(&description);
  uint8_t *piece = arena_allocate(&self->base.scratch, MIN(file->early.size, COPY_BYTES));
  for (uint64_t offset = 0; offset < file->early.size; offset += COPY_BYTES) {
    SpillExtent extent = {offset, MIN(file->early.size - offset, COPY_BYTES)};
    spill_file_read(&file->early, extent, piece);
    output_write(file->output, (SeracBytes){piece, extent.size});
  }
  spill_file_remove(&file->early);
  ParquetFileMetrics metrics = parquet_writer_close(file->parquet);
  output_close(file->output, &(ParquetFileMetrics){.row_count = metrics.row_count});
  parquet_writer_free(file->parquet);
  file->parquet = NULL;
}

static bool parked_files_step(Operator *base, Batch *batch) {
  ParkedFiles *self = (ParkedFiles *)base;
  Parking *parking = self->parking;
  const Batch *sorted = operator_next(self->sorted);
  if (sorted != NULL) {
    *batch = *sorted;
    return true;
  }
  if (self->announced_count > 0) {
    hand_over(self, &parking->files[self->announced_count - 1]);
  }
  Batch keys = row_store_batch(&parking->keys.index.keys);
  if (self->announced_count == MIN(keys.row_count, parking->most_files)) {
    return false;
  }
  *batch = batch_slice(&base->scratch, &keys, self->announced_count++, 1);
  return true;
}

static SortKeys key_order(Context *context, Schema schema, uint32_t first) {
  uint32_t count = schema.count - first;
  Expr **columns = CONTEXT_NEW(context, Expr *, count);
  for (uint32_t i = 0; i < count; i++) {
    columns[i] = expr_column(context, schema.types[first + i], first + i);
  }
  return (SortKeys){{columns, count}, CONTEXT_NEW(context, SortOrder, count)};
}

Operator *parked_files_create(Operator *input, ParquetLayout *layout, uint32_t column_count) {
  Execution *execution = input->execution;
  Schema keys = {input->schema.types + column_count, input->schema.count - column_count};
  Parking *parking = operator_create(execution, sizeof *parking, input->schema, parking_step);
  parking->input = input;
  parking->layout = layout;
  parking->column_count = column_count;
  parking->most_files = MAX(MIN(MOST_COLUMNS / MAX(column_count, 1), MOST_FILES), 1);
  grouper_init(&parking->keys, execution, keys);

  ParkedFiles *self = operator_create(execution, sizeof *self, keys, parked_files_step);
  self->parking = parking;
  self->outputs.context = input->context;
  SortKeys order = key_order(input->context, input->schema, column_count);
  Operator *rest = sort_create(&parking->base, order, SORT_NO_LIMIT);
  self->sorted = file_write_create(rest, layout, column_count, UINT64_MAX);
  memory_add_holder(execution, (Holder){self, &parking->base, held_bytes, spill});
  return &self->base;
}
