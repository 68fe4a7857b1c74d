#include "iceberg/scan/equality_index.h"

#include <math.h>

#include "expr/mask.h"
#include "iceberg/scan/key_digests.h"

/* A digest costs time for every row of the table, so it has to save this much. */
static const size_t DIGESTS_WORTHWHILE_BYTES = 32 << 20;

static const uint32_t FLOAT_NAN_BITS = 0x7FC00000;
static const uint64_t DOUBLE_NAN_BITS = 0x7FF8000000000000;

/* Floating-point keys are kept as the integers of their bits. */
static Type stored_type(Type type) {
  if (type.kind == TYPE_FLOAT || type.kind == TYPE_DOUBLE) {
    return (Type){.kind = type.kind == TYPE_FLOAT ? TYPE_INT : TYPE_LONG};
  }
  return type;
}

static Vector as_stored(Arena *arena, const Vector *key, uint32_t count) {
  if (key->storage != STORAGE_FLOAT && key->storage != STORAGE_DOUBLE) {
    return *key;
  }
  Vector flat = vector_flatten(arena, key, count);
  void *bits = arena_allocate(arena, storage_width(flat.storage) * count);
  if (flat.storage == STORAGE_FLOAT) {
    const float *values = flat.values;
    for (size_t i = 0; i < count; i++) {
      ((uint32_t *)bits)[i] = isnan(values[i]) ? FLOAT_NAN_BITS : load32(values + i);
    }
  } else {
    const double *values = flat.values;
    for (size_t i = 0; i < count; i++) {
      ((uint64_t *)bits)[i] = isnan(values[i]) ? DOUBLE_NAN_BITS : load64(values + i);
    }
  }
  return vector_flat(stored_type(key->type), bits, flat.nulls);
}

static Batch keys_as_stored(const EqualityIndex *index, Arena *arena, Batch keys) {
  Vector *stored = ARENA_NEW(arena, Vector, keys.column_count);
  for (uint32_t i = 0; i < keys.column_count; i++) {
    stored[i] = as_stored(arena, &keys.columns[i], keys.row_count);
    if (index->has_digests) {
      stored[i] = key_digests_apply(arena, &stored[i], keys.row_count);
    }
  }
  keys.columns = stored;
  return keys;
}

static Vector zero_for_null(Arena *arena, const Vector *key, const uint8_t *nulls, uint32_t count) {
  Vector flat = vector_flatten(arena, key, count);
  size_t width = storage_width(flat.storage);
  uint8_t *values = memcpy(arena_allocate(arena, width * count), flat.values, width * count);
  for (size_t i = 0; i < count; i++) {
    if (nulls[i]) {
      memset(values + i * width, 0, width);
    }
  }
  flat.values = values;
  flat.nulls = NULL;
  return flat;
}

/* A join index matches no null. So a key that is null in some delete becomes two that never are:
 * its value or zero, and whether it is null. */
static Batch split_nulls(const EqualityIndex *index, Arena *arena, Batch keys) {
  uint32_t count = keys.row_count;
  Vector *split = ARENA_NEW(arena, Vector, (size_t)keys.column_count * 2);
  uint32_t split_count = keys.column_count;
  for (uint32_t i = 0; i < keys.column_count; i++) {
    split[i] = keys.columns[i];
    if (index->has_nulls[i]) {
      const uint8_t *nulls = mask_of_nulls(arena, &split[i], count);
      if (nulls != NULL) {
        split[i] = zero_for_null(arena, &split[i], nulls, count);
      }
      const uint8_t *flags = nulls == NULL ? mask_filled(arena, false, count) : nulls;
      split[split_count++] = vector_flat((Type){.kind = TYPE_BOOLEAN}, flags, NULL);
    }
  }
  return (Batch){split, split_count, count, NULL};
}

/* Gives up and returns false once digests prove worthwhile. */
static bool store_keys(EqualityIndex *index, DeleteReader *reader, const DeleteFile *files,
                       uint32_t file_count, KeyIds keys) {
  Arena scratch = {.context = index->arena.context};
  size_t saving = 0;
  for (uint32_t file = 0; file < file_count && saving < DIGESTS_WORTHWHILE_BYTES; file++) {
    delete_reader_open(reader, &files[file], keys);
    for (Batch rows; saving < DIGESTS_WORTHWHILE_BYTES && delete_reader_next(reader, &rows);) {
      arena_reset(&scratch);
      Batch stored = keys_as_stored(index, &scratch, rows);
      saving += key_digests_saving(&stored);
      row_store_append(&index->keys, &stored);
    }
    index->file_ends[file] = index->keys.row_count;
  }
  arena_release(&scratch);
  return saving < DIGESTS_WORTHWHILE_BYTES;
}

void equality_index_load(EqualityIndex *index, const Execution *execution, DeleteReader *reader,
                         const DeleteFile *files, uint32_t file_count, KeyIds keys) {
  Context *context = execution->context;
  *index = (EqualityIndex){.arena.context = context};
  index->has_nulls = ARENA_NEW(&index->arena, bool, keys.count);
  index->file_ends = ARENA_NEW(&index->arena, uint32_t, file_count);
  Type *types = ARENA_NEW(&index->arena, Type, keys.count);
  for (uint32_t i = 0; i < keys.count; i++) {
    types[i] = stored_type(delete_reader_key_type(reader, keys.ids[i]));
  }
  row_store_init(&index->keys, context, (Schema){types, keys.count});
  if (!store_keys(index, reader, files, file_count, keys)) {
    index->has_digests = true;
    row_store_release(&index->keys);
    store_keys(index, reader, files, file_count, keys);
  }
  if (index->keys.row_count > 0) {
    Batch all = row_store_batch(&index->keys);
    for (uint32_t i = 0; i < keys.count; i++) {
      index->has_nulls[i] = all.columns[i].nulls != NULL;
    }
    join_index_build(&index->lookup, execution, split_nulls(index, &index->arena, all),
                     file_count > 1);
  }
}

static uint32_t first_row_of(const JoinIndex *lookup, uint32_t id) {
  uint32_t position = lookup->starts == NULL ? id : lookup->starts[id];
  return lookup->rows == NULL ? position : lookup->rows[position];
}

void equality_index_strike(const EqualityIndex *index, uint32_t file_count, Arena *arena,
                           Batch keys, uint8_t *restrict live) {
  uint32_t end = index->file_ends[file_count - 1];
  if (end == 0) {
    return;
  }
  Batch probe = split_nulls(index, arena, keys_as_stored(index, arena, keys));
  const uint32_t *ids = join_index_find(&index->lookup, arena, probe.columns, keys.row_count);
  if (end == index->keys.row_count) {
    for (size_t i = 0; i < keys.row_count; i++) {
      live[i] &= ids[i] == NO_ID;
    }
    return;
  }
  for (size_t i = 0; i < keys.row_count; i++) {
    live[i] &= ids[i] == NO_ID || first_row_of(&index->lookup, ids[i]) >= end;
  }
}

void equality_index_release(EqualityIndex *index) {
  Context *context = index->arena.context;
  join_index_release(&index->lookup, context);
  row_store_release(&index->keys);
  arena_release(&index->arena);
}
