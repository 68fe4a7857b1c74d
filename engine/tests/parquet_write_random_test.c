/* Seeded flat tables under random options: the rows come back, and all metadata is true to them. */
#include <math.h>
#include <stdio.h>

#include "base/cpu.h"
#include "parquet/bloom_block.h"
#include "parquet/page_stream.h"
#include "parquet/pruning.h"
#include "varied_rows.h"
#include "written_file.h"

enum {
  SEEDS = 120,
  FIXED_BYTES = 5,
  STRING_COLUMN = 9,
  /* The columns that follow those of varied_schema. */
  SMALL_DECIMAL = 15,
  NINE_BYTE_DECIMAL,
  UUID_COLUMN,
  FIXED_COLUMN,
  TIME_COLUMN,
  COLUMN_COUNT,
};

/* A column and its rows. */
typedef struct {
  Arena *arena;
  const ParquetColumn *column;
  const Vector *vector;
} Subject;

/* What some rows hold. The bounds are rows, or negative. */
typedef struct {
  int64_t null_count;
  int64_t nan_count;
  int64_t lowest;
  int64_t highest;
} Facts;

/* Only valid text has exact bounds. */
static StringView as_ascii(Arena *arena, const StringView *string) {
  uint8_t *bytes = arena_allocate(arena, string->size);
  for (uint32_t i = 0; i < string->size; i++) {
    bytes[i] = string_data(string)[i] / 2;
  }
  return string_view(bytes, string->size);
}

/* Makes the columns that need values of their own kind. */
static void derive(Arena *arena, Vector *columns, uint32_t count) {
  int64_t *small = ARENA_NEW(arena, int64_t, count);
  StringView *uuids = ARENA_NEW(arena, StringView, count);
  StringView *texts = ARENA_NEW(arena, StringView, count);
  StringView *fixed = ARENA_NEW(arena, StringView, count);
  for (uint32_t i = 0; i < count; i++) {
    small[i] = *(const int64_t *)vector_value(&columns[SMALL_DECIMAL], i) % 1000000000;
    uint64_t seed = load64(vector_value(&columns[UUID_COLUMN], i));
    char *text = arena_allocate(arena, UUID_TEXT_BYTES + 1);
    (void)snprintf(text, UUID_TEXT_BYTES + 1, "%08x-00ff-4abc-9def-0000%08x",
                   (uint32_t)(seed >> 32), (uint32_t)seed);
    uuids[i] = string_view((const uint8_t *)text, UUID_TEXT_BYTES);
    fixed[i] = string_view(vector_value(&columns[FIXED_COLUMN], i), FIXED_BYTES);
    texts[i] = as_ascii(arena, vector_value(&columns[STRING_COLUMN], i));
  }
  columns[STRING_COLUMN] = vector_flat(T_STRING, texts, columns[STRING_COLUMN].nulls);
  columns[SMALL_DECIMAL] = vector_flat(T_DECIMAL(9, 2), small, columns[SMALL_DECIMAL].nulls);
  columns[NINE_BYTE_DECIMAL].type = T_DECIMAL(20, 0);
  columns[UUID_COLUMN] = vector_flat(T_STRING, uuids, columns[UUID_COLUMN].nulls);
  columns[FIXED_COLUMN] =
      vector_flat((Type){.kind = TYPE_BINARY}, fixed, columns[FIXED_COLUMN].nulls);
}

static Batch draw_rows(Fixture *fixture) {
  Type types[COLUMN_COUNT];
  assert_int_equal(varied_schema().count, SMALL_DECIMAL);
  for (uint32_t i = 0; i < COLUMN_COUNT; i++) {
    types[i] = i < SMALL_DECIMAL ? varied_schema().types[i] : T_LONG;
  }
  uint32_t count = varied_below(fixture, varied_below(fixture, 4) == 0 ? 20 : 2500);
  Batch rows = varied_rows(fixture, (Schema){types, COLUMN_COUNT}, count);
  derive(&fixture->arena, (Vector *)rows.columns, count);
  return rows;
}

static const ParquetColumn *draw_columns(Fixture *fixture, Batch rows) {
  Type types[COLUMN_COUNT];
  for (uint32_t i = 0; i < COLUMN_COUNT; i++) {
    types[i] = rows.columns[i].type;
  }
  ParquetColumn *columns = written_columns(fixture, (Schema){types, COLUMN_COUNT});
  for (uint32_t i = 0; i < COLUMN_COUNT; i++) {
    columns[i].required = rows.columns[i].nulls == NULL && varied_below(fixture, 2);
    columns[i].no_dictionary = varied_below(fixture, 5) == 0;
    columns[i].no_statistics = varied_below(fixture, 8) == 0;
    columns[i].bloom_filter = varied_below(fixture, 3) == 0;
    columns[i].bloom_ndv = varied_below(fixture, 2) ? 0 : varied_below(fixture, 3000);
  }
  columns[UUID_COLUMN].store_as = STORE_AS_UUID;
  columns[FIXED_COLUMN].store_as = STORE_AS_FIXED;
  columns[FIXED_COLUMN].fixed_bytes = FIXED_BYTES;
  columns[TIME_COLUMN].store_as = STORE_AS_TIME;
  return columns;
}

static bool is_real(const Subject *subject) {
  return subject->vector->storage == STORAGE_FLOAT || subject->vector->storage == STORAGE_DOUBLE;
}

static bool is_less(const Subject *subject, int64_t left_row, int64_t right_row) {
  Scalar left = scalar_at(subject->vector, (uint32_t)left_row);
  Scalar right = scalar_at(subject->vector, (uint32_t)right_row);
  if (is_real(subject) && left.real == right.real) {
    return signbit(left.real) && !signbit(right.real);
  }
  return scalar_compare(subject->column->type, &left, &right) < 0;
}

static Facts facts_of(const Subject *subject, int64_t first, int64_t end) {
  Facts facts = {.lowest = -1, .highest = -1};
  for (int64_t row = first; row < end; row++) {
    if (vector_is_null(subject->vector, (uint32_t)row)) {
      facts.null_count++;
    } else if (is_real(subject) && isnan(scalar_at(subject->vector, (uint32_t)row).real)) {
      facts.nan_count++;
    } else {
      facts.lowest = facts.lowest < 0 || is_less(subject, row, facts.lowest) ? row : facts.lowest;
      facts.highest =
          facts.highest < 0 || is_less(subject, facts.highest, row) ? row : facts.highest;
    }
  }
  return facts;
}

/* A row's value as a file stores it, in memory of its own. */
static SeracBytes stored_value(const Subject *subject, int64_t row) {
  SeracBytes value = vector_value_bytes(subject->vector, (uint32_t)row);
  uint8_t *bytes = memcpy(arena_allocate(subject->arena, value.size), value.data, value.size);
  uint32_t precision = subject->column->type.precision;
  if (subject->column->store_as == STORE_AS_UUID) {
    const uint8_t *digits = value.data;
    for (size_t i = 0; i < UUID_BYTES; i++, digits += 2) {
      digits += *digits == '-';
      bytes[i] = (uint8_t)((digits[0] % 16 + digits[0] / 64 * 9) * 16 + digits[1] % 16 +
                           digits[1] / 64 * 9);
    }
    return (SeracBytes){bytes, UUID_BYTES};
  }
  if (precision > DECIMAL_INT64_PRECISION) {
    size_t width = precision == 20 ? 9 : 16;
    for (size_t i = 0; i < width; i++) {
      bytes[width - 1 - i] = (uint8_t)(scalar_at(subject->vector, (uint32_t)row).integer >> 8 * i);
    }
    return (SeracBytes){bytes, width};
  }
  return (SeracBytes){bytes, precision == 9 ? 4 : value.size};
}

/* With a `zero_sign`, a zero must be stated with that last byte. */
static void assert_bound(const Subject *subject, SeracBytes actual, int64_t row, int zero_sign) {
  if (row < 0) {
    assert_null(actual.data);
    return;
  }
  SeracBytes expected = stored_value(subject, row);
  if (zero_sign >= 0 && is_real(subject) && scalar_at(subject->vector, (uint32_t)row).real == 0) {
    ((uint8_t *)expected.data)[expected.size - 1] = (uint8_t)zero_sign;
  }
  assert_non_null(actual.data);
  assert_int_equal(actual.size, expected.size);
  assert_memory_equal(actual.data, expected.data, expected.size);
}

static void check_leaf_metrics(const Subject *subject, const ParquetLeafMetrics *metrics,
                               uint32_t count) {
  Facts facts = facts_of(subject, 0, count);
  assert_ptr_equal(metrics->column, subject->column);
  assert_int_equal(metrics->value_count, count);
  assert_int_equal(metrics->null_count, facts.null_count);
  assert_int_equal(metrics->nan_count, facts.nan_count);
  assert_bound(subject, metrics->lowest, facts.lowest, -1);
  assert_bound(subject, metrics->highest, facts.highest, -1);
}

static Thrift thrift_at(const WrittenFile *file, ByteRange range) {
  assert_true(range.offset + range.size <= file->bytes.size);
  return (Thrift){file->bytes.data + range.offset, file->bytes.data + range.offset + range.size,
                  false};
}

/* Follows the order of pages' bounds: 1 while it may be ascending, 2 while descending. */
static int narrow_order(const Subject *subject, int orders, Facts previous, Facts page) {
  Scalar ends[] = {scalar_at(subject->vector, (uint32_t)previous.lowest),
                   scalar_at(subject->vector, (uint32_t)page.lowest),
                   scalar_at(subject->vector, (uint32_t)previous.highest),
                   scalar_at(subject->vector, (uint32_t)page.highest)};
  for (size_t i = 0; i < COUNT_OF(ends); i += 2) {
    int order = scalar_compare(subject->column->type, &ends[i], &ends[i + 1]);
    orders &= order < 0 ? 1 : order > 0 ? 2 : 3;
  }
  return orders;
}

static void check_column_index(const Subject *subject, Thrift index, const PageStream *stream,
                               int64_t first_row) {
  Thrift fields[6] = {0};
  for (ThriftField field = {0}; thrift_next_field(&index, &field);) {
    assert_in_range(field.id, 1, 5);
    fields[field.id] = index;
    if (field.type == THRIFT_LIST) {
      assert_int_equal(thrift_list(&fields[field.id], field.type).count, stream->location_count);
    }
    thrift_skip(&index, field.type);
  }
  assert_true(!index.failed && index.next == index.end);
  int orders = 3;
  Facts previous = {.lowest = -1};
  for (int64_t page = 0, start = 0; page < stream->location_count; page++) {
    int64_t end = stream->locations[page].end_row;
    Facts facts = facts_of(subject, first_row + start, first_row + end);
    SeracBytes lowest = thrift_binary(&fields[2], THRIFT_BINARY);
    SeracBytes highest = thrift_binary(&fields[3], THRIFT_BINARY);
    assert_int_equal(thrift_integer(&fields[1], THRIFT_BYTE) == 1, facts.lowest < 0);
    assert_int_equal(thrift_integer(&fields[5], THRIFT_INT64), facts.null_count);
    if (facts.lowest >= 0) {
      assert_bound(subject, lowest, facts.lowest, 0x80);
      assert_bound(subject, highest, facts.highest, 0);
      orders = previous.lowest < 0 ? orders : narrow_order(subject, orders, previous, facts);
      previous = facts;
    }
    start = end;
  }
  assert_int_equal(thrift_integer(&fields[4], THRIFT_INT32), orders == 3 ? 1 : orders);
}

/* Walks the pages by their headers, which must agree with the offset index and the options. */
static void check_pages(const WrittenFile *file, const Subject *subject, PageStream *stream) {
  PageStream walk = *stream;
  walk.locations = NULL;
  walk.window = (SourceWindow){.bytes.context = file->fixture->context};
  bool all_coded = true;
  for (uint32_t page = 0; page < stream->location_count;) {
    uint64_t offset = walk.next_offset;
    page_stream_next(&walk);
    assert_true(walk.page.has_checksum);
    if (walk.page.type == PAGE_DICTIONARY) {
      assert_false(subject->column->no_dictionary);
      assert_in_range(walk.page.size, 1, file->options.dictionary_bytes);
      continue;
    }
    assert_int_equal(walk.page.type, file->options.pages_v2 ? PAGE_DATA_V2 : PAGE_DATA);
    assert_in_range(walk.page.value_count, 1, file->options.page_rows);
    assert_in_range(walk.page.size, 0, file->options.page_bytes + 64);
    assert_int_equal(stream->locations[page].offset, offset);
    assert_int_equal(stream->locations[page++].end_row, walk.end_row);
    all_coded &= encoding_uses_dictionary(walk.page.encoding);
  }
  assert_int_equal(walk.next_offset, stream->chunk->pages.offset + stream->chunk->pages.size);
  assert_int_equal(stream->chunk->all_dictionary, all_coded);
}

static void check_bloom_filter(const WrittenFile *file, const Subject *subject, uint64_t offset,
                               const ParquetRowGroup *group) {
  Thrift header = thrift_at(file, (ByteRange){offset, file->bytes.size - offset});
  uint32_t size = 0;
  for (ThriftField field = {0}; thrift_next_field(&header, &field);) {
    if (field.id == 1) {
      size = thrift_count(&header, field.type);
    } else {
      assert_int_equal(thrift_union(&header, field.type), 1);
    }
  }
  assert_in_range(size, BLOOM_BLOCK_BYTES, MAX(file->options.bloom_max_bytes, BLOOM_BLOCK_BYTES));
  for (int64_t row = group->first_row; row < group->first_row + group->row_count; row++) {
    if (!vector_is_null(subject->vector, (uint32_t)row)) {
      SeracBytes value = stored_value(subject, row);
      uint64_t hash = bloom_hash(value.data, value.size);
      const uint8_t *block =
          header.next + bloom_block(hash, size / BLOOM_BLOCK_BYTES) * BLOOM_BLOCK_BYTES;
      for (size_t word = 0; word < BLOOM_BLOCK_WORDS; word++) {
        assert_true(load32(block + 4 * word) >> bloom_bit(hash, word) & 1);
      }
    }
  }
}

static void check_chunk(const WrittenFile *file, const Subject *subject, ParquetFile *footer,
                        uint32_t leaf) {
  const ParquetRowGroup *group = &footer->row_group;
  const ParquetChunk *chunk = &group->chunks[leaf];
  const ParquetColumn *column = subject->column;
  Facts facts = facts_of(subject, group->first_row, group->first_row + group->row_count);
  bool stated = !column->no_statistics && facts.nan_count == 0 &&
                (column->store_as != STORE_AS_UUID || facts.lowest < 0);
  assert_int_equal(chunk->codec, file->options.codec);
  assert_int_equal(chunk->statistics.null_count, column->no_statistics ? -1 : facts.null_count);
  assert_bound(subject, chunk->statistics.bounds[0], stated ? facts.lowest : -1, 0x80);
  assert_bound(subject, chunk->statistics.bounds[1], stated ? facts.highest : -1, 0);

  PageStream stream = {.window.bytes.context = file->fixture->context};
  page_stream_open(&stream, footer, footer->schema.leaves[leaf]);
  page_stream_load_index(&stream, subject->arena);
  assert_non_null(stream.locations);
  check_pages(file, subject, &stream);
  assert_int_equal(chunk->column_index.size > 0, stated);
  if (stated) {
    check_column_index(subject, thrift_at(file, chunk->column_index), &stream, group->first_row);
  }

  bool filtered = column->bloom_filter && column->type.kind != TYPE_BOOLEAN &&
                  !chunk->all_dictionary && facts.null_count < group->row_count;
  assert_int_equal(chunk->bloom_filter_offset > 0, filtered);
  if (filtered) {
    check_bloom_filter(file, subject, chunk->bloom_filter_offset, group);
  }
}

static void check_metadata(const WrittenFile *file, Batch rows) {
  ParquetFile *footer = written_footer(file);
  assert_int_equal(file->metrics.leaf_count, COLUMN_COUNT - 1); /* not the first, of TYPE_NULL */
  assert_int_equal(footer->row_groups_left, file->metrics.row_group_count);
  for (uint32_t leaf = 0; leaf < file->metrics.leaf_count; leaf++) {
    Subject subject = {&file->fixture->arena, &file->options.columns[leaf + 1],
                       &rows.columns[leaf + 1]};
    const ParquetField *field = footer->schema.leaves[leaf];
    assert_true(field->ordered && parquet_field_is_named(field, subject.column->name));
    assert_int_equal(field->definition, !subject.column->required);
    check_leaf_metrics(&subject, &file->metrics.leaves[leaf], rows.row_count);
    uint64_t bytes = 0;
    parquet_file_rewind(footer);
    for (uint32_t group = 0; parquet_file_next_row_group(footer); group++) {
      const ParquetChunk *chunks = footer->row_group.chunks;
      assert_int_equal(chunks[0].pages.offset, file->metrics.row_group_offsets[group]);
      check_chunk(file, &subject, footer, leaf);
      bytes += chunks[leaf].pages.size;
    }
    assert_int_equal(file->metrics.leaves[leaf].bytes, bytes);
  }
}

static void write_and_check(void *argument) {
  Fixture *fixture = argument;
  Batch rows = draw_rows(fixture);
  const ParquetColumn *columns = draw_columns(fixture, rows);
  WrittenFile *file =
      written_file(fixture, written_random_options(fixture, columns, COLUMN_COUNT), rows);
  written_assert_rows(file, rows);
  check_metadata(file, rows);
}

static void test_random_tables(void **state) {
  (void)state;
  for (uint64_t seed = 1; seed <= SEEDS; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed;
    cpu_allow_simd(seed % 2 == 0);
    if (!context_try(fixture->context, write_and_check, fixture)) {
      fail_msg("seed %d: %s", (int)seed, context_error(fixture->context)->message);
    }
    fixture_destroy(fixture);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_random_tables)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
