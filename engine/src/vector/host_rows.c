#include "vector/host_rows.h"

#include "vector/packed.h"
#include "vector/packed_layout.h"

static void require_whole(const Arena *arena, bool whole) {
  if (!whole) {
    context_raise(arena->context, SERAC_ERROR_PLAN, "the host sent a malformed row");
  }
}

static Type row_type(const Arena *arena, Schema schema) {
  if (schema.count > UINT16_MAX) {
    context_raise(arena->context, SERAC_ERROR_PLAN, "a row cannot have over %d fields", UINT16_MAX);
  }
  return (Type){
      .kind = TYPE_STRUCT, .child_count = (uint16_t)schema.count, .children = schema.types};
}

static void check_long_values(const Arena *arena, const StringView *rows, uint32_t count,
                              Layout layout, uint32_t field) {
  bool whole = true;
  for (uint32_t i = 0; i < count; i++) {
    const uint8_t *row = string_data(&rows[i]);
    uint64_t slot =
        layout_is_null(layout, row, field) ? 0 : load64(row + layout_slot(layout, field));
    whole &= long_slot_end(slot) <= rows[i].size;
  }
  require_whole(arena, whole);
}

Batch host_rows_read(Arena *arena, Schema schema, SeracBytes *rows, uint32_t most) {
  Layout layout = struct_layout(schema.count);
  StringView *views = ARENA_NEW(arena, StringView, most);
  uint32_t count = 0;
  while (count < most && rows->size > 0) {
    uint64_t size = load64(rows->data);
    require_whole(arena, rows->size >= WORD_BYTES && size <= rows->size - WORD_BYTES &&
                             size >= layout.long_values);
    views[count++] = string_view(rows->data + WORD_BYTES, (uint32_t)size);
    *rows = (SeracBytes){rows->data + WORD_BYTES + size, rows->size - WORD_BYTES - size};
  }
  Vector structs = vector_flat(row_type(arena, schema), views, NULL);
  Vector *columns = ARENA_NEW(arena, Vector, schema.count);
  for (uint32_t field = 0; field < schema.count; field++) {
    if (is_long_value(schema.types[field])) {
      check_long_values(arena, views, count, layout, field);
    }
    columns[field] = unpack_field(arena, &structs, count, field);
  }
  return (Batch){columns, schema.count, count, NULL};
}

SeracBytes host_rows_write(Arena *arena, const Vector *columns, uint32_t column_count,
                           uint32_t count) {
  Type *types = ARENA_NEW(arena, Type, column_count);
  for (uint32_t i = 0; i < column_count; i++) {
    types[i] = columns[i].type;
  }
  Type type = row_type(arena, (Schema){types, column_count});
  const StringView *rows = pack_structs(arena, type, columns, NULL, count).values;
  size_t total = 0;
  for (uint32_t i = 0; i < count; i++) {
    total += WORD_BYTES + rows[i].size;
  }
  if (total > INT32_MAX) {
    context_raise(arena->context, SERAC_ERROR_MEMORY, "a batch of rows cannot hold over %d bytes",
                  INT32_MAX);
  }
  uint8_t *bytes = arena_allocate(arena, total);
  uint8_t *next = bytes;
  for (uint32_t i = 0; i < count; i++) {
    uint64_t size = rows[i].size;
    memcpy(next, &size, sizeof size);
    memcpy(next + sizeof size, string_data(&rows[i]), size);
    next += sizeof size + size;
  }
  return (SeracBytes){bytes, total};
}
