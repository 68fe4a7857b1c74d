#include "vector/store.h"

/* Rows appended in one step, so that scratch fits on the stack. */
enum {
  STEP_ROWS = 1024
};

void column_store_init(ColumnStore *store, Context *context, Type type) {
  *store = (ColumnStore){.type = type,
                         .storage = type_storage(type),
                         .values.context = context,
                         .nulls.context = context,
                         .strings.context = context};
}

static void check_room(Context *context, uint32_t held, uint32_t more) {
  if (more > STORE_MAX_ROWS - held) {
    context_raise(context, SERAC_ERROR_MEMORY, "one operator cannot hold more than %u rows",
                  STORE_MAX_ROWS);
  }
}

static void append_nulls(ColumnStore *store, const Vector *vector, const uint32_t *rows,
                         uint32_t count) {
  uint8_t nulls[STEP_ROWS];
  if (vector->nulls == NULL || vector->form == VECTOR_CONSTANT) {
    memset(nulls, vector_is_null(vector, 0), count);
  } else if (rows == NULL) {
    memcpy(nulls, vector->nulls, count);
  } else {
    values_gather(1, vector->nulls, rows, count, nulls);
  }
  if (store->nulls.size == 0) {
    if (memchr(nulls, 1, count) == NULL) {
      return;
    }
    memset(buffer_extend(&store->nulls, store->row_count), 0, store->row_count);
  }
  buffer_append(&store->nulls, nulls, count);
}

static void copy_values(const Vector *vector, const uint32_t *rows, uint32_t count,
                        void *destination) {
  uint32_t positions[STEP_ROWS];
  if (vector->form == VECTOR_CONSTANT) {
    rows = memset(positions, 0, sizeof(uint32_t) * count);
  } else if (vector->form == VECTOR_DICTIONARY && rows == NULL) {
    rows = vector->indices;
  } else if (vector->form == VECTOR_DICTIONARY) {
    values_gather(sizeof(uint32_t), vector->indices, rows, count, positions);
    rows = positions;
  }
  size_t width = storage_width(vector->storage);
  if (rows == NULL) {
    memcpy(destination, vector->values, width * count);
  } else {
    values_gather(width, vector->values, rows, count, destination);
  }
}

/* Widens `count` values where they lie, last first. */
static void widen_in_place(uint8_t *values, uint32_t count) {
  for (size_t i = count; i-- > 0;) {
    Int128 wide = (int64_t)load64(values + i * sizeof(int64_t));
    memcpy(values + i * sizeof wide, &wide, sizeof wide);
  }
}

static void append_wide_to_narrow(ColumnStore *store, const Vector *vector, const uint32_t *rows,
                                  uint32_t count) {
  Int128 wide[STEP_ROWS];
  copy_values(vector, rows, count, wide);
  int64_t *narrow = buffer_extend(&store->values, sizeof(int64_t) * count);
  bool fits = true;
  for (uint32_t i = 0; i < count; i++) {
    narrow[i] = (int64_t)wide[i];
    fits &= narrow[i] == wide[i];
  }
  if (fits || !type_is_wide_decimal(store->type)) {
    return;
  }
  buffer_extend(&store->values, store->values.size);
  widen_in_place(store->values.data, store->row_count);
  memcpy((Int128 *)store->values.data + store->row_count, wide, sizeof(Int128) * count);
  store->storage = STORAGE_INT128;
}

/* A string beneath a null is dropped: many nulls may share one long neighbour's. */
static void own_strings(ColumnStore *store, StringView *strings, uint32_t count) {
  if (store->nulls.size > 0) {
    strings_empty_nulls(strings, store->nulls.data + store->row_count, count);
  }
  size_t total = 0;
  for (uint32_t i = 0; i < count; i++) {
    total += strings[i].size > STRING_INLINE_BYTES ? strings[i].size : 0;
  }
  if (total == 0) {
    return;
  }
  uint8_t *next = arena_allocate(&store->strings, total);
  for (uint32_t i = 0; i < count; i++) {
    if (strings[i].size > STRING_INLINE_BYTES) {
      strings[i].pointer = memcpy(next, strings[i].pointer, strings[i].size);
      next += strings[i].size;
    }
  }
}

static void append_values(ColumnStore *store, const Vector *vector, const uint32_t *rows,
                          uint32_t count) {
  if (vector->storage == STORAGE_INT128 && store->storage == STORAGE_INT64) {
    append_wide_to_narrow(store, vector, rows, count);
    return;
  }
  void *added = buffer_extend(&store->values, storage_width(store->storage) * count);
  copy_values(vector, rows, count, added);
  if (store->storage == STORAGE_STRING) {
    own_strings(store, added, count);
  } else if (store->storage != vector->storage) {
    widen_in_place(added, count);
  }
}

void column_store_append(ColumnStore *store, const Vector *vector, const uint32_t *rows,
                         uint32_t count) {
  assert(!vector_is_columnar(vector));
  check_room(store->values.context, store->row_count, count);
  for (uint32_t done = 0; done < count; done += STEP_ROWS) {
    uint32_t step = MIN(count - done, STEP_ROWS);
    Vector source = rows == NULL ? vector_slice(vector, done) : *vector;
    const uint32_t *step_rows = rows == NULL ? NULL : rows + done;
    if (vector->nulls != NULL || store->nulls.size > 0) {
      append_nulls(store, &source, step_rows, step);
    }
    append_values(store, &source, step_rows, step);
    store->row_count += step;
  }
}

Vector column_store_vector(const ColumnStore *store) {
  return (Vector){.type = store->type,
                  .storage = store->storage,
                  .values = store->values.data,
                  .nulls = store->nulls.size > 0 ? store->nulls.data : NULL};
}

void column_store_clear(ColumnStore *store) {
  store->storage = type_storage(store->type);
  store->row_count = 0;
  store->values.size = 0;
  store->nulls.size = 0;
  arena_reset(&store->strings);
}

void column_store_release(ColumnStore *store) {
  buffer_release(&store->values);
  buffer_release(&store->nulls);
  arena_release(&store->strings);
  column_store_clear(store);
}

void row_store_init(RowStore *store, Context *context, Schema schema) {
  *store = (RowStore){.context = context, .column_count = schema.count};
  store->columns = CONTEXT_NEW(context, ColumnStore, schema.count);
  store->vectors = CONTEXT_NEW(context, Vector, schema.count);
  for (uint32_t i = 0; i < schema.count; i++) {
    column_store_init(&store->columns[i], context, schema.types[i]);
  }
}

static void append_columns(ColumnStore *columns, uint32_t count, const Batch *batch) {
  for (uint32_t i = 0; i < count; i++) {
    column_store_append(&columns[i], &batch->columns[i], batch->selection, batch->row_count);
  }
}

void row_store_append(RowStore *store, const Batch *batch) {
  check_room(store->context, store->row_count, batch->row_count);
  append_columns(store->columns, store->column_count, batch);
  store->row_count += batch->row_count;
}

void row_store_append_beside(RowStore *store, const Batch *left, const Batch *right) {
  assert(left->column_count + right->column_count == store->column_count);
  check_room(store->context, store->row_count, left->row_count);
  append_columns(store->columns, left->column_count, left);
  append_columns(store->columns + left->column_count, right->column_count, right);
  store->row_count += left->row_count;
}

Batch row_store_batch(RowStore *store) {
  for (uint32_t i = 0; i < store->column_count; i++) {
    store->vectors[i] = column_store_vector(&store->columns[i]);
  }
  return (Batch){store->vectors, store->column_count, store->row_count, NULL};
}

size_t row_store_bytes(const RowStore *store) {
  size_t bytes = 0;
  for (uint32_t i = 0; i < store->column_count; i++) {
    const ColumnStore *column = &store->columns[i];
    bytes += column->values.size + column->nulls.size;
    bytes += column->strings.capacity - column->strings.available;
  }
  return bytes;
}

size_t row_store_footprint(const RowStore *store) {
  size_t bytes = 0;
  for (uint32_t i = 0; i < store->column_count; i++) {
    const ColumnStore *column = &store->columns[i];
    bytes += column->values.capacity + column->nulls.capacity + column->strings.capacity;
  }
  return bytes;
}

void row_store_clear(RowStore *store) {
  for (uint32_t i = 0; i < store->column_count; i++) {
    column_store_clear(&store->columns[i]);
  }
  store->row_count = 0;
}

void row_store_release(RowStore *store) {
  for (uint32_t i = 0; i < store->column_count; i++) {
    column_store_release(&store->columns[i]);
  }
  store->row_count = 0;
}
