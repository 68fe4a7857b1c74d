#include "arrow_chunks.h"

#include "varied_rows.h"
#include "vector/arrow.h"
#include "vector/nested.h"

Schema arrow_nested_schema(void) {
  static const Type leaves[] = {{TYPE_STRING},        {TYPE_BOOLEAN}, {TYPE_DECIMAL, 30, 2},
                                {TYPE_DECIMAL, 9, 2}, {TYPE_SHORT},   {TYPE_NULL}};
  static const Type inner[] = {{TYPE_STRING},
                               {TYPE_ARRAY, .child_count = 1, .children = &leaves[1]},
                               {TYPE_STRUCT, .child_count = COUNT_OF(leaves), .children = leaves}};
  static const Type types[] = {{TYPE_MAP, .child_count = 2, .children = inner},
                               {TYPE_ARRAY, .child_count = 1, .children = &inner[2]},
                               {TYPE_STRUCT, .child_count = COUNT_OF(inner), .children = inner}};
  return (Schema){types, COUNT_OF(types)};
}

static Vector within_precision(Arena *arena, Vector decimals, uint32_t count) {
  Int128 bound = power_of_ten(decimals.type.precision);
  void *values = arena_allocate(arena, sizeof(Int128) * count);
  for (uint32_t i = 0; i < count; i++) {
    if (decimals.storage == STORAGE_INT128) {
      ((Int128 *)values)[i] = ((const Int128 *)decimals.values)[i] % bound;
    } else {
      ((int64_t *)values)[i] = (int64_t)(((const int64_t *)decimals.values)[i] % bound);
    }
  }
  decimals.values = values;
  return decimals;
}

static Vector draw_column(Fixture *fixture, Type type, uint32_t count) {
  Arena *arena = &fixture->arena;
  if (!type_is_packed(type)) {
    Vector values = varied_rows(fixture, (Schema){&type, 1}, count).columns[0];
    return type.kind == TYPE_DECIMAL ? within_precision(arena, values, count) : values;
  }
  uint8_t *nulls = ARENA_NEW(arena, uint8_t, count);
  Span *spans = ARENA_NEW(arena, Span, count);
  uint32_t total = 0;
  for (uint32_t i = 0; i < count; total += spans[i++].length) {
    nulls[i] = varied_below(fixture, 5) == 0;
    spans[i] = (Span){total, type.kind == TYPE_STRUCT ? 1 : varied_below(fixture, 4)};
  }
  Batch parts = arrow_draw_rows(fixture, (Schema){type.children, type.child_count}, total + 1);
  return nested_of_spans(arena, type, spans, parts.columns, nulls);
}

Batch arrow_draw_rows(Fixture *fixture, Schema schema, uint32_t count) {
  Vector *columns = ARENA_NEW(&fixture->arena, Vector, schema.count);
  for (uint32_t i = 0; i < schema.count; i++) {
    columns[i] = draw_column(fixture, schema.types[i], count);
  }
  return (Batch){columns, schema.count, count};
}

static void write_number(Buffer *output, uint64_t number) {
  buffer_append(output, &number, sizeof number);
}

static void write_buffer(Buffer *output, const void *bytes, size_t from, size_t size) {
  write_number(output, size);
  if (size > 0) {
    buffer_append(output, (const uint8_t *)bytes + from, size);
    buffer_append(output, &(uint64_t){0}, round_up(size, 8) - size);
  }
}

static void write_bitmap(Buffer *output, const void *bits, size_t first, size_t count) {
  write_number(output, first % 8);
  write_buffer(output, bits, first / 8, bits == NULL ? 0 : (first % 8 + count + 7) / 8);
}

static void write_array(Buffer *output, const struct ArrowArray *array, Type type, size_t first,
                        size_t count) {
  if (type.kind == TYPE_NULL) {
    return;
  }
  write_bitmap(output, array->buffers[0], first, count);
  const void *values = array->buffers[1];
  if (type.kind == TYPE_BOOLEAN) {
    write_bitmap(output, values, first, count);
  } else if (type.kind == TYPE_STRING || type.kind == TYPE_BINARY) {
    const uint64_t *offsets = (const uint64_t *)values + first;
    write_buffer(output, offsets, 0, sizeof *offsets * (count + 1));
    write_buffer(output, array->buffers[2], offsets[0], offsets[count] - offsets[0]);
  } else if (type.kind == TYPE_ARRAY || type.kind == TYPE_MAP) {
    const uint32_t *offsets = (const uint32_t *)values + first;
    write_buffer(output, offsets, 0, sizeof *offsets * (count + 1));
    first = offsets[0];
    count = offsets[count] - first;
    array = type.kind == TYPE_MAP ? array->children[0] : array;
  } else if (type.kind != TYPE_STRUCT) {
    size_t width = type.kind == TYPE_BYTE      ? 1
                   : type.kind == TYPE_SHORT   ? 2
                   : type.kind == TYPE_DECIMAL ? sizeof(Int128)
                                               : storage_width(type_storage(type));
    write_buffer(output, values, width * first, width * count);
  }
  for (uint32_t i = 0; i < type.child_count; i++) {
    write_array(output, array->children[i], type.children[i], first, count);
  }
}

void arrow_write(Fixture *fixture, Buffer *output, Batch rows, uint32_t first, uint32_t count) {
  const struct ArrowArray *array = arrow_export(&fixture->arena, &rows);
  write_number(output, count);
  for (uint32_t i = 0; i < rows.column_count; i++) {
    write_array(output, array->children[i], rows.columns[i].type, first, count);
  }
}
