#include "exec/column_source.h"

#include "base/buffer.h"

enum {
  SECTION_ALIGNMENT = 16,
  COLUMN_HAS_NULLS = 1,
  COLUMN_IS_CONSTANT = 2
};

typedef struct {
  Operator base;
  uint32_t input;
  Buffer chunk;
  size_t position; /* of the next section */
  Arena arena;     /* lasts as long as the chunk */
  Batch rows;
  uint32_t returned_rows;
} ColumnSource;

static const uint8_t *next_section(ColumnSource *source, size_t size) {
  size_t padded = (size + SECTION_ALIGNMENT - 1) / SECTION_ALIGNMENT * SECTION_ALIGNMENT;
  if (padded > source->chunk.size - source->position) {
    context_raise(source->base.context, SERAC_ERROR_PLAN, "the host sent malformed columns");
  }
  source->position += padded;
  return source->chunk.data + source->position - padded;
}

static const StringView *read_strings(ColumnSource *source, uint32_t count) {
  const uint32_t *sizes = (const uint32_t *)next_section(source, sizeof *sizes * count);
  size_t total = 0;
  for (uint32_t i = 0; i < count; i++) {
    total += sizes[i];
  }
  const uint8_t *next = next_section(source, total);
  StringView *strings = ARENA_NEW(&source->arena, StringView, count);
  for (uint32_t i = 0; i < count; i++) {
    strings[i] = string_view(next, sizes[i]);
    next += sizes[i];
  }
  return strings;
}

static void read_wide_decimals(ColumnSource *source, uint32_t count, Vector *vector) {
  const Int128 *wide = (const Int128 *)next_section(source, sizeof *wide * count);
  int64_t *narrow = ARENA_NEW(&source->arena, int64_t, count);
  bool fits = true;
  for (uint32_t i = 0; i < count; i++) {
    narrow[i] = (int64_t)wide[i];
    fits &= narrow[i] == wide[i];
  }
  vector->storage = fits ? STORAGE_INT64 : STORAGE_INT128;
  vector->values = fits ? (const void *)narrow : wide;
}

static Vector read_column(ColumnSource *source, Type type, uint32_t flags, uint32_t count) {
  Vector vector = vector_flat(type, NULL, NULL);
  if ((flags & COLUMN_IS_CONSTANT) != 0) {
    vector.form = VECTOR_CONSTANT;
    count = 1;
  }
  if ((flags & COLUMN_HAS_NULLS) != 0) {
    vector.nulls = next_section(source, count);
  }
  if (vector.storage == STORAGE_STRING) {
    vector.values = read_strings(source, count);
  } else if (type_is_wide_decimal(type)) {
    read_wide_decimals(source, count, &vector);
  } else {
    vector.values = next_section(source, storage_width(vector.storage) * count);
  }
  return vector;
}

static void read_columns(ColumnSource *source) {
  Schema schema = source->base.schema;
  arena_reset(&source->arena);
  source->position = 0;
  const uint8_t *header = next_section(source, sizeof(uint32_t) + schema.count);
  uint32_t count = load32(header);
  Vector *columns = ARENA_NEW(&source->arena, Vector, schema.count);
  for (uint32_t i = 0; i < schema.count; i++) {
    columns[i] = read_column(source, schema.types[i], header[sizeof(uint32_t) + i], count);
  }
  source->rows = (Batch){columns, schema.count, count, NULL};
  source->returned_rows = 0;
}

static bool column_source_step(Operator *base, Batch *batch) {
  ColumnSource *source = (ColumnSource *)base;
  if (source->returned_rows == source->rows.row_count) {
    if (!buffer_read_chunk(&source->chunk, source->input)) {
      buffer_release(&source->chunk);
      arena_release(&source->arena);
      return false;
    }
    read_columns(source);
  }
  uint32_t count = MIN(source->rows.row_count - source->returned_rows, base->execution->batch_rows);
  *batch = batch_slice(&base->scratch, &source->rows, source->returned_rows, count);
  source->returned_rows += count;
  return true;
}

Operator *column_source_create(Execution *execution, Schema schema, uint32_t input) {
  ColumnSource *source = operator_create(execution, sizeof *source, schema, column_source_step);
  source->input = input;
  source->chunk.context = execution->context;
  source->arena.context = execution->context;
  return &source->base;
}
