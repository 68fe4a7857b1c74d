#include "exec/row_source.h"

#include "base/buffer.h"

typedef struct {
  Operator base;
  uint32_t input;
  Buffer chunk;
  size_t position; /* of the next row's size in the chunk */
} RowSource;

static size_t bitmap_bytes(Schema schema) {
  return round_up(schema.count, 64) / 8;
}

static void require_whole(const RowSource *source, bool whole) {
  if (!whole) {
    context_raise(source->base.context, SERAC_ERROR_PLAN, "the host sent a malformed row");
  }
}

static uint32_t split_rows(RowSource *source, SeracBytes *rows) {
  Schema schema = source->base.schema;
  uint32_t count = 0;
  while (count < source->base.execution->batch_rows && source->position < source->chunk.size) {
    size_t remaining = source->chunk.size - source->position;
    const uint8_t *start = source->chunk.data + source->position;
    uint64_t size = load64(start);
    require_whole(source, remaining >= 8 && size <= remaining - 8 &&
                              size >= bitmap_bytes(schema) + (size_t)8 * schema.count);
    rows[count++] = (SeracBytes){start + 8, size};
    source->position += 8 + size;
  }
  return count;
}

static SeracBytes variable_part(const RowSource *source, SeracBytes row, uint64_t slot) {
  require_whole(source, (slot >> 32) + (uint32_t)slot <= row.size);
  return (SeracBytes){row.data + (slot >> 32), (uint32_t)slot};
}

static Int128 from_big_endian(SeracBytes bytes) {
  UInt128 value = bytes.size > 0 && bytes.data[0] >= 128 ? ~(UInt128)0 : 0;
  for (size_t i = 0; i < bytes.size; i++) {
    value = value << 8 | bytes.data[i];
  }
  return (Int128)value;
}

static void store_value(const RowSource *source, const Vector *column, SeracBytes row,
                        uint64_t slot, void *value) {
  if (column->storage == STORAGE_STRING) {
    SeracBytes bytes = variable_part(source, row, slot);
    *(StringView *)value = string_view(bytes.data, (uint32_t)bytes.size);
  } else if (column->storage == STORAGE_INT128) {
    *(Int128 *)value = from_big_endian(variable_part(source, row, slot));
  } else if (column->storage == STORAGE_BOOL) {
    *(uint8_t *)value = (uint8_t)slot != 0;
  } else if (column->type.kind == TYPE_BYTE) {
    *(int32_t *)value = (int32_t)(int8_t)slot;
  } else if (column->type.kind == TYPE_SHORT) {
    *(int32_t *)value = (int16_t)slot;
  } else if (storage_width(column->storage) == sizeof(uint32_t)) {
    *(uint32_t *)value = (uint32_t)slot;
  } else {
    *(uint64_t *)value = slot;
  }
}

static Vector read_column(RowSource *source, const SeracBytes *rows, uint32_t count,
                          uint32_t field) {
  Arena *arena = &source->base.scratch;
  Vector column = vector_flat(source->base.schema.types[field], NULL, NULL);
  if (type_is_wide_decimal(column.type)) {
    column.storage = STORAGE_INT128;
  }
  size_t width = storage_width(column.storage);
  size_t slot_offset = bitmap_bytes(source->base.schema) + (size_t)8 * field;
  uint8_t *values = arena_allocate(arena, width * count);
  uint8_t *nulls = arena_allocate(arena, count);
  for (uint32_t i = 0; i < count; i++) {
    nulls[i] = rows[i].data[field / 8] >> field % 8 & 1;
    uint64_t slot = nulls[i] ? 0 : load64(rows[i].data + slot_offset);
    store_value(source, &column, rows[i], slot, values + width * i);
  }
  column.values = values;
  column.nulls = memchr(nulls, 1, count) == NULL ? NULL : nulls;
  return column;
}

static bool row_source_step(Operator *base, Batch *batch) {
  RowSource *source = (RowSource *)base;
  if (source->position == source->chunk.size) {
    source->position = 0;
    if (!buffer_read_chunk(&source->chunk, source->input)) {
      buffer_release(&source->chunk);
      return false;
    }
  }
  SeracBytes *rows = ARENA_NEW(&base->scratch, SeracBytes, base->execution->batch_rows);
  uint32_t count = split_rows(source, rows);
  Vector *columns = ARENA_NEW(&base->scratch, Vector, base->schema.count);
  for (uint32_t field = 0; field < base->schema.count; field++) {
    columns[field] = read_column(source, rows, count, field);
  }
  *batch = (Batch){columns, base->schema.count, count, NULL};
  return true;
}

Operator *row_source_create(Execution *execution, Schema schema, uint32_t input) {
  RowSource *source = operator_create(execution, sizeof *source, schema, row_source_step);
  source->input = input;
  source->chunk.context = execution->context;
  return &source->base;
}
