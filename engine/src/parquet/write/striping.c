/* A column is walked from the top, a whole batch at each step. An entry ends at the first null or
 * empty collection on its way down, and then has its final definition level. The others are still
 * open, and each has a value in the vector of that step. */
#include "parquet/write/striping.h"

#include "vector/nested.h"

/* The definition level of an open entry, above any real one. */
static const uint8_t OPEN = UINT8_MAX;

/* The entries at one step. */
typedef struct {
  const uint8_t *repetitions; /* NULL outside collections */
  const uint8_t *definitions; /* NULL if all are open */
  uint32_t count;
  uint8_t definition; /* that the open ones have reached */
  uint8_t repetition; /* the number of collections above */
} Entries;

/* The values of the open entries, in order. */
typedef struct {
  const Vector *vector;
  const uint32_t *rows; /* NULL for 0, 1, 2... */
  uint32_t count;
} OpenValues;

typedef struct {
  Arena *arena;
  ChunkWriter *chunk; /* of the next leaf */
  uint32_t row_count;
} Striping;

static void stripe(Striping *striping, const ParquetColumn *column, Entries entries,
                   OpenValues open);

/* A flag for each open value, or NULL if none is null. */
static const uint8_t *null_flags(Arena *arena, OpenValues open) {
  const uint8_t *nulls = open.vector->nulls;
  if (nulls == NULL) {
    return NULL;
  }
  if (open.vector->form == VECTOR_CONSTANT) {
    nulls = memset(arena_allocate(arena, open.count), nulls[0], open.count);
  } else if (open.rows != NULL) {
    uint8_t *gathered = arena_allocate(arena, open.count);
    values_gather(1, nulls, open.rows, open.count, gathered);
    nulls = gathered;
  }
  return memchr(nulls, 1, open.count) == NULL ? NULL : nulls;
}

/* Ends the entries whose values are null, and drops those values. */
static void end_nulls(Arena *arena, const uint8_t *nulls, Entries *entries, OpenValues *open) {
  uint8_t *definitions = arena_allocate(arena, entries->count);
  const uint8_t *before = entries->definitions;
  uint8_t level = entries->definition;
  if (before == NULL) {
    for (size_t i = 0, count = entries->count; i < count; i++) {
      definitions[i] = nulls[i] ? level : OPEN;
    }
  } else {
    for (size_t i = 0, value = 0; i < entries->count; i++) {
      bool is_open = before[i] == OPEN;
      definitions[i] = is_open && nulls[value] ? level : before[i];
      value += is_open;
    }
  }
  entries->definitions = definitions;

  uint32_t *rows = ARENA_NEW(arena, uint32_t, open->count);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < open->count; i++) {
    rows[kept] = open->rows == NULL ? i : open->rows[i];
    kept += !nulls[i];
  }
  *open = (OpenValues){open->vector, rows, kept};
}

static void stripe_leaf(Striping *striping, Entries entries, OpenValues open) {
  ChunkWriter *chunk = striping->chunk++;
  uint8_t *definitions = NULL;
  if (entries.definitions != NULL) {
    definitions = arena_allocate(striping->arena, entries.count);
    for (size_t i = 0; i < entries.count; i++) {
      definitions[i] = MIN(entries.definitions[i], entries.definition);
    }
  }
  LeafValues values =
      leaf_values_of(chunk->leaf, striping->arena, open.vector, open.rows, open.count);
  chunk_writer_append(chunk, (LeafEntries){entries.repetitions, definitions, entries.count,
                                           striping->row_count, values});
}

/* Replaces each open entry with one for each of its elements, or ends it if it has none. */
static Entries spread_entries(Arena *arena, Entries entries, const uint32_t *offsets,
                              uint32_t open_count) {
  size_t most = (size_t)entries.count + offsets[open_count];
  if (most > INT32_MAX) {
    context_raise(arena->context, SERAC_ERROR_MEMORY, "a batch has over %d elements", INT32_MAX);
  }
  uint8_t level = entries.repetition + 1;
  uint8_t *repetitions = memset(arena_allocate(arena, most), level, most);
  uint8_t *definitions = memset(arena_allocate(arena, most), OPEN, most);
  uint32_t count = 0;
  for (uint32_t i = 0; i < entries.count; i++) {
    uint8_t definition = entries.definitions == NULL ? OPEN : entries.definitions[i];
    uint32_t length = 0;
    if (definition == OPEN) {
      length = offsets[1] - offsets[0];
      offsets++;
      definition = length == 0 ? entries.definition : OPEN;
    }
    repetitions[count] = entries.repetitions == NULL ? 0 : entries.repetitions[i];
    definitions[count] = definition;
    count += MAX(length, 1);
  }
  return (Entries){repetitions, definitions, count, entries.definition + 1, level};
}

static void stripe_collections(Striping *striping, const ParquetColumn *column, Entries entries,
                               const Vector *collections, uint32_t count) {
  Arena *arena = striping->arena;
  for (uint32_t part = 0; part < column->child_count; part++) {
    Vector arrays =
        column->type.kind == TYPE_MAP ? map_part(arena, collections, count, part) : *collections;
    Elements elements = array_elements(arena, &arrays, count);
    stripe(striping, &column->children[part],
           spread_entries(arena, entries, elements.offsets, count),
           (OpenValues){&elements.values, NULL, elements.offsets[count]});
  }
}

static void stripe_structs(Striping *striping, const ParquetColumn *column, Entries entries,
                           const Vector *structs, uint32_t count) {
  for (uint32_t i = 0; i < column->child_count; i++) {
    Vector field = struct_field(striping->arena, structs, count, i);
    stripe(striping, &column->children[i], entries, (OpenValues){&field, NULL, count});
  }
}

static void stripe_variants(Striping *striping, Entries entries, const Vector *variants,
                            uint32_t count) {
  StringView *metadata = ARENA_NEW(striping->arena, StringView, count);
  StringView *values = ARENA_NEW(striping->arena, StringView, count);
  for (uint32_t i = 0; i < count; i++) {
    Variant variant = packed_variant(vector_value(variants, i));
    metadata[i] = string_view(variant.metadata.data, (uint32_t)variant.metadata.size);
    values[i] = string_view(variant.value.data, (uint32_t)variant.value.size);
  }
  const StringView *parts[] = {metadata, values};
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    Vector part = vector_flat((Type){.kind = TYPE_BINARY}, parts[i], NULL);
    stripe_leaf(striping, entries, (OpenValues){&part, NULL, count});
  }
}

static bool fits(const ParquetColumn *column, const Vector *vector) {
  if (type_is_packed(column->type) || type_is_packed(vector->type)) {
    return vector->type.kind == column->type.kind &&
           vector->type.child_count == column->child_count;
  }
  return vector->storage == type_storage(column->type) ||
         (vector->storage == STORAGE_INT128 && type_is_wide_decimal(column->type));
}

static void stripe(Striping *striping, const ParquetColumn *column, Entries entries,
                   OpenValues open) {
  Arena *arena = striping->arena;
  if (!column_is_stored(column)) {
    return;
  }
  if (!fits(column, open.vector)) {
    context_raise(arena->context, SERAC_ERROR_PLAN, "the field `%s` is given another type's values",
                  column->name);
  }
  const uint8_t *nulls = null_flags(arena, open);
  if (nulls != NULL && column->required) {
    context_raise(arena->context, SERAC_ERROR_FILE,
                  "cannot write a null to the required field `%s`, whose id is %d", column->name,
                  column->id);
  }
  if (nulls != NULL) {
    end_nulls(arena, nulls, &entries, &open);
  }
  entries.definition += !column->required;
  if (!type_is_packed(column->type)) {
    stripe_leaf(striping, entries, open);
    return;
  }
  Vector nested = vector_take(arena, open.vector, open.rows, open.count);
  if (column->type.kind == TYPE_STRUCT) {
    stripe_structs(striping, column, entries, &nested, open.count);
  } else if (column->type.kind == TYPE_VARIANT) {
    stripe_variants(striping, entries, &nested, open.count);
  } else {
    stripe_collections(striping, column, entries, &nested, open.count);
  }
}

ChunkWriter *stripe_column(ParquetLayout *layout, ChunkWriter *chunks, const ParquetColumn *column,
                           const Vector *vector, const uint32_t *rows, uint32_t count) {
  arena_reset(&layout->column_scratch);
  Striping striping = {&layout->column_scratch, chunks, count};
  stripe(&striping, column, (Entries){.count = count}, (OpenValues){vector, rows, count});
  return striping.chunk;
}
