#include "exec/cache/cache_encode.h"

#include <math.h>

#include "exec/shuffle/block.h"
#include "vector/batch_bytes.h"
#include "vector/store.h"

enum {
  /* A piece ends once it has this many bytes, and grows by as many at most: so it is one batch. */
  PIECE_BYTES = BATCH_MAX_BYTES / 2
};

/* What is returned of each column. */
enum {
  PART_BLOCK,
  PART_LOWEST,
  PART_HIGHEST,
  PART_NULL_COUNT,
  PART_LONG_BYTES,
  PART_COUNT
};

typedef struct {
  Operator base;
  Operator *input;
  uint32_t most_rows;
  Batch latest;        /* of the input */
  uint32_t taken_rows; /* of `latest` */
  RowStore piece;
  BlockOutput output;
} CacheEncode;

/* The rows that hold a column's bounds. */
typedef struct {
  uint32_t lowest;
  uint32_t highest;
} Ends;

static const Type INT_TYPE = {.kind = TYPE_INT};
static const Type LONG_TYPE = {.kind = TYPE_LONG};
static const Type BINARY_TYPE = {.kind = TYPE_BINARY};

static bool has_bounds(Type type) {
  return type.kind != TYPE_NULL && type.kind != TYPE_BINARY && !type_is_packed(type);
}

ALWAYS_INLINE bool real_is_less(double left, double right) {
  return left < right || (isnan(right) && !isnan(left));
}

ALWAYS_INLINE bool is_less(Storage storage, const void *values, uint32_t left, uint32_t right) {
  switch (storage) {
  case STORAGE_BOOL:
    return ((const uint8_t *)values)[left] < ((const uint8_t *)values)[right];
  case STORAGE_INT32:
    return ((const int32_t *)values)[left] < ((const int32_t *)values)[right];
  case STORAGE_INT64:
    return ((const int64_t *)values)[left] < ((const int64_t *)values)[right];
  case STORAGE_INT128:
    return ((const Int128 *)values)[left] < ((const Int128 *)values)[right];
  case STORAGE_FLOAT:
    return real_is_less(((const float *)values)[left], ((const float *)values)[right]);
  case STORAGE_DOUBLE:
    return real_is_less(((const double *)values)[left], ((const double *)values)[right]);
  default:
    return string_compare((const StringView *)values + left, (const StringView *)values + right) <
           0;
  }
}

ALWAYS_INLINE Ends ends_in_storage(Storage storage, const Vector *flat, uint32_t count) {
  uint32_t first = 0;
  while (vector_is_null(flat, first)) {
    first++;
  }
  Ends ends = {first, first};
  for (uint32_t row = first + 1; row < count; row++) {
    if (flat->nulls != NULL && flat->nulls[row]) {
      continue;
    }
    if (is_less(storage, flat->values, ends.highest, row)) {
      ends.highest = row;
    } else if (is_less(storage, flat->values, row, ends.lowest)) {
      ends.lowest = row;
    }
  }
  return ends;
}

/* Some row is not null. */
static Ends find_ends(const Vector *flat, uint32_t count) {
  switch (flat->storage) {
  case STORAGE_INT32:
    return ends_in_storage(STORAGE_INT32, flat, count);
  case STORAGE_INT64:
    return ends_in_storage(STORAGE_INT64, flat, count);
  case STORAGE_DOUBLE:
    return ends_in_storage(STORAGE_DOUBLE, flat, count);
  case STORAGE_STRING:
    return ends_in_storage(STORAGE_STRING, flat, count);
  default:
    return ends_in_storage(flat->storage, flat, count);
  }
}

static uint32_t count_nulls(const Vector *flat, uint32_t count) {
  uint32_t null_count = 0;
  for (uint32_t row = 0; flat->nulls != NULL && row < count; row++) {
    null_count += flat->nulls[row];
  }
  return null_count;
}

static uint64_t count_long_bytes(const Vector *flat, uint32_t count) {
  uint64_t bytes = 0;
  for (uint32_t row = 0; flat->storage == STORAGE_STRING && row < count; row++) {
    bytes += vector_is_null(flat, row) ? 0 : ((const StringView *)flat->values)[row].size;
  }
  return bytes;
}

static Vector number_of(Arena *arena, Type type, uint64_t number) {
  SeracBytes low_bytes = {(const uint8_t *)&number, storage_width(type_storage(type))};
  return vector_constant(arena, type, low_bytes);
}

static void encode_column(CacheEncode *self, const Vector *flat, uint32_t count, Vector *parts) {
  Arena *arena = &self->base.scratch;
  SeracBytes block = block_encode(&self->output, &(Batch){flat, 1, count, NULL});
  uint32_t null_count = count_nulls(flat, count);
  parts[PART_BLOCK] = vector_constant(arena, BINARY_TYPE, block);
  if (has_bounds(flat->type) && null_count < count) {
    Ends ends = find_ends(flat, count);
    parts[PART_LOWEST] = vector_repeat(arena, flat, ends.lowest);
    parts[PART_HIGHEST] = vector_repeat(arena, flat, ends.highest);
  } else {
    parts[PART_LOWEST] = parts[PART_HIGHEST] = vector_constant(arena, flat->type, (SeracBytes){0});
  }
  parts[PART_NULL_COUNT] = number_of(arena, INT_TYPE, null_count);
  parts[PART_LONG_BYTES] = number_of(arena, LONG_TYPE, count_long_bytes(flat, count));
}

static void fill_piece(CacheEncode *self) {
  RowStore *piece = &self->piece;
  row_store_clear(piece);
  while (piece->row_count < self->most_rows && row_store_bytes(piece) < PIECE_BYTES) {
    if (self->taken_rows == self->latest.row_count) {
      const Batch *next = operator_next(self->input);
      if (next == NULL) {
        return;
      }
      self->latest = *next;
      self->taken_rows = 0;
    }
    uint32_t count = batch_rows_within(&self->latest, self->taken_rows,
                                       self->most_rows - piece->row_count, PIECE_BYTES);
    Batch rows = batch_slice(&self->base.scratch, &self->latest, self->taken_rows, count);
    row_store_append(piece, &rows);
    self->taken_rows += count;
  }
}

static bool cache_encode_step(Operator *base, Batch *batch) {
  CacheEncode *self = (CacheEncode *)base;
  fill_piece(self);
  Batch rows = row_store_batch(&self->piece);
  if (rows.row_count == 0) {
    row_store_release(&self->piece);
    buffer_release(&self->output.bytes);
    arena_release(&self->output.scratch);
    return false;
  }
  Vector *columns = ARENA_NEW(&base->scratch, Vector, base->schema.count);
  columns[0] = number_of(&base->scratch, INT_TYPE, rows.row_count);
  for (size_t i = 0; i < rows.column_count; i++) {
    encode_column(self, &rows.columns[i], rows.row_count, columns + 1 + PART_COUNT * i);
  }
  *batch = (Batch){columns, base->schema.count, 1, NULL};
  return true;
}

static Schema piece_schema(Context *context, Schema input) {
  uint32_t count = 1 + PART_COUNT * input.count;
  Type *types = CONTEXT_NEW(context, Type, count);
  types[0] = INT_TYPE;
  for (size_t i = 0; i < input.count; i++) {
    Type *parts = types + 1 + PART_COUNT * i;
    parts[PART_BLOCK] = BINARY_TYPE;
    parts[PART_LOWEST] = parts[PART_HIGHEST] = input.types[i];
    parts[PART_NULL_COUNT] = INT_TYPE;
    parts[PART_LONG_BYTES] = LONG_TYPE;
  }
  return (Schema){types, count};
}

Operator *cache_encode_create(Operator *input, uint32_t most_rows, bool compress) {
  Context *context = input->context;
  CacheEncode *self = operator_create(input->execution, sizeof *self,
                                      piece_schema(context, input->schema), cache_encode_step);
  self->input = input;
  self->most_rows = most_rows;
  self->output =
      (BlockOutput){.bytes.context = context, .scratch.context = context, .compress = compress};
  row_store_init(&self->piece, context, input->schema);
  return &self->base;
}
