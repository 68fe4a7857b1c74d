#include "expr/dictionary_cache.h"

#include "expr/mask.h"
#include "vector/batch_bytes.h"
#include "vector/nested.h"
#include "vector/store.h"

/* Results for more entries would not stay in the CPU's cache. */
static const uint32_t MOST_ENTRIES = 1 << 18;

struct DictionaryCache {
  uint64_t input_id;
  uint64_t rows_seen; /* with that dictionary */
  bool filled;
  bool was_tried;      /* without `filled`, the results proved too large */
  bool keeps_nulls;    /* the result is null for a null input, and for no entry */
  ColumnStore results; /* one for each entry, then the one for a null */
  uint64_t output_id;
};

static Vector add_results(Call *call, Arena *arena, const Batch *entries) {
  Vector values = call_evaluate(call, arena, entries);
  Vector results = vector_pack(arena, &values, entries->row_count);
  arena_expect(arena,
               batch_bytes(&(Batch){&results, 1, entries->row_count, NULL}, 0, entries->row_count));
  column_store_append(&call->cache->results, &results, NULL, entries->row_count);
  return results;
}

static void fill(Call *call, Arena *arena, const Vector *dictionary) {
  DictionaryCache *cache = call->cache;
  Vector *columns = ARENA_NEW(arena, Vector, call->sole_column + 1);
  Batch entries = {columns, call->sole_column + 1, dictionary->entry_count, NULL};
  column_store_clear(&cache->results);
  cache->was_tried = true;

  columns[call->sole_column] = vector_entries(dictionary);
  Vector results = add_results(call, arena, &entries);
  bool makes_nulls = mask_any(mask_of_nulls(arena, &results, entries.row_count), entries.row_count);

  columns[call->sole_column] = vector_constant(arena, dictionary->type, (SeracBytes){0});
  entries.row_count = 1;
  Vector for_null = add_results(call, arena, &entries);

  cache->keeps_nulls = !makes_nulls && vector_is_null(&for_null, 0);
  cache->output_id = vector_new_dictionary_id();
  cache->filled = true;
}

bool dictionary_cache_covers(Call *call, Arena *arena, const Batch *batch) {
  if (call->can_fail || call->ignores_values || call->sole_column >= MANY_COLUMNS) {
    return false;
  }
  const Vector *column = &batch->columns[call->sole_column];
  if (column->form != VECTOR_DICTIONARY || column->entry_count > MOST_ENTRIES) {
    return false;
  }
  if (call->most_uses > 1 && column->dictionary_id == 0) {
    return false; /* a second use would fill the cache anew, under the first one's values */
  }
  if (call->cache == NULL) {
    call->cache = CONTEXT_NEW(call->context, DictionaryCache, 1);
    column_store_init(&call->cache->results, call->context, call->expr.type);
  }
  DictionaryCache *cache = call->cache;
  if (column->dictionary_id == 0 || column->dictionary_id != cache->input_id) {
    cache->input_id = column->dictionary_id;
    cache->rows_seen = 0;
    cache->filled = false;
    cache->was_tried = false;
  }
  cache->rows_seen += batch->row_count;
  bool is_bounded = !call->may_swell || arena->limit != 0;
  if (!cache->was_tried && is_bounded &&
      cache->rows_seen >= (uint64_t)column->entry_count * MAX(call->most_uses, 1)) {
    fill(call, arena, column);
  }
  return cache->filled;
}

/* The column's indices, with null rows sent to the result that follows the entries. */
static const uint32_t *redirect_nulls(Arena *arena, const Vector *column, uint32_t count) {
  const uint8_t *nulls = column->nulls;
  const uint32_t *indices = column->indices;
  if (nulls == NULL) {
    return indices;
  }
  uint32_t for_null = column->entry_count;
  uint32_t *redirected = ARENA_NEW(arena, uint32_t, count);
  for (size_t i = 0; i < count; i++) {
    uint32_t index = indices[i];
    redirected[i] = nulls[i] ? for_null : index;
  }
  return redirected;
}

Vector dictionary_cache_evaluate(const Call *call, Arena *arena, const Batch *batch) {
  const DictionaryCache *cache = call->cache;
  Vector column = batch_column(arena, batch, call->sole_column);
  Vector result = column_store_vector(&cache->results);
  const uint8_t *null_entries = result.nulls;
  result.form = VECTOR_DICTIONARY;
  result.dictionary_id = cache->output_id;
  if (cache->keeps_nulls) {
    result.entry_count = column.entry_count;
    result.indices = column.indices;
    result.nulls = column.nulls;
    return result;
  }
  result.entry_count = column.entry_count + 1;
  result.indices = redirect_nulls(arena, &column, batch->row_count);
  if (null_entries != NULL) {
    uint8_t *nulls = ARENA_NEW(arena, uint8_t, batch->row_count);
    values_gather(1, null_entries, result.indices, batch->row_count, nulls);
    result.nulls = nulls;
  }
  return result;
}
