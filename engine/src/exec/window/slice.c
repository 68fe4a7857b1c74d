#include "exec/window/slice.h"

#include "exec/aggregate/accumulator.h"

static Vector take_from_memory(const Slice *slice, Cursor *column, uint32_t *rows, uint8_t *nulls) {
  for (size_t i = 0; i < slice->count; i++) {
    nulls[i] = rows[i] == NO_ROW;
    rows[i] = nulls[i] ? 0 : rows[i];
  }
  cursor_seek(column, 0);
  Vector result = vector_take(slice->arena, &column->page.values, rows, slice->count);
  for (size_t i = 0; result.nulls != NULL && i < slice->count; i++) {
    nulls[i] |= result.nulls[i];
  }
  return result;
}

/* A string is copied, since its page may soon be gone, but only once for successive uses. */
static Vector take_from_disk(const Slice *slice, Cursor *column, const uint32_t *rows,
                             uint8_t *nulls) {
  Type type = column->held->schema.types[column->column];
  Storage storage = widest_storage(type);
  size_t width = storage_width(storage);
  uint8_t *values = arena_allocate_zeroed(slice->arena, width * slice->count);
  for (size_t i = 0; i < slice->count; i++) {
    nulls[i] = rows[i] == NO_ROW || cursor_is_null(column, rows[i]);
    if (nulls[i]) {
      continue;
    }
    uint8_t *value = values + width * i;
    bool repeats = i > 0 && rows[i] == rows[i - 1];
    memcpy(value, repeats ? value - width : cursor_value(column, rows[i]), width);
    StringView *string = (StringView *)value;
    if (storage == STORAGE_STRING && !repeats && string->size > STRING_INLINE_BYTES) {
      string->pointer =
          memcpy(arena_allocate(slice->arena, string->size), string->pointer, string->size);
    }
  }
  return (Vector){.type = type, .storage = storage, .values = values};
}

Vector slice_take(const Slice *slice, Cursor *column, uint32_t *rows) {
  uint8_t *nulls = ARENA_NEW(slice->arena, uint8_t, slice->count);
  Vector result = held_rows_are_spilled(column->held)
                      ? take_from_disk(slice, column, rows, nulls)
                      : take_from_memory(slice, column, rows, nulls);
  result.nulls = memchr(nulls, 1, slice->count) == NULL ? NULL : nulls;
  return result;
}

/* The first marked row from `row` on, or the end of the held rows. */
static uint32_t next_mark(Cursor *marks, uint32_t row) {
  while (row < marks->held->row_count) {
    const uint8_t *start = cursor_value(marks, row);
    uint32_t count = marks->page.first + marks->page.count - row;
    const uint8_t *found = memchr(start, 1, count);
    if (found != NULL) {
      return row + (uint32_t)(found - start);
    }
    row += count;
  }
  return row;
}

/* Both passes are free of branches, which tiny runs would mispredict. */
Ranges slice_runs(const Slice *slice, const RunSearch *search) {
  const uint8_t *marks = slice->columns[search->marks->column].values;
  uint32_t first = slice->first;
  uint32_t count = slice->count;
  uint32_t *starts = ARENA_NEW(slice->arena, uint32_t, count);
  uint32_t *ends = ARENA_NEW(slice->arena, uint32_t, count);
  uint32_t start = first == 0 ? 0 : search->latest.start;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t marked = (first + i) & -(uint32_t)marks[i];
    start = MAX(start, marked);
    starts[i] = start;
  }
  uint32_t end = search->latest.end;
  if (first == 0 || end < first + count) {
    end = next_mark(search->marks, first + count);
  }
  for (uint32_t i = count; i-- > 0;) {
    ends[i] = end;
    uint32_t marked = (first + i) | ((uint32_t)marks[i] - 1);
    end = MIN(end, marked);
  }
  return (Ranges){starts, ends};
}
