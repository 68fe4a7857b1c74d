#include "parquet/leaf_reader.h"

#include "parquet/format.h"

enum {
  LEVELS_AT_ONCE = 1024
};

void leaf_reader_init(LeafReader *reader, Context *context, Codecs *codecs) {
  Buffer empty = {.context = context};
  *reader = (LeafReader){.page = {empty, empty},
                         .starts = empty,
                         .gathered = {empty, empty},
                         .indices = empty,
                         .values = empty};
  column_reader_init(&reader->column, context, codecs);
}

void leaf_reader_release(LeafReader *reader) {
  column_reader_release(&reader->column);
  buffer_release(&reader->page.repetitions);
  buffer_release(&reader->page.definitions);
  buffer_release(&reader->starts);
  buffer_release(&reader->gathered.repetitions);
  buffer_release(&reader->gathered.definitions);
  buffer_release(&reader->indices);
  buffer_release(&reader->values);
}

void leaf_reader_open(LeafReader *reader, ParquetFile *file, const ParquetField *field,
                      Conversion conversion) {
  column_reader_open(&reader->column, file, field, conversion);
  reader->first_row = 0;
  reader->end_row = 0;
}

static void check_entry_count(const LeafReader *reader, size_t count) {
  if (count > MAX_NESTED_ENTRIES) {
    source_raise(reader->column.stream.source,
                 "a page or batch of a nested column passes the limit of %d values",
                 MAX_NESTED_ENTRIES);
  }
}

/* With `runs` NULL, every level is the highest. */
static void decode_levels(Hybrid *runs, uint8_t highest, uint32_t count, Buffer *output) {
  output->size = 0;
  if (runs == NULL) {
    memset(buffer_extend(output, count), highest, count);
    return;
  }
  for (uint32_t done = 0; done < count; done += LEVELS_AT_ONCE) {
    uint32_t wide[LEVELS_AT_ONCE + MEMORY_PADDING / sizeof(uint32_t)];
    uint32_t step = MIN(count - done, LEVELS_AT_ONCE);
    uint32_t largest = 0;
    hybrid_read(runs, step, wide);
    uint8_t *levels = buffer_extend(output, step);
    for (uint32_t i = 0; i < step; i++) {
      levels[i] = (uint8_t)wide[i];
      largest = MAX(largest, wide[i]);
    }
    source_require(runs->source, largest <= highest, "a level is deeper than its column");
  }
}

/* Returns how many rows start in the page. */
static uint32_t find_starts(LeafReader *reader, uint32_t count) {
  const uint8_t *repetitions = reader->page.repetitions.data;
  uint32_t *starts = buffer_reserve(&reader->starts, sizeof *starts * ((size_t)count + 1));
  uint32_t rows = 0;
  for (uint32_t i = 0; i < count; i++) {
    starts[rows] = i;
    rows += repetitions[i] == 0;
  }
  starts[rows] = count;
  return rows;
}

/* The first entry of a row that starts in the page, or of the row after them. */
ALWAYS_INLINE uint32_t row_start(const LeafReader *reader, int64_t row) {
  uint32_t index = (uint32_t)(row - reader->first_row);
  return reader->column.stream.repeated ? ((const uint32_t *)reader->starts.data)[index] : index;
}

/* Whether pages must be taken one by one, and may end in the middle of a row. */
static bool rows_may_span_pages(const LeafReader *reader) {
  return reader->column.stream.repeated && reader->column.stream.locations == NULL;
}

/* Copies the gathered strings that point into the page. */
static void leave_page(LeafReader *reader, Arena *arena) {
  Conversion conversion = reader->column.conversion;
  if (conversion.kind == CONVERT_NOTHING && type_storage(conversion.type) == STORAGE_STRING &&
      !reader->column.indexed) {
    for (size_t at = reader->safe_bytes; at < reader->values.size; at += sizeof(StringView)) {
      StringView *view = (StringView *)(reader->values.data + at);
      if (view->size > STRING_INLINE_BYTES) {
        view->pointer = memcpy(arena_allocate(arena, view->size), view->pointer, view->size);
      }
    }
  }
  reader->safe_bytes = reader->values.size;
}

/* Moves to the page of a later row if that can be found, and else to the next page. */
static void move_toward(LeafReader *reader, Arena *arena, int64_t row) {
  ColumnReader *column = &reader->column;
  const ParquetField *field = column->field;
  bool one_by_one = rows_may_span_pages(reader);
  context_check_cancelled(arena->context);
  leave_page(reader, arena);
  column_reader_load_page(column, one_by_one ? column->end_row : row);
  uint32_t count = column->stream.page.value_count;
  check_entry_count(reader, count);
  decode_levels(field->repetition > 0 ? &column->repetitions : NULL, field->repetition, count,
                &reader->page.repetitions);
  decode_levels(column->has_levels ? &column->levels : NULL, field->definition, count,
                &reader->page.definitions);
  reader->next_entry = 0;
  reader->first_row = one_by_one ? reader->end_row : column->stream.first_row;
  reader->end_row =
      reader->first_row + (field->repetition > 0 ? find_starts(reader, count) : count);
  bool starts_with_row = reader->page.repetitions.data[0] == 0;
  source_require(column->stream.source,
                 one_by_one ? starts_with_row || reader->first_row > 0
                            : starts_with_row && reader->end_row == column->end_row,
                 "a page disagrees about where its rows start");
}

static uint32_t count_values(const LeafReader *reader, uint32_t begin, uint32_t end) {
  const uint8_t *definitions = reader->page.definitions.data;
  uint8_t highest = reader->column.field->definition;
  uint32_t count = 0;
  for (uint32_t i = begin; i < end; i++) {
    count += definitions[i] == highest;
  }
  return count;
}

/* A wide decimal may take another storage in each page, so it is always gathered wide. */
static Storage gathered_storage(Type type) {
  return type_is_wide_decimal(type) ? STORAGE_INT128 : type_storage(type);
}

static uint32_t gathered_index_count(const LeafReader *reader) {
  return (uint32_t)(reader->indices.size / sizeof(uint32_t));
}

static void look_up_gathered_indices(LeafReader *reader) {
  uint32_t count = gathered_index_count(reader);
  values_gather(sizeof(StringView), reader->column.dictionary.values,
                (const uint32_t *)reader->indices.data, count,
                buffer_extend(&reader->values, sizeof(StringView) * count));
  reader->indices.size = 0;
}

static void gather_values(LeafReader *reader, Arena *arena, Pick pick) {
  if (pick.count == 0) {
    column_reader_skip_values(&reader->column, pick.span);
    return;
  }
  Vector vector = column_reader_read_values(&reader->column, arena, pick);
  if (vector.form == VECTOR_DICTIONARY && vector.storage == STORAGE_STRING &&
      reader->values.size == 0) {
    buffer_append(&reader->indices, vector.indices, sizeof(uint32_t) * pick.count);
    return;
  }
  look_up_gathered_indices(reader);
  if (type_is_wide_decimal(vector.type)) {
    vector = vector_widen(arena, &vector, pick.count);
  }
  size_t width = storage_width(vector.storage);
  void *destination = buffer_extend(&reader->values, width * pick.count);
  if (vector.form == VECTOR_DICTIONARY) {
    values_gather(width, vector.values, vector.indices, pick.count, destination);
  } else {
    memcpy(destination, vector.values, width * pick.count);
  }
}

/* From a pick among the entries from `begin` on, to one among their values. */
static Pick pick_among_values(const LeafReader *reader, Arena *arena, uint32_t begin, Pick pick) {
  if (!reader->column.has_levels) {
    return pick;
  }
  if (pick.positions == NULL) {
    return pick_all(count_values(reader, begin, begin + pick.span));
  }
  const uint8_t *definitions = reader->page.definitions.data + begin;
  uint8_t highest = reader->column.field->definition;
  uint32_t *positions = ARENA_NEW(arena, uint32_t, pick.count);
  Pick values = {.positions = positions};
  for (uint32_t i = 0, entry = 0; i < pick.count; i++) {
    values.span += count_values(reader, begin + entry, begin + pick.positions[i]);
    entry = pick.positions[i];
    positions[values.count] = values.span;
    values.count += definitions[entry] == highest;
  }
  values.span += definitions[pick.span - 1] == highest;
  return values;
}

static void gather_levels(const Buffer *page, uint32_t begin, Pick pick, Buffer *gathered) {
  void *destination = buffer_extend(gathered, pick.count);
  if (pick.positions == NULL) {
    memcpy(destination, page->data + begin, pick.count);
  } else {
    values_gather(1, page->data + begin, pick.positions, pick.count, destination);
  }
}

/* Gathers entries picked from those from `begin` on. The pick ends with one that it wants. */
static void gather_entries(LeafReader *reader, Arena *arena, uint32_t begin, Pick pick) {
  check_entry_count(reader, reader->gathered.definitions.size + pick.count);
  gather_levels(&reader->page.repetitions, begin, pick, &reader->gathered.repetitions);
  gather_levels(&reader->page.definitions, begin, pick, &reader->gathered.definitions);
  if (reader->column.conversion.kind != CONVERT_IMPOSSIBLE) {
    column_reader_skip_values(&reader->column, count_values(reader, reader->next_entry, begin));
    gather_values(reader, arena, pick_among_values(reader, arena, begin, pick));
  }
  reader->next_entry = begin + pick.span;
}

ALWAYS_INLINE int64_t picked_row(int64_t row, Pick pick, uint32_t index) {
  return row + (pick.positions == NULL ? index : pick.positions[index]);
}

/* Gathers the picked rows from the one at `first` on that start in the page. Returns their end. */
static uint32_t gather_rows(LeafReader *reader, Arena *arena, int64_t row, Pick pick,
                            uint32_t first) {
  uint32_t end = pick.positions == NULL ? (uint32_t)MIN(pick.count, reader->end_row - row) : first;
  while (end < pick.count && picked_row(row, pick, end) < reader->end_row) {
    end++;
  }
  uint32_t begin = row_start(reader, picked_row(row, pick, first));
  Pick entries = pick_all(row_start(reader, picked_row(row, pick, end - 1) + 1) - begin);
  if (pick.positions != NULL) {
    uint32_t *positions = ARENA_NEW(arena, uint32_t, entries.span);
    entries = (Pick){.span = entries.span, .positions = positions};
    for (uint32_t i = first; i < end; i++) {
      uint32_t stop = row_start(reader, row + pick.positions[i] + 1);
      for (uint32_t entry = row_start(reader, row + pick.positions[i]); entry < stop; entry++) {
        positions[entries.count++] = entry - begin;
      }
    }
  }
  gather_entries(reader, arena, begin, entries);
  return end;
}

/* Gathers what later pages hold of the row that was gathered last. */
static void finish_row(LeafReader *reader, Arena *arena) {
  int64_t next_row = reader->end_row;
  while (rows_may_span_pages(reader) && reader->end_row == next_row &&
         reader->next_entry == reader->page.definitions.size &&
         reader->column.end_row < reader->column.stream.chunk->value_count) {
    move_toward(reader, arena, next_row);
    gather_entries(reader, arena, 0, pick_all(row_start(reader, next_row)));
  }
}

static void forget_gathered(LeafReader *reader) {
  reader->gathered.repetitions.size = 0;
  reader->gathered.definitions.size = 0;
  reader->indices.size = 0;
  reader->values.size = 0;
  reader->safe_bytes = 0;
}

int64_t leaf_reader_reach(LeafReader *reader, int64_t row, uint32_t most_entries) {
  if (!rows_may_span_pages(reader)) {
    return column_reader_page_end(&reader->column, row);
  }
  forget_gathered(reader);
  while (row >= reader->end_row) {
    move_toward(reader, &(Arena){.context = reader->values.context}, row);
  }
  int64_t end = reader->end_row;
  while (end - row > 1 && row_start(reader, end) - row_start(reader, row) > most_entries) {
    end = row + (end - row) / 2;
  }
  return end;
}

LeafEntries leaf_reader_read(LeafReader *reader, Arena *arena, int64_t row, Pick pick) {
  forget_gathered(reader);
  for (uint32_t next = 0; next < pick.count;) {
    while (picked_row(row, pick, next) >= reader->end_row) {
      move_toward(reader, arena, picked_row(row, pick, next));
    }
    next = gather_rows(reader, arena, row, pick, next);
    finish_row(reader, arena);
  }
  Type type = reader->column.conversion.type;
  Vector values = {.type = type,
                   .storage = gathered_storage(type),
                   .values = buffer_reserve(&reader->values, 0)};
  uint32_t value_count = (uint32_t)(reader->values.size / storage_width(values.storage));
  if (reader->indices.size > 0) {
    values = reader->column.dictionary;
    values.indices = (const uint32_t *)reader->indices.data;
    value_count = gathered_index_count(reader);
  }
  return (LeafEntries){(uint32_t)reader->gathered.definitions.size,
                       reader->gathered.repetitions.data, reader->gathered.definitions.data, values,
                       value_count};
}
