#include "parquet/write/leaf_values.h"

#include "base/refusal.h"
#include "parquet/write/times.h"
#include "parquet/write/uuid.h"

static const uint8_t *narrow_decimals(Arena *arena, const LeafValues *values) {
  int32_t *narrow = ARENA_NEW(arena, int32_t, values->count);
  for (size_t i = 0; i < values->count; i++) {
    narrow[i] = (int32_t)((const int64_t *)values->values)[leaf_values_position(values, i)];
  }
  return (const uint8_t *)narrow;
}

static const uint8_t *fixed_decimals(const Leaf *leaf, Arena *arena, const LeafValues *values,
                                     Storage storage) {
  StringView *views = ARENA_NEW(arena, StringView, values->count);
  UInt128 *big_endian = ARENA_NEW(arena, UInt128, values->count);
  for (size_t i = 0; i < values->count; i++) {
    size_t position = leaf_values_position(values, i);
    Int128 unscaled = storage == STORAGE_INT64 ? ((const int64_t *)values->values)[position]
                                               : ((const Int128 *)values->values)[position];
    big_endian[i] = (UInt128)__builtin_bswap64((uint64_t)unscaled) << 64 |
                    __builtin_bswap64((uint64_t)(unscaled >> 64));
    views[i] = string_view((const uint8_t *)&big_endian[i + 1] - leaf->width, leaf->width);
  }
  return (const uint8_t *)views;
}

static const uint8_t *parsed_uuids(Arena *arena, const LeafValues *values) {
  StringView *views = ARENA_NEW(arena, StringView, values->count);
  uint8_t *bytes = arena_allocate(arena, (size_t)UUID_BYTES * values->count);
  for (size_t i = 0; i < values->count; i++, bytes += UUID_BYTES) {
    const StringView *text = leaf_values_string(values, i);
    uuid_parse(arena->context, (SeracBytes){string_data(text), text->size}, bytes);
    views[i] = string_view(bytes, UUID_BYTES);
  }
  return (const uint8_t *)views;
}

static void check_fixed(const Leaf *leaf, Context *context, const LeafValues *values) {
  for (size_t i = 0; i < values->count; i++) {
    uint32_t size = leaf_values_string(values, i)->size;
    if (size != leaf->width) {
      refusal_raise_argument(context, leaf->column->name,
                             "Fixed Binary size %u does not match field type length %u", size,
                             leaf->width);
    }
  }
}

static LeafValues in_place(Arena *arena, const Vector *vector, const uint32_t *rows,
                           uint32_t count) {
  LeafValues values = {.values = vector->values, .positions = rows, .count = count};
  if (vector->form == VECTOR_CONSTANT) {
    values.positions = arena_allocate_zeroed(arena, sizeof(uint32_t) * count);
    values.entry_count = 1;
  } else if (vector->form == VECTOR_DICTIONARY) {
    Vector indices = *vector;
    indices.nulls = NULL;
    values.positions = vector_take(arena, &indices, rows, count).indices;
    values.entry_count = vector->entry_count;
    values.dictionary_id = vector->dictionary_id;
  }
  return values;
}

LeafValues leaf_values_of(const Leaf *leaf, Arena *arena, const Vector *vector,
                          const uint32_t *rows, uint32_t count) {
  LeafValues values = in_place(arena, vector, rows, count);
  if (leaf->column->has_earliest) {
    times_check(leaf, arena->context, &values);
  }
  if (leaf->column->store_as == STORE_AS_INT96) {
    return (LeafValues){.values = times_as_int96(arena, &values), .count = count};
  }
  if (leaf->column->store_as == STORE_AS_MILLISECONDS) {
    return (LeafValues){.values = times_as_milliseconds(arena, &values), .count = count};
  }
  bool decimal = leaf->column->type.kind == TYPE_DECIMAL;
  if (decimal && leaf->physical == PHYSICAL_INT32) {
    return (LeafValues){.values = narrow_decimals(arena, &values), .count = count};
  }
  if (leaf->physical != PHYSICAL_FIXED) {
    return values;
  }
  if (leaf->column->store_as == STORE_AS_FIXED) {
    check_fixed(leaf, arena->context, &values);
    return values;
  }
  return (LeafValues){.values = decimal ? fixed_decimals(leaf, arena, &values, vector->storage)
                                        : parsed_uuids(arena, &values),
                      .count = count};
}

LeafValues leaf_values_take(const Leaf *leaf, LeafValues *values, uint32_t count) {
  LeafValues front = *values;
  front.count = count;
  values->count -= count;
  if (values->positions != NULL) {
    values->positions += count;
  } else {
    values->values += (size_t)leaf->value_bytes * count;
  }
  return front;
}

size_t leaf_values_size(const Leaf *leaf, LeafValues values) {
  if (leaf->width > 0) {
    return (size_t)leaf->width * values.count;
  }
  size_t size = sizeof(uint32_t) * values.count;
  for (size_t i = 0; i < values.count; i++) {
    size += leaf_values_string(&values, i)->size;
  }
  return size;
}

/* Short strings are copied with the padding after them, which takes no branch on their size. */
ALWAYS_INLINE void write_strings(const LeafValues *values, size_t size_bytes, uint8_t *next) {
  for (size_t i = 0; i < values->count; i++) {
    const StringView *string = leaf_values_string(values, i);
    uint32_t size = string->size;
    const uint8_t *data = string_data(string);
    memcpy(next, &size, size_bytes);
    next += size_bytes;
    if (LIKELY(size <= MEMORY_PADDING)) {
      memcpy(next, data, MEMORY_PADDING);
    } else {
      memcpy(next, data, size);
    }
    next += size;
  }
}

void leaf_values_write(const Leaf *leaf, LeafValues values, uint8_t *destination) {
  if (leaf->physical == PHYSICAL_BYTES) {
    write_strings(&values, sizeof(uint32_t), destination);
  } else if (physical_is_bytes(leaf->physical)) {
    write_strings(&values, 0, destination);
  } else if (values.positions != NULL) {
    values_gather(leaf->width, values.values, values.positions, values.count, destination);
  } else if (values.count > 0) {
    memcpy(destination, values.values, (size_t)leaf->width * values.count);
  }
}

PlainValues leaf_values_plain(const Leaf *leaf, Arena *arena, LeafValues values) {
  size_t size = leaf_values_size(leaf, values);
  uint8_t *bytes = ARENA_NEW(arena, uint8_t, size);
  leaf_values_write(leaf, values, bytes);
  return (PlainValues){{bytes, size}, values.count};
}
