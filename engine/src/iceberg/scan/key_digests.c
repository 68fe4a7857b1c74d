#include "iceberg/scan/key_digests.h"

#include "base/digest.h"

/* Values this long or longer become digests, which are padded to this length. */
enum {
  DIGESTED_BYTES = 64
};

size_t key_digests_saving(const Batch *keys) {
  size_t saving = 0;
  for (const Vector *key = keys->columns; key < keys->columns + keys->column_count; key++) {
    for (uint32_t i = 0; key->storage == STORAGE_STRING && i < keys->row_count; i++) {
      saving += MAX(vector_value_bytes(key, i).size, DIGESTED_BYTES) - DIGESTED_BYTES;
    }
  }
  return saving;
}

static StringView digest_of(Arena *arena, const StringView *value) {
  uint8_t *digest = arena_allocate_zeroed(arena, DIGESTED_BYTES);
  SHA256_CTX state;
  SHA256_Init(&state);
  SHA256_Update(&state, string_data(value), value->size);
  SHA256_Final(digest, &state);
  return string_view(digest, DIGESTED_BYTES);
}

Vector key_digests_apply(Arena *arena, const Vector *key, uint32_t count) {
  if (key->storage != STORAGE_STRING) {
    return *key;
  }
  Vector flat = vector_flatten(arena, key, count);
  const StringView *values = flat.values;
  StringView *shortened = ARENA_NEW(arena, StringView, count);
  for (size_t i = 0; i < count; i++) {
    shortened[i] = values[i].size < DIGESTED_BYTES ? values[i] : digest_of(arena, &values[i]);
  }
  flat.values = shortened;
  return flat;
}
