#include "vector/arrow_import.h"

#include "vector/flag_bits.h"
#include "vector/nested.h"

/* The unread part of a batch. */
typedef struct {
  Arena *arena;
  SeracBytes rest;
} Input;

/* Offsets that start at zero and never fall. */
typedef struct {
  const uint32_t *values;
  uint32_t last;
} Offsets;

static void require(const Input *input, bool condition, const char *fault) {
  if (UNLIKELY(!condition)) {
    context_raise(input->arena->context, SERAC_ERROR_FILE, "an Arrow batch is malformed: %s",
                  fault);
  }
}

static const uint8_t *read_bytes(Input *input, uint64_t size) {
  SeracBytes rest = input->rest;
  require(input, size <= rest.size && round_up(size, 8) <= rest.size, "it ends too soon");
  input->rest = (SeracBytes){rest.data + round_up(size, 8), rest.size - round_up(size, 8)};
  return rest.data;
}

static uint64_t read_number(Input *input) {
  return load64(read_bytes(input, sizeof(uint64_t)));
}

static SeracBytes read_buffer(Input *input) {
  uint64_t size = read_number(input);
  return (SeracBytes){read_bytes(input, size), size};
}

static const void *read_values(Input *input, uint32_t count, size_t width) {
  SeracBytes values = read_buffer(input);
  require(input, values.size == width * count, "a column has too few or too many values");
  return values.data;
}

/* A byte for each bit; NULL if the bitmap is empty. */
static uint8_t *read_bitmap(Input *input, uint32_t count) {
  uint64_t first = read_number(input);
  SeracBytes bits = read_buffer(input);
  if (bits.size == 0) {
    return NULL;
  }
  require(input, first < 8 && bits.size >= flag_bits_size(count + (uint32_t)first),
          "a bitmap is too short");
  uint8_t *flags = ARENA_NEW(input->arena, uint8_t, round_up(count + first, 8));
  flag_bits_unpack(bits.data, count + (uint32_t)first, flags);
  return flags + first;
}

/* The rows that are null themselves or in `outer`, which may be NULL. */
static const uint8_t *read_nulls(Input *input, uint32_t count, const uint8_t *outer) {
  uint8_t *flags = read_bitmap(input, count);
  if (flags == NULL || memchr(flags, 0, count) == NULL) {
    return outer;
  }
  for (size_t i = 0; i < count; i++) {
    flags[i] = (uint8_t)((flags[i] ^ 1) | (outer == NULL ? 0 : outer[i]));
  }
  return flags;
}

ALWAYS_INLINE bool rebase(const uint8_t *stored, size_t width, uint32_t count, uint32_t *offsets) {
  uint64_t first = width == 4 ? load32(stored) : load64(stored);
  uint64_t previous = first;
  bool ascend = true;
  for (size_t i = 0; i <= count; i++) {
    uint64_t offset = width == 4 ? load32(stored + i * 4) : load64(stored + i * 8);
    ascend &= offset >= previous;
    previous = offset;
    offsets[i] = (uint32_t)(offset - first);
  }
  return ascend && previous - first <= INT32_MAX;
}

static Offsets read_offsets(Input *input, uint32_t count) {
  SeracBytes stored = read_buffer(input);
  size_t entries = (size_t)count + 1;
  require(input, count == 0 || stored.size == 4 * entries || stored.size == 8 * entries,
          "a column has too few or too many offsets");
  uint32_t *offsets = ARENA_NEW(input->arena, uint32_t, entries);
  offsets[0] = 0;
  if (count > 0) {
    bool ascend = stored.size == 4 * entries ? rebase(stored.data, 4, count, offsets)
                                             : rebase(stored.data, 8, count, offsets);
    require(input, ascend, "a column's offsets fall");
  }
  return (Offsets){offsets, offsets[count]};
}

static const StringView *read_strings(Input *input, uint32_t count, const uint8_t *nulls) {
  Offsets offsets = read_offsets(input, count);
  const uint8_t *bytes = read_values(input, offsets.last, 1);
  StringView *strings = ARENA_NEW(input->arena, StringView, count);
  for (size_t i = 0; i < count; i++) {
    strings[i] = string_view(bytes + offsets.values[i], offsets.values[i + 1] - offsets.values[i]);
  }
  if (nulls != NULL) {
    strings_empty_nulls(strings, nulls, count);
  }
  return strings;
}

ALWAYS_INLINE const int32_t *read_small_integers(Input *input, uint32_t count, size_t width) {
  const void *stored = read_values(input, count, width);
  int32_t *values = ARENA_NEW(input->arena, int32_t, count);
  for (size_t i = 0; i < count; i++) {
    values[i] = width == 1 ? ((const int8_t *)stored)[i] : ((const int16_t *)stored)[i];
  }
  return values;
}

static void read_decimals(Input *input, uint32_t count, Vector *vector) {
  const Int128 *stored = read_values(input, count, sizeof(Int128));
  int64_t *narrow = ARENA_NEW(input->arena, int64_t, count);
  Int128 bound = power_of_ten(vector->type.precision);
  bool fit = true;
  bool are_narrow = true;
  for (uint32_t i = 0; i < count; i++) {
    Int128 value = vector_is_null(vector, i) ? 0 : stored[i];
    narrow[i] = (int64_t)value;
    fit &= value < bound && value > -bound;
    are_narrow &= value == narrow[i];
  }
  require(input, fit, "a decimal has more digits than its type");
  vector->storage = are_narrow ? STORAGE_INT64 : STORAGE_INT128;
  vector->values = are_narrow ? (const void *)narrow : stored;
}

static const uint8_t *read_booleans(Input *input, uint32_t count) {
  const uint8_t *values = read_bitmap(input, count);
  require(input, values != NULL || count == 0, "a bitmap is too short");
  return values != NULL ? values : ARENA_NEW(input->arena, uint8_t, 1);
}

static Vector read_array(Input *input, Type type, uint32_t count, const uint8_t *outer_nulls);

static const Vector *read_arrays(Input *input, Schema schema, uint32_t count,
                                 const uint8_t *outer_nulls) {
  Vector *vectors = ARENA_NEW(input->arena, Vector, schema.count);
  for (uint32_t i = 0; i < schema.count; i++) {
    vectors[i] = read_array(input, schema.types[i], count, outer_nulls);
  }
  return vectors;
}

static Vector read_nested(Input *input, Type type, uint32_t count, const uint8_t *nulls) {
  Schema parts = {type.children, type.child_count};
  if (type.kind == TYPE_STRUCT) {
    return structs_of(input->arena, type, read_arrays(input, parts, count, nulls), nulls, count);
  }
  Offsets offsets = read_offsets(input, count);
  const Vector *children = read_arrays(input, parts, offsets.last, NULL);
  Elements first = {offsets.values, children[0]};
  return type.kind == TYPE_MAP ? maps_of(input->arena, type, first, &children[1], nulls, count)
                               : arrays_of(input->arena, type, first, nulls, count);
}

static Vector read_array(Input *input, Type type, uint32_t count, const uint8_t *outer_nulls) {
  if (type.kind == TYPE_NULL) {
    return vector_constant(input->arena, type, (SeracBytes){0});
  }
  require(input, type.kind != TYPE_VARIANT, "it holds a variant");
  Vector vector = vector_flat(type, NULL, read_nulls(input, count, outer_nulls));
  switch (type.kind) {
  case TYPE_STRUCT:
  case TYPE_ARRAY:
  case TYPE_MAP:
    return read_nested(input, type, count, vector.nulls);
  case TYPE_BOOLEAN:
    vector.values = read_booleans(input, count);
    break;
  case TYPE_BYTE:
    vector.values = read_small_integers(input, count, sizeof(int8_t));
    break;
  case TYPE_SHORT:
    vector.values = read_small_integers(input, count, sizeof(int16_t));
    break;
  case TYPE_DECIMAL:
    read_decimals(input, count, &vector);
    break;
  case TYPE_STRING:
  case TYPE_BINARY:
    vector.values = read_strings(input, count, vector.nulls);
    break;
  default:
    vector.values = read_values(input, count, storage_width(vector.storage));
  }
  return vector;
}

Batch arrow_import(Arena *arena, Schema schema, SeracBytes bytes) {
  Input input = {arena, bytes};
  uint64_t count = read_number(&input);
  require(&input, count <= INT32_MAX, "it has too many rows");
  const Vector *columns = read_arrays(&input, schema, (uint32_t)count, NULL);
  require(&input, input.rest.size == 0, "bytes follow its last column");
  return (Batch){columns, schema.count, (uint32_t)count};
}
