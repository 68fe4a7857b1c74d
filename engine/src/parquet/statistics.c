#include "parquet/statistics.h"

#include <math.h>

enum {
  MAX_INDEX_BYTES = 64 << 20
};

/* The lists of a column index, by field id. */
enum {
  NULL_PAGES = 1,
  LOWEST_VALUES = 2,
  HIGHEST_VALUES = 3,
  NULL_COUNTS = 5,
  INDEX_FIELDS = 6,
};

/* Whether bounds in the field's own order are also bounds of the converted values. */
static bool order_is_usable(const ParquetFile *file, const ColumnReader *reader) {
  Annotation annotation = reader->field->annotation;
  switch (reader->conversion.kind) {
  case CONVERT_INT96:
  case CONVERT_UUID:
  case CONVERT_FLOAT16:
  case CONVERT_DAYS:
  case CONVERT_NARROW_DECIMAL:
  case CONVERT_NULLS_ONLY:
    return false;
  case CONVERT_DECIMAL_BYTES:
    return !file->misorders_decimals;
  case CONVERT_WIDEN_UNSIGNED:
  case CONVERT_UNSIGNED_LONG:
    return true;
  default:
    return annotation != ANNOTATION_UNSIGNED && annotation != ANNOTATION_UNORDERED &&
           annotation != ANNOTATION_FLOAT16 &&
           !(annotation == ANNOTATION_DECIMAL && plain_gives_views(reader->field));
  }
}

static bool bound_is_whole(const ColumnReader *reader, SeracBytes bound) {
  const ParquetField *field = reader->field;
  if (bound.data == NULL) {
    return false;
  }
  if (reader->conversion.kind == CONVERT_DECIMAL_BYTES) {
    /* A byte array may have been truncated, and would then be another number. */
    return field->physical == PHYSICAL_FIXED && bound.size == field->width &&
           bound.size <= sizeof(Int128);
  }
  if (plain_gives_views(field)) {
    return true;
  }
  if (field->physical == PHYSICAL_BOOLEAN) {
    return bound.size == 1 && bound.data[0] <= 1;
  }
  int64_t microseconds = 0;
  return bound.size == field->width &&
         !(reader->conversion.kind == CONVERT_MILLIS &&
           __builtin_mul_overflow((int64_t)load64(bound.data), 1000, &microseconds));
}

static Scalar convert_bound(const ColumnReader *reader, Arena *arena, SeracBytes bound) {
  const void *stored = memcpy(arena_allocate(arena, bound.size), bound.data, bound.size);
  if (plain_gives_views(reader->field)) {
    StringView *view = arena_allocate(arena, sizeof *view);
    *view = string_view(stored, (uint32_t)bound.size);
    stored = view;
  }
  Conversion conversion = reader->conversion;
  if (conversion.kind == CONVERT_DECIMAL_BYTES) {
    conversion.type.precision = DECIMAL_MAX_PRECISION; /* so that no bound raises */
  }
  Vector vector = conversion_apply(conversion, reader->stream.source, arena, stored, 1);
  return scalar_at(&vector, 0);
}

static void set_bounds(Statistics *known, const ColumnReader *reader, Arena *arena,
                       const SeracBytes bounds[2]) {
  if (!bound_is_whole(reader, bounds[0]) || !bound_is_whole(reader, bounds[1])) {
    return;
  }
  Type type = reader->conversion.type;
  known->lowest = convert_bound(reader, arena, bounds[0]);
  known->highest = convert_bound(reader, arena, bounds[1]);
  /* A writer that let NaN into one bound may have spoilt the other. */
  bool spoilt = (type.kind == TYPE_FLOAT || type.kind == TYPE_DOUBLE) &&
                (isnan(known->lowest.real) || isnan(known->highest.real));
  known->bounded = !spoilt && scalar_compare(type, &known->lowest, &known->highest) <= 0;
}

static bool may_have_nulls(const ParquetFile *file, const ParquetField *field, bool counted_none) {
  bool nested =
      field < file->schema.fields || field >= file->schema.fields + file->schema.field_count;
  return field->definition > 0 && (!counted_none || (nested && file->miscounts_nulls));
}

Statistics statistics_of_chunk(const ParquetFile *file, const ColumnReader *reader, Arena *arena) {
  const ParquetField *field = reader->field;
  const ParquetChunk *chunk = reader->stream.chunk;
  const ParquetStatistics *statistics = &chunk->statistics;
  bool has_bounds = statistics->bounds[0].size > 0 || statistics->signed_bounds[0].size > 0;
  Statistics known = {.may_have_nulls = may_have_nulls(file, field, statistics->null_count == 0),
                      .may_have_values = field->definition == 0 || has_bounds ||
                                         statistics->null_count != chunk->value_count};
  if (!order_is_usable(file, reader)) {
    return known;
  }
  if (field->ordered && statistics->bounds[0].data != NULL) {
    set_bounds(&known, reader, arena, statistics->bounds);
  } else if (!plain_gives_views(field) && field->annotation != ANNOTATION_UNSIGNED) {
    set_bounds(&known, reader, arena, statistics->signed_bounds);
  }
  return known;
}

/* Sets a cursor on the first element of each list. One that is absent, or has the wrong length,
 * is failed. */
static void find_lists(Thrift thrift, uint32_t page_count, Thrift lists[INDEX_FIELDS]) {
  for (size_t i = 0; i < INDEX_FIELDS; i++) {
    lists[i] = (Thrift){thrift.end, thrift.end, true};
  }
  for (ThriftField field = {0}; thrift_next_field(&thrift, &field);) {
    if (field.id > 0 && field.id < INDEX_FIELDS) {
      Thrift *list = &lists[field.id];
      *list = thrift;
      thrift_require(list, thrift_list(list, field.type).count == page_count);
    }
    thrift_skip(&thrift, field.type);
  }
}

const Statistics *statistics_of_pages(const ParquetFile *file, ColumnReader *reader, Arena *arena) {
  PageStream *stream = &reader->stream;
  ByteRange range = stream->chunk->column_index;
  if (stream->locations == NULL || range.size == 0 || range.size > MAX_INDEX_BYTES ||
      !source_holds(stream->source, range)) {
    return NULL;
  }
  const uint8_t *bytes = source_view(stream->source, &stream->window, range, 0);
  Thrift lists[INDEX_FIELDS];
  find_lists((Thrift){bytes, bytes + range.size, false}, stream->location_count, lists);
  bool ordered = reader->field->ordered && order_is_usable(file, reader);
  Statistics *pages = ARENA_NEW(arena, Statistics, stream->location_count);
  for (uint32_t i = 0; i < stream->location_count; i++) {
    int64_t rows = stream->locations[i].end_row - (i == 0 ? 0 : stream->locations[i - 1].end_row);
    bool null_page = thrift_integer(&lists[NULL_PAGES], THRIFT_BYTE) == 1;
    int64_t null_count = thrift_integer(&lists[NULL_COUNTS], THRIFT_INT64);
    SeracBytes bounds[] = {thrift_binary(&lists[LOWEST_VALUES], THRIFT_BINARY),
                           thrift_binary(&lists[HIGHEST_VALUES], THRIFT_BINARY)};
    bool counted = !lists[NULL_COUNTS].failed;
    /* Some writers call every page null when they have no statistics, so the count must agree. */
    pages[i] = (Statistics){.may_have_nulls = may_have_nulls(
                                file, reader->field, !null_page && counted && null_count == 0),
                            .may_have_values = !(null_page && counted && null_count == rows)};
    if (ordered && !null_page && !lists[NULL_PAGES].failed) {
      set_bounds(&pages[i], reader, arena, bounds);
    }
  }
  return pages;
}
