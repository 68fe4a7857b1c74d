#include "parquet/reader.h"

#include "parquet/statistics.h"
#include "parquet/stored_column.h"

/* Larger than a batch, so that a selective filter still fills batches; small enough for L2. */
enum {
  WINDOW_ROWS = 10240
};

typedef struct {
  StoredColumn reader;
  bool filtered;
  bool returned;
  bool stored;             /* it is needed, and this file has it */
  const Statistics *pages; /* by the column index, or NULL */
  bool fetched;            /* for the whole window */
} Column;

struct ParquetReader {
  Context *context;
  ReadRequest request;
  ParquetReadOptions options;
  uint32_t batch_rows;
  RowFilter *filter;
  bool has_filter;
  Column *columns;
  ParquetSkips skips;

  ParquetFile *file;
  const ParquetBinding *bindings;
  ByteRange split;

  Arena group_arena;
  int64_t group_rows;     /* zero between row groups */
  Statistics *statistics; /* of each filtered column: in the row group, or in its latest page */
  bool judges_pages;

  Arena window_arena;
  int64_t window_start; /* within the row group */
  int64_t window_end;
  Vector *vectors; /* of the fetched columns */
  Batch survivors;
  uint32_t returned_count; /* of the survivors */
};

ParquetReader *parquet_reader_create(Context *context, const ReadRequest *request,
                                     ParquetReadOptions options, uint32_t batch_rows) {
  uint32_t count = request->schema.count;
  RowConditions conditions = request->conditions;
  ParquetReader *reader = CONTEXT_NEW(context, ParquetReader, 1);
  *reader =
      (ParquetReader){.context = context,
                      .request = *request,
                      .options = options,
                      .batch_rows = batch_rows,
                      .filter = row_filter_create(context, request->schema, conditions),
                      .has_filter = conditions.conditions.count + conditions.key_filter_count > 0,
                      .columns = CONTEXT_NEW(context, Column, count),
                      .group_arena.context = context,
                      .statistics = CONTEXT_NEW(context, Statistics, count),
                      .window_arena.context = context,
                      .vectors = CONTEXT_NEW(context, Vector, count)};
  Codecs *codecs = codecs_create(context);
  for (uint32_t i = 0; i < count; i++) {
    stored_column_init(&reader->columns[i].reader, context, codecs);
    reader->columns[i].filtered = row_filter_names(reader->filter, i);
  }
  for (uint32_t i = 0; i < request->output_count; i++) {
    reader->columns[request->output[i]].returned = true;
  }
  return reader;
}

ParquetSkips parquet_reader_take_skips(ParquetReader *reader) {
  ParquetSkips skips = reader->skips;
  reader->skips = (ParquetSkips){0};
  return skips;
}

void parquet_reader_release(ParquetReader *reader) {
  for (uint32_t i = 0; i < reader->request.schema.count; i++) {
    stored_column_release(&reader->columns[i].reader);
  }
  arena_release(&reader->group_arena);
  arena_release(&reader->window_arena);
}

static bool uses_page_indexes(const ParquetReader *reader) {
  return reader->has_filter && reader->options.prune_pages;
}

/* Announces what the open columns may read of the file's current row group. */
static void plan_reads(ParquetReader *reader) {
  size_t most = 0;
  for (uint32_t i = 0; i < reader->request.schema.count; i++) {
    most += (size_t)stored_column_chunk_count(&reader->columns[i].reader) * 3;
  }
  ByteRange *ranges = ARENA_NEW(&reader->group_arena, ByteRange, most);
  size_t count = 0;
  for (uint32_t i = 0; i < reader->request.schema.count; i++) {
    Column *column = &reader->columns[i];
    for (uint32_t leaf = 0; leaf < stored_column_chunk_count(&column->reader); leaf++) {
      const PageStream *stream = stored_column_stream(&column->reader, leaf);
      const ParquetChunk *chunk = stream->chunk;
      if (!page_stream_is_cached(stream)) {
        ranges[count++] = chunk->pages;
      }
      if (uses_page_indexes(reader) && chunk->offset_index.size > 0) {
        ranges[count++] = chunk->offset_index;
      }
      if (uses_page_indexes(reader) && column->reader.flat && column->filtered &&
          chunk->column_index.size > 0) {
        ranges[count++] = chunk->column_index;
      }
    }
  }
  source_plan(&reader->file->source, ranges, count);
}

static void open_columns(ParquetReader *reader) {
  static const ParquetBinding unread;
  arena_reset(&reader->group_arena);
  for (uint32_t i = 0; i < reader->request.schema.count; i++) {
    Column *column = &reader->columns[i];
    column->pages = NULL;
    stored_column_open(&column->reader, reader->file,
                       column->stored ? &reader->bindings[i] : &unread);
  }
  plan_reads(reader);
}

static bool statistics_admit(ParquetReader *reader) {
  for (uint32_t i = 0; i < reader->request.schema.count; i++) {
    const Column *column = &reader->columns[i];
    if (column->filtered && column->reader.flat && !reader->options.ignores_statistics) {
      reader->statistics[i] =
          statistics_of_chunk(reader->file, &column->reader.leaf, &reader->group_arena);
    } else if (column->filtered) {
      reader->statistics[i] = column->stored
                                  ? (Statistics){.may_have_nulls = true, .may_have_values = true}
                                  : statistics_of_constant(&reader->bindings[i].constant);
    }
  }
  return row_filter_judge(reader->filter, reader->statistics);
}

static bool bloom_filters_admit(ParquetReader *reader) {
  bool found = false;
  for (uint32_t i = 0; i < reader->request.schema.count; i++) {
    const ParquetBinding *binding = &reader->bindings[i];
    if (reader->columns[i].filtered && reader->columns[i].reader.flat) {
      reader->statistics[i].bloom_filter = bloom_filter_open(reader->file, &reader->group_arena,
                                                             binding->field, binding->conversion);
      found = found || reader->statistics[i].bloom_filter != NULL;
    }
  }
  return !found || row_filter_judge(reader->filter, reader->statistics);
}

static bool dictionaries_admit(ParquetReader *reader) {
  for (uint32_t i = 0; i < reader->request.schema.count; i++) {
    Column *column = &reader->columns[i];
    if (column->reader.flat && column->reader.leaf.stream.chunk->all_dictionary &&
        row_filter_tests_entries(reader->filter, i)) {
      const Vector *dictionary = column_reader_dictionary(&column->reader.leaf);
      arena_reset(&reader->window_arena);
      if (dictionary->entry_count > 0 &&
          !row_filter_admits_dictionary(reader->filter, &reader->window_arena, i, dictionary,
                                        reader->statistics[i].may_have_nulls)) {
        return false;
      }
    }
  }
  return true;
}

/* Before any page is read, since an index passes through its column's window. */
static void load_page_indexes(ParquetReader *reader) {
  reader->judges_pages = false;
  for (uint32_t i = 0; uses_page_indexes(reader) && i < reader->request.schema.count; i++) {
    Column *column = &reader->columns[i];
    for (uint32_t leaf = 0; leaf < stored_column_chunk_count(&column->reader); leaf++) {
      page_stream_load_index(stored_column_stream(&column->reader, leaf), &reader->group_arena);
    }
    if (column->reader.flat && column->filtered) {
      column->pages = statistics_of_pages(reader->file, &column->reader.leaf, &reader->group_arena);
      reader->judges_pages = reader->judges_pages || column->pages != NULL;
    }
  }
}

/* Returns false if no row of the file's current row group can pass. */
static bool open_row_group(ParquetReader *reader) {
  open_columns(reader);
  row_filter_revive(reader->filter);
  if (!statistics_admit(reader) ||
      (reader->options.prune_by_bloom_filter && !bloom_filters_admit(reader))) {
    return false;
  }
  load_page_indexes(reader);
  return !reader->options.prune_by_dictionary || dictionaries_admit(reader);
}

static bool is_in_split(const ParquetReader *reader) {
  const ParquetRowGroup *group = &reader->file->row_group;
  return group->row_count > 0 && group->midpoint >= reader->split.offset &&
         group->midpoint - reader->split.offset < reader->split.size;
}

/* Tells the source of each row group that statistics admit, and goes back to the first. */
static void expect_row_groups(ParquetReader *reader) {
  while (parquet_file_next_row_group(reader->file)) {
    if (is_in_split(reader)) {
      open_columns(reader);
      if (statistics_admit(reader)) {
        source_expect(&reader->file->source);
      }
    }
  }
  parquet_file_rewind(reader->file);
}

void parquet_reader_start(ParquetReader *reader, ParquetFile *file, const ParquetBinding *bindings,
                          ByteRange split) {
  reader->file = file;
  reader->bindings = bindings;
  reader->split = split;
  reader->group_rows = 0;
  reader->survivors.row_count = 0;
  reader->returned_count = 0;
  for (uint32_t i = 0; i < reader->request.schema.count; i++) {
    Column *column = &reader->columns[i];
    column->stored = (column->filtered || column->returned) && bindings[i].field != NULL;
  }
  if (source_fetches_ahead(&file->source)) {
    expect_row_groups(reader);
  }
}

bool parquet_reader_next_row_group(ParquetReader *reader) {
  reader->group_rows = 0;
  while (reader->file != NULL && parquet_file_next_row_group(reader->file)) {
    context_check_cancelled(reader->context);
    const ParquetRowGroup *group = &reader->file->row_group;
    if (!is_in_split(reader)) {
      continue;
    }
    if (open_row_group(reader)) {
      source_begin(&reader->file->source);
      reader->group_rows = group->row_count;
      reader->window_end = 0;
      RowsListener listener = reader->request.listener;
      if (listener.entering != NULL) {
        listener.entering(listener.state, group->first_row, group->row_count);
      }
      return true;
    }
    reader->skips.pruned_rows += group->row_count;
    reader->skips.pruned_row_groups++;
  }
  return false;
}

/* The size of the first of the fewest equal parts that each have no more than `most`. */
static uint32_t even_share(int64_t total, uint32_t most) {
  int64_t parts = (total + most - 1) / most;
  return (uint32_t)((total + parts - 1) / parts);
}

static void fetch_column(void *state, uint32_t index) {
  ParquetReader *reader = state;
  Column *column = &reader->columns[index];
  if (!column->fetched) {
    uint32_t count = (uint32_t)(reader->window_end - reader->window_start);
    reader->vectors[index] = column->stored
                                 ? stored_column_read(&column->reader, &reader->window_arena,
                                                      reader->window_start, pick_all(count))
                                 : reader->bindings[index].constant;
    column->fetched = true;
  }
}

/* Returns where the first of the pages at the window's start ends, and notes their statistics. */
static int64_t visit_pages(ParquetReader *reader) {
  int64_t end = reader->group_rows;
  for (uint32_t i = 0; i < reader->request.schema.count; i++) {
    Column *column = &reader->columns[i];
    column->fetched = false;
    if (column->stored && (column->filtered || !reader->options.late_decoding)) {
      int64_t page_end = stored_column_reach(&column->reader, reader->window_start);
      end = MIN(end, page_end);
    }
    if (column->pages != NULL) {
      reader->statistics[i] = column->pages[column->reader.leaf.stream.location];
    }
  }
  return end;
}

static void next_window(ParquetReader *reader) {
  arena_reset(&reader->window_arena);
  reader->window_start = reader->window_end;
  reader->window_end = visit_pages(reader);
  reader->survivors = (Batch){reader->vectors, reader->request.schema.count, 0, NULL};
  reader->returned_count = 0;
  int64_t available = reader->window_end - reader->window_start;
  if (reader->judges_pages && !row_filter_judge(reader->filter, reader->statistics)) {
    reader->skips.pruned_rows += available;
    return;
  }
  bool decodes_window = reader->has_filter || !reader->options.late_decoding;
  uint32_t most = decodes_window ? MAX(WINDOW_ROWS, reader->batch_rows) : INT32_MAX;
  reader->survivors.row_count = even_share(available, most);
  reader->window_end = reader->window_start + reader->survivors.row_count;
  for (uint32_t i = 0; !reader->options.late_decoding && i < reader->request.output_count; i++) {
    fetch_column(reader, reader->request.output[i]);
  }
  reader->skips.filtered_rows += row_filter_apply(reader->filter, &reader->window_arena,
                                                  &reader->survivors, fetch_column, reader);
}

/* How many rows from `row` on lie in the same page of every column that is still to be decoded. */
static uint32_t rows_in_common_pages(ParquetReader *reader, int64_t row) {
  int64_t end = reader->window_end;
  for (uint32_t i = 0; i < reader->request.output_count; i++) {
    Column *column = &reader->columns[reader->request.output[i]];
    if (column->stored && !column->fetched) {
      int64_t page_end = stored_column_reach(&column->reader, row);
      end = MIN(end, page_end);
    }
  }
  return (uint32_t)(end - row);
}

/* Takes a batch's worth of survivors, starting with the one at `first` in the window. */
static Pick take_survivors(ParquetReader *reader, Arena *arena, uint32_t first) {
  uint32_t reach = rows_in_common_pages(reader, reader->window_start + first);
  uint32_t left = reader->survivors.row_count - reader->returned_count;
  uint32_t count = even_share(MIN(left, reach), reader->batch_rows);
  if (reader->survivors.selection == NULL) {
    return pick_all(count);
  }
  const uint32_t *selection = reader->survivors.selection + reader->returned_count;
  while (selection[count - 1] - first >= reach) {
    count--;
  }
  uint32_t span = selection[count - 1] - first + 1;
  if (span == count) {
    return pick_all(count);
  }
  uint32_t *positions = ARENA_NEW(arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    positions[i] = selection[i] - first;
  }
  return (Pick){span, positions, count, false};
}

/* Strings stay dictionaries. Numbers cost less flat than behind an index in every later kernel. */
static Vector read_output(ParquetReader *reader, Arena *arena, uint32_t index, uint32_t first,
                          Pick pick) {
  Column *column = &reader->columns[index];
  if (!column->stored) {
    return reader->bindings[index].constant;
  }
  Vector vector;
  if (column->fetched) {
    vector = pick_rows(pick, arena, vector_slice(&reader->vectors[index], first));
  } else {
    vector = stored_column_read(&column->reader, arena, reader->window_start + first, pick);
  }
  bool flatten = vector.form == VECTOR_DICTIONARY && vector.storage != STORAGE_STRING;
  return flatten ? vector_flatten(arena, &vector, pick.count) : vector;
}

static FileRows next_rows(ParquetReader *reader, Arena *arena) {
  const ReadRequest *request = &reader->request;
  const uint32_t *selection = reader->survivors.selection;
  uint32_t first = selection == NULL ? reader->returned_count : selection[reader->returned_count];
  Pick pick = take_survivors(reader, arena, first);
  reader->returned_count += pick.count;
  Vector *decoded = ARENA_NEW(arena, Vector, request->schema.count);
  for (uint32_t i = 0; i < request->schema.count; i++) {
    if (reader->columns[i].returned) {
      decoded[i] = read_output(reader, arena, i, first, pick);
    }
  }
  Vector *output = ARENA_NEW(arena, Vector, request->output_count);
  for (uint32_t i = 0; i < request->output_count; i++) {
    output[i] = decoded[request->output[i]];
  }
  return (FileRows){{output, request->output_count, pick.count, NULL},
                    reader->file->row_group.first_row + reader->window_start + first,
                    pick.positions};
}

bool parquet_reader_next(ParquetReader *reader, Arena *arena, FileRows *rows) {
  while (reader->returned_count == reader->survivors.row_count) {
    context_check_cancelled(reader->context);
    if (reader->window_end >= reader->group_rows && !parquet_reader_next_row_group(reader)) {
      return false;
    }
    next_window(reader);
  }
  *rows = next_rows(reader, arena);
  return true;
}
