#include "exec/shuffle/block.h"

#include <xxhash.h>

#include "exec/shuffle/block_integers.h"
#include "exec/shuffle/block_strings.h"
#include "vector/flag_bits.h"

/* The byte that starts a column. */
enum {
  COLUMN_ALL_NULL = 1, /* nothing follows */
  COLUMN_SOME_NULL = 2,
  COLUMN_CONSTANT = 4,
  COLUMN_DICTIONARY = 8,
  COLUMN_WIDE = 16 /* decimals that need 128 bits */
};

/* Appends the null bits, if some rows are null and some not. Narrows `rows` to those that are not,
 * and returns their flags. */
static uint32_t write_nulls(BlockOutput *output, const Vector *vector, Batch *rows) {
  uint32_t count = rows->row_count;
  const uint8_t *nulls = vector->nulls;
  if (nulls == NULL || vector->form == VECTOR_CONSTANT) {
    return vector_is_null(vector, 0) ? COLUMN_ALL_NULL : 0;
  }
  if (rows->selection != NULL) {
    uint8_t *live = ARENA_NEW(&output->scratch, uint8_t, count);
    values_gather(1, nulls, rows->selection, count, live);
    nulls = live;
  }
  size_t size = flag_bits_size(count);
  uint32_t null_count = flag_bits_pack(nulls, count, buffer_extend(&output->bytes, size));
  if (null_count == 0 || null_count == count) {
    output->bytes.size -= size;
    return null_count == 0 ? 0 : COLUMN_ALL_NULL;
  }
  uint32_t *present = ARENA_NEW(&output->scratch, uint32_t, count);
  uint32_t *next = present;
  for (uint32_t i = 0; i < count; i++) {
    *next = rows->selection == NULL ? i : rows->selection[i];
    next += 1 - nulls[i];
  }
  rows->selection = present;
  rows->row_count = count - null_count;
  return COLUMN_SOME_NULL;
}

static uint32_t write_wide_decimals(BlockOutput *output, const Int128 *values, uint32_t count) {
  int64_t *low = ARENA_NEW(&output->scratch, int64_t, count);
  int64_t *high = ARENA_NEW(&output->scratch, int64_t, count);
  bool wide = false;
  for (uint32_t i = 0; i < count; i++) {
    low[i] = (int64_t)values[i];
    high[i] = (int64_t)(values[i] >> 64);
    wide |= low[i] != values[i];
  }
  block_write_integers(output, low, sizeof *low, count);
  if (wide) {
    block_write_integers(output, high, sizeof *high, count);
  }
  return wide ? COLUMN_WIDE : 0;
}

/* Appends a flat vector's values, and returns the flags that say how. */
static uint32_t write_values(BlockOutput *output, const Vector *flat, uint32_t count) {
  size_t width = storage_width(flat->storage);
  switch (flat->storage) {
  case STORAGE_INT128:
    return write_wide_decimals(output, flat->values, count);
  case STORAGE_FLOAT:
  case STORAGE_DOUBLE:
    block_write_payload(output, flat->values, width * count);
    return 0;
  case STORAGE_STRING:
    if (block_write_dictionary(output, flat->values, count)) {
      return COLUMN_DICTIONARY;
    }
    block_write_strings(output, flat->values, count);
    return 0;
  default:
    block_write_integers(output, flat->values, width, count);
    return 0;
  }
}

static void write_column(BlockOutput *output, Vector vector, Batch rows) {
  size_t start = output->bytes.size;
  block_write_byte(output, 0);
  uint32_t flags = write_nulls(output, &vector, &rows);
  if (flags != COLUMN_ALL_NULL) {
    uint32_t count = vector.form == VECTOR_CONSTANT ? 1 : rows.row_count;
    vector.nulls = NULL;
    vector = vector_take(&output->scratch, &vector, rows.selection, count);
    vector = vector_flatten(&output->scratch, &vector, count);
    size_t width = storage_width(vector.storage);
    if (memcmp(vector.values, (const uint8_t *)vector.values + width, width * (count - 1)) == 0) {
      flags |= COLUMN_CONSTANT;
      count = 1;
    }
    flags |= write_values(output, &vector, count);
  }
  output->bytes.data[start] = (uint8_t)flags;
}

static uint32_t checksum_of(const uint8_t *block, size_t size) {
  return (uint32_t)XXH3_64bits(block, size - BLOCK_CHECKSUM_BYTES);
}

SeracBytes block_encode(BlockOutput *output, const Batch *batch) {
  assert(batch->row_count >= 1 && batch->row_count <= BLOCK_MAX_ROWS);
  Buffer *bytes = &output->bytes;
  bytes->size = 0;
  buffer_extend(bytes, BLOCK_HEADER_BYTES);
  for (uint32_t i = 0; i < batch->column_count; i++) {
    arena_reset(&output->scratch);
    write_column(output, batch->columns[i], *batch);
  }
  uint8_t *trailer = buffer_extend(bytes, BLOCK_CHECKSUM_BYTES);
  if (bytes->size > INT32_MAX) {
    context_raise(bytes->context, SERAC_ERROR_MEMORY,
                  "a row of %zu bytes is too large to shuffle or broadcast", bytes->size);
  }
  BlockHeader header = {(uint32_t)bytes->size, batch->row_count};
  memcpy(bytes->data, &header, sizeof header);
  uint32_t checksum = checksum_of(bytes->data, bytes->size);
  memcpy(trailer, &checksum, sizeof checksum);
  return (SeracBytes){bytes->data, bytes->size};
}

static const Int128 *read_wide_decimals(BlockInput *input, uint32_t count) {
  const uint64_t *low = block_read_integers(input, sizeof *low, count);
  const uint64_t *high = block_read_integers(input, sizeof *high, count);
  Int128 *values = ARENA_NEW(input->arena, Int128, count);
  for (uint32_t i = 0; i < count; i++) {
    values[i] = (Int128)((UInt128)high[i] << 64 | low[i]);
  }
  return values;
}

static const void *read_values(BlockInput *input, Storage storage, uint32_t count) {
  size_t width = storage_width(storage);
  switch (storage) {
  case STORAGE_BOOL: {
    uint8_t *values = block_read_integers(input, width, count);
    for (uint32_t i = 0; i < count; i++) {
      values[i] &= 1;
    }
    return values;
  }
  case STORAGE_INT128:
    return read_wide_decimals(input, count);
  case STORAGE_FLOAT:
  case STORAGE_DOUBLE: {
    const uint8_t *bytes = block_read_payload(input, width * count);
    return memcpy(ARENA_NEW(input->arena, uint8_t, width * count), bytes, width * count);
  }
  case STORAGE_STRING:
    return block_read_strings(input, count);
  default:
    return block_read_integers(input, width, count);
  }
}

/* Reads `count` values that are not null. */
static Vector read_present(BlockInput *input, Type type, uint32_t flags, uint32_t count) {
  Vector vector = vector_flat(type, NULL, NULL);
  if (flags == COLUMN_DICTIONARY && vector.storage == STORAGE_STRING) {
    block_read_dictionary(input, count, &vector);
    return vector;
  }
  uint32_t allowed = COLUMN_CONSTANT | (type_is_wide_decimal(type) ? COLUMN_WIDE : 0);
  block_require(input, (flags & ~allowed) == 0, "a column's encoding does not suit its type");
  if ((flags & COLUMN_WIDE) != 0) {
    vector.storage = STORAGE_INT128;
  }
  if ((flags & COLUMN_CONSTANT) != 0) {
    vector.form = VECTOR_CONSTANT;
    count = 1;
  }
  vector.values = read_values(input, vector.storage, count);
  return vector;
}

static Vector read_with_nulls(BlockInput *input, Type type, uint32_t flags, uint32_t count) {
  const uint8_t *bits = block_read(input, flag_bits_size(count));
  uint8_t *nulls = ARENA_NEW(input->arena, uint8_t, count);
  uint32_t present_count = count - flag_bits_unpack(bits, count, nulls);
  block_require(input, present_count > 0, "a column with values has only nulls");
  Vector present = read_present(input, type, flags, present_count);
  /* A null borrows a neighbour's value, which is safe to read. */
  uint32_t *sources = ARENA_NEW(input->arena, uint32_t, count);
  for (uint32_t i = 0, next = 0; i < count; i++) {
    sources[i] = MIN(next, present_count - 1);
    next += 1 - nulls[i];
  }
  Vector vector = vector_take(input->arena, &present, sources, count);
  if (vector.form == VECTOR_CONSTANT) {
    vector = vector_flatten(input->arena, &vector, count);
  }
  if (vector.form == VECTOR_FLAT && vector.storage == STORAGE_STRING) {
    /* Kernels would work on a long neighbour once for each null. The views are a fresh copy. */
    strings_empty_nulls((StringView *)vector.values, nulls, count);
  }
  vector.nulls = nulls;
  return vector;
}

static Vector read_column(BlockInput *input, Type type, uint32_t count) {
  uint32_t flags = *block_read(input, 1);
  if (flags == COLUMN_ALL_NULL) {
    return vector_constant(input->arena, type, (SeracBytes){0});
  }
  if ((flags & COLUMN_SOME_NULL) != 0) {
    return read_with_nulls(input, type, flags - COLUMN_SOME_NULL, count);
  }
  return read_present(input, type, flags, count);
}

BlockHeader block_header(Arena *arena, SeracBytes bytes) {
  const BlockInput input = {arena, bytes.data, bytes.size};
  BlockHeader header;
  block_require(&input, bytes.size >= sizeof header, "it is cut short");
  memcpy(&header, bytes.data, sizeof header);
  block_require(&input, header.size <= bytes.size, "it is cut short");
  block_require(&input,
                header.size >= BLOCK_HEADER_BYTES + BLOCK_CHECKSUM_BYTES && header.row_count >= 1 &&
                    header.row_count <= BLOCK_MAX_ROWS,
                "its header is impossible");
  return header;
}

Batch block_decode(Arena *arena, Schema schema, SeracBytes bytes) {
  BlockHeader header = block_header(arena, bytes);
  BlockInput input = {arena, bytes.data + BLOCK_HEADER_BYTES,
                      header.size - BLOCK_HEADER_BYTES - BLOCK_CHECKSUM_BYTES};
  block_require(&input,
                load32(input.next + input.remaining) == checksum_of(bytes.data, header.size),
                "its checksum does not match");
  Vector *columns = ARENA_NEW(arena, Vector, schema.count);
  for (uint32_t i = 0; i < schema.count; i++) {
    columns[i] = read_column(&input, schema.types[i], header.row_count);
  }
  block_require(&input, input.remaining == 0, "bytes are left after its last column");
  return (Batch){columns, schema.count, header.row_count, NULL};
}
