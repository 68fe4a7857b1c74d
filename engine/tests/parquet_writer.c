#include "parquet_writer.h"

#include <libdeflate.h>
#include <math.h>
#include <xxhash.h>

#include "parquet/pruning.h"
#include "parquet_schema_writer.h"

enum {
  BLOOM_BLOCKS = 64
};

typedef struct {
  Fixture *fixture;
  TestLayout layout;
  Buffer file;
  const TestColumn *column; /* the one being written, and its rows */
  Vector values;
} Writer;

typedef struct {
  SeracBytes bounds[2]; /* NULL data if there is no value but NaN */
  uint32_t null_count;
} WrittenStatistics;

static Buffer new_buffer(const Writer *writer) {
  Buffer buffer = {.context = writer->fixture->context};
  buffer_reserve(&buffer, 64);
  return buffer;
}

static SeracBytes stored_value(const Writer *writer, uint32_t row) {
  const TestColumn *column = writer->column;
  SeracBytes value = vector_value_bytes(&writer->values, row);
  if (value.data == NULL || writer->values.type.kind != TYPE_DECIMAL) {
    return value;
  }
  if (column->physical <= PHYSICAL_INT64) {
    return (SeracBytes){value.data, column->physical == PHYSICAL_INT32 ? 4 : 8};
  }
  Int128 number = scalar_at(&writer->values, row).integer;
  size_t size = MAX(column->width, 1);
  while (column->width == 0 && (UInt128)(number >> (size * 8 - 1)) + 1 > 1) {
    size++;
  }
  uint8_t *bytes = arena_allocate(&writer->fixture->arena, size);
  for (size_t i = size; i > 0; i--, number >>= 8) {
    bytes[i - 1] = (uint8_t)number;
  }
  return (SeracBytes){bytes, size};
}

static WrittenStatistics measure(const Writer *writer, uint32_t start, uint32_t end) {
  WrittenStatistics statistics = {0};
  Type type = writer->values.type;
  Scalar extremes[2] = {0};
  for (uint32_t row = start; row < end; row++) {
    bool null = vector_is_null(&writer->values, row);
    Scalar value = scalar_at(&writer->values, row);
    statistics.null_count += null;
    if (null || ((type.kind == TYPE_FLOAT || type.kind == TYPE_DOUBLE) && isnan(value.real))) {
      continue;
    }
    for (int side = 0; side < 2; side++) {
      if (statistics.bounds[side].data == NULL ||
          (scalar_compare(type, &value, &extremes[side]) > 0) == side) {
        extremes[side] = value;
        statistics.bounds[side] = stored_value(writer, row);
      }
    }
  }
  if (writer->column->false_bounds[0].data != NULL) {
    memcpy(statistics.bounds, writer->column->false_bounds, sizeof statistics.bounds);
  }
  return statistics;
}

/* Sets the values that are not null, and returns how many. */
static uint32_t collect(const Writer *writer, uint32_t start, uint32_t end, SeracBytes **values) {
  *values = ARENA_NEW(&writer->fixture->arena, SeracBytes, end - start);
  uint32_t count = 0;
  for (uint32_t row = start; row < end; row++) {
    (*values)[count] = stored_value(writer, row);
    count += (*values)[count].data != NULL;
  }
  return count;
}

static uint32_t find(const SeracBytes *entries, uint32_t count, SeracBytes value) {
  uint32_t index = 0;
  while (index < count && !(entries[index].size == value.size &&
                            memcmp(entries[index].data, value.data, value.size) == 0)) {
    index++;
  }
  return index;
}

/* Writes a page whose first `raw` bytes stay uncompressed. `details` is its header's last field. */
static void put_page(Writer *writer, uint32_t type, Buffer details, Buffer content, size_t raw) {
  Buffer body = new_buffer(writer);
  put_bytes(&body, content.data, raw);
  put_compressed(&body, writer->layout.codec, (SeracBytes){content.data + raw, content.size - raw});
  Buffer *file = &writer->file;
  put_integer_field(file, 1, THRIFT_INT32, type);
  put_integer_field(file, 2, THRIFT_INT32, (int64_t)content.size);
  put_integer_field(file, 3, THRIFT_INT32, (int64_t)body.size);
  if (writer->layout.page_checksums) {
    put_integer_field(file, 4, THRIFT_INT32, (int32_t)libdeflate_crc32(0, body.data, body.size));
  }
  put_field(file, (int)type + 5, THRIFT_STRUCT);
  put_bytes(file, details.data, details.size);
  put_stop(file);
  put_stop(file);
  put_bytes(file, body.data, body.size);
}

static Buffer integer_fields(const Writer *writer, const uint32_t *values, int count) {
  Buffer fields = new_buffer(writer);
  for (int i = 0; i < count; i++) {
    put_integer_field(&fields, i + 1, THRIFT_INT32, values[i]);
  }
  return fields;
}

/* Sets the entries, and returns how many. */
static uint32_t put_dictionary(Writer *writer, uint32_t start, uint32_t end, SeracBytes **entries) {
  uint32_t value_count = collect(writer, start, end, entries);
  uint32_t count = 0;
  for (uint32_t i = 0; i < value_count; i++) {
    if (find(*entries, count, (*entries)[i]) == count) {
      (*entries)[count++] = (*entries)[i];
    }
  }
  Buffer content = new_buffer(writer);
  put_values(&content, writer->column->physical, ENCODING_PLAIN, *entries, count);
  uint32_t details[] = {count, ENCODING_PLAIN};
  put_page(writer, PAGE_DICTIONARY, integer_fields(writer, details, 2), content, 0);
  return count;
}

/* How many rows start among some of the column's entries. */
static uint32_t rows_in(const Writer *writer, uint32_t start, uint32_t end) {
  const TestLevels *levels = writer->column->levels;
  uint32_t rows = end - start;
  for (uint32_t entry = start; levels != NULL && entry < end; entry++) {
    rows -= levels->repetitions[entry] != 0;
  }
  return rows;
}

/* The column's first entry in a row. */
static uint32_t row_entry(const Writer *writer, uint32_t row) {
  const TestLevels *levels = writer->column->levels;
  for (uint32_t entry = 0; levels != NULL && entry < levels->count; entry++) {
    if (levels->repetitions[entry] == 0 && row-- == 0) {
      return entry;
    }
  }
  return levels == NULL ? row : levels->count;
}

static void put_nested_levels(const Writer *writer, Buffer *content, const uint8_t *levels,
                              uint32_t count, uint32_t highest) {
  uint64_t *numbers = ARENA_NEW(&writer->fixture->arena, uint64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    numbers[i] = levels[i];
  }
  if (highest > 0) {
    put_levels(content, writer->layout.deprecated_levels ? ENCODING_BIT_PACKED : ENCODING_RLE,
               writer->layout.second_version, numbers, count, bit_width(highest));
  }
}

static void put_data_page(Writer *writer, uint32_t start, uint32_t end, const SeracBytes *entries,
                          uint32_t entry_count) {
  uint32_t rows = end - start;
  uint64_t *numbers = ARENA_NEW(&writer->fixture->arena, uint64_t, rows);
  Buffer content = new_buffer(writer);
  uint32_t level_encoding = writer->layout.deprecated_levels ? ENCODING_BIT_PACKED : ENCODING_RLE;
  const TestLevels *levels = writer->column->levels;
  if (levels != NULL) {
    put_nested_levels(writer, &content, levels->repetitions + start, rows, levels->repetition);
  }
  uint32_t repetition_bytes = (uint32_t)content.size;
  if (levels != NULL) {
    put_nested_levels(writer, &content, levels->definitions + start, rows, levels->definition);
  } else if (!writer->column->required) {
    for (uint32_t i = 0; i < rows; i++) {
      numbers[i] = !vector_is_null(&writer->values, start + i);
    }
    put_levels(&content, level_encoding, writer->layout.second_version, numbers, rows, 1);
  }
  uint32_t level_bytes = (uint32_t)content.size;
  SeracBytes *values = NULL;
  uint32_t count = collect(writer, start, end, &values);
  uint32_t encoding = entries == NULL ? writer->column->encoding : ENCODING_RLE_DICTIONARY;
  if (entries == NULL) {
    put_values(&content, writer->column->physical, encoding, values, count);
  } else {
    for (uint32_t i = 0; i < count; i++) {
      numbers[i] = find(entries, entry_count, values[i]);
    }
    uint32_t width = bit_width(MAX(entry_count, 1) - 1);
    put_bytes(&content, &width, 1);
    put_hybrid(&content, numbers, count, width);
  }
  if (writer->layout.second_version) {
    uint32_t details[] = {rows,
                          rows - count,
                          rows_in(writer, start, end),
                          encoding,
                          level_bytes - repetition_bytes,
                          repetition_bytes};
    put_page(writer, PAGE_DATA_V2, integer_fields(writer, details, 6), content, level_bytes);
  } else {
    uint32_t details[] = {rows, encoding, level_encoding, level_encoding};
    put_page(writer, PAGE_DATA, integer_fields(writer, details, 4), content, 0);
  }
}

/* A union whose first member is an empty struct, without its field header. */
static void put_first_kind(Buffer *out) {
  put_field(out, 1, THRIFT_STRUCT);
  put_stop(out);
  put_stop(out);
}

static void put_bloom_filter(Writer *writer, uint32_t start, uint32_t end) {
  static const uint32_t salts[] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                   0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
  uint32_t blocks[BLOOM_BLOCKS][8] = {0};
  SeracBytes *values = NULL;
  for (uint32_t i = collect(writer, start, end, &values); i > 0; i--) {
    uint64_t hash = XXH64(values[i - 1].data, values[i - 1].size, 0);
    for (size_t word = 0; word < 8; word++) {
      blocks[(hash >> 32) * BLOOM_BLOCKS >> 32][word] |= 1U << ((uint32_t)hash * salts[word] >> 27);
    }
  }
  put_integer_field(&writer->file, 1, THRIFT_INT32, sizeof blocks);
  for (int id = 2; id <= 4; id++) {
    put_field(&writer->file, id, THRIFT_STRUCT);
    put_first_kind(&writer->file);
  }
  put_stop(&writer->file);
  put_bytes(&writer->file, blocks, sizeof blocks);
}

typedef struct {
  uint64_t offset;
  uint32_t first_row;
  uint32_t row_count;
  WrittenStatistics statistics;
} Page;

static void put_page_indexes(Writer *writer, Buffer *footer, const Page *pages, uint32_t count) {
  Buffer *file = &writer->file;
  int64_t start = (int64_t)file->size;
  put_list_field(file, 1, THRIFT_STRUCT, count);
  for (uint32_t i = 0; i < count; i++) {
    put_integer_field(file, 1, THRIFT_INT64, (int64_t)pages[i].offset);
    put_integer_field(file, 2, THRIFT_INT32, (int64_t)(pages[i + 1].offset - pages[i].offset));
    put_integer_field(file, 3, THRIFT_INT64, pages[i].first_row);
    put_stop(file);
  }
  put_stop(file);
  int64_t middle = (int64_t)file->size;
  put_list_field(file, 1, THRIFT_TRUE, count);
  for (uint32_t i = 0; i < count; i++) {
    put_varint(file, pages[i].statistics.null_count == pages[i].row_count ? 1 : 2);
  }
  for (int side = 0; side < 2; side++) {
    put_list_field(file, 2 + side, THRIFT_BINARY, count);
    for (uint32_t i = 0; i < count; i++) {
      put_binary(file, pages[i].statistics.bounds[side]);
    }
  }
  put_integer_field(file, 4, THRIFT_INT32, 0);
  put_list_field(file, 5, THRIFT_INT64, count);
  for (uint32_t i = 0; i < count; i++) {
    put_signed(file, pages[i].statistics.null_count);
  }
  put_stop(file);
  put_integer_field(footer, 4, THRIFT_INT64, start);
  put_integer_field(footer, 5, THRIFT_INT32, middle - start);
  if (!writer->layout.no_statistics) {
    put_integer_field(footer, 6, THRIFT_INT64, middle);
    put_integer_field(footer, 7, THRIFT_INT32, (int64_t)file->size - middle);
  }
}

static void put_statistics(const Writer *writer, Buffer *footer, WrittenStatistics statistics) {
  put_field(footer, 12, THRIFT_STRUCT);
  put_integer_field(footer, 3, THRIFT_INT64, statistics.null_count);
  for (int side = 0; side < 2 && statistics.bounds[0].data != NULL; side++) {
    put_field(footer, (writer->layout.deprecated_bounds ? 2 : 6) - side, THRIFT_BINARY);
    put_binary(footer, statistics.bounds[side]);
  }
  put_stop(footer);
}

/* The first entry of one of the pages that share these rows. */
static uint32_t page_start(const Writer *writer, uint32_t start, uint32_t end, uint32_t page,
                           uint32_t page_count) {
  bool by_entry = writer->layout.no_page_indexes;
  uint32_t first = by_entry ? row_entry(writer, start) : start;
  uint32_t last = by_entry ? row_entry(writer, end) : end;
  uint32_t place = first + (uint32_t)((uint64_t)(last - first) * page / page_count);
  return by_entry ? place : row_entry(writer, place);
}

/* Returns the pages, and after them one that holds only the offset of their end. */
static Page *put_pages(Writer *writer, uint32_t start, uint32_t end, uint32_t page_count) {
  SeracBytes *entries = NULL;
  uint32_t entry_count = 0;
  if (writer->column->dictionary_pages > 0) {
    entry_count =
        put_dictionary(writer, row_entry(writer, start), row_entry(writer, end), &entries);
  }
  Page *pages = ARENA_NEW(&writer->fixture->arena, Page, page_count + 1);
  for (uint32_t i = 0; i < page_count; i++) {
    uint32_t first = page_start(writer, start, end, i, page_count);
    uint32_t last = page_start(writer, start, end, i + 1, page_count);
    pages[i] = (Page){writer->file.size, rows_in(writer, row_entry(writer, start), first),
                      last - first, measure(writer, first, last)};
    put_data_page(writer, first, last, i < writer->column->dictionary_pages ? entries : NULL,
                  entry_count);
  }
  pages[page_count].offset = writer->file.size;
  return pages;
}

static void put_chunk(Writer *writer, Buffer *footer, uint32_t start_row, uint32_t end_row,
                      uint32_t page_count) {
  int64_t offset = (int64_t)writer->file.size;
  const Page *pages = put_pages(writer, start_row, end_row, page_count);
  uint32_t start = row_entry(writer, start_row);
  uint32_t end = row_entry(writer, end_row);
  put_field(footer, 3, THRIFT_STRUCT);
  put_integer_field(footer, 1, THRIFT_INT32, writer->column->physical);
  put_integer_field(footer, 4, THRIFT_INT32, writer->layout.codec);
  put_integer_field(footer, 5, THRIFT_INT64, end - start);
  put_integer_field(footer, 7, THRIFT_INT64, (int64_t)writer->file.size - offset);
  put_integer_field(footer, 9, THRIFT_INT64, (int64_t)pages[0].offset);
  if (writer->column->dictionary_pages > 0) {
    put_integer_field(footer, 11, THRIFT_INT64, offset);
  }
  if (!writer->layout.no_statistics) {
    put_statistics(writer, footer, measure(writer, start, end));
  }
  put_list_field(footer, 13, THRIFT_STRUCT, 1);
  put_integer_field(footer, 1, THRIFT_INT32, PAGE_DATA);
  put_integer_field(footer, 2, THRIFT_INT32,
                    writer->column->dictionary_pages >= page_count ? ENCODING_RLE_DICTIONARY
                                                                   : writer->column->encoding);
  put_stop(footer);
  if (writer->layout.bloom_filters) {
    put_integer_field(footer, 14, THRIFT_INT64, (int64_t)writer->file.size);
    put_bloom_filter(writer, start, end);
  }
  put_stop(footer);
  if (!writer->layout.no_page_indexes) {
    put_page_indexes(writer, footer, pages, page_count);
  }
  put_stop(footer);
}

/* Every third column has one more page, so that columns' pages end at different rows. */
static void put_row_group(Writer *writer, Buffer *footer, Batch rows, uint32_t start,
                          uint32_t end) {
  uint32_t nested_leaves = writer->layout.nested_first ? 2 : 0;
  uint32_t page_count = (end - start + writer->layout.page_rows - 1) / writer->layout.page_rows;
  put_list_field(footer, 1, THRIFT_STRUCT, nested_leaves + rows.column_count);
  for (uint32_t leaf = 0; leaf < nested_leaves; leaf++) {
    static const TestColumn filler = {.physical = PHYSICAL_INT32, .required = true};
    writer->column = &filler;
    writer->values = vector_constant(&writer->fixture->arena, T_INT,
                                     (SeracBytes){(const uint8_t *)&leaf, sizeof leaf});
    put_chunk(writer, footer, start, end, page_count);
  }
  for (uint32_t i = 0; i < rows.column_count; i++) {
    writer->column = &writer->layout.columns[i];
    writer->values = rows.columns[i];
    put_chunk(writer, footer, start, end, MIN(page_count + (i % 3 == 2), end - start));
  }
  put_integer_field(footer, 3, THRIFT_INT64, end - start);
  put_stop(footer);
}

Buffer parquet_write(Fixture *fixture, Batch rows, TestLayout layout) {
  layout.group_rows = layout.group_rows == 0 ? MAX(rows.row_count, 1) : layout.group_rows;
  layout.page_rows = layout.page_rows == 0 ? layout.group_rows : layout.page_rows;
  Writer writer = {.fixture = fixture, .layout = layout, .file.context = fixture->context};
  put_bytes(&writer.file, "PAR1", 4);
  Buffer footer = new_buffer(&writer);
  put_schema(&footer, rows, layout);
  uint32_t group_count = (rows.row_count + layout.group_rows - 1) / layout.group_rows;
  put_list_field(&footer, 4, THRIFT_STRUCT, group_count * (layout.empty_groups ? 2 : 1));
  for (uint32_t start = 0; start < rows.row_count; start += layout.group_rows) {
    if (layout.empty_groups) {
      put_row_group(&writer, &footer, rows, start, start);
    }
    put_row_group(&writer, &footer, rows, start, MIN(start + layout.group_rows, rows.row_count));
  }
  uint32_t order_count = layout.no_column_orders ? 0 : rows.column_count + layout.nested_first * 2;
  put_list_field(&footer, 7, THRIFT_STRUCT, order_count);
  for (uint32_t i = 0; i < order_count; i++) {
    put_first_kind(&footer);
  }
  put_stop(&footer);
  put_bytes(&writer.file, footer.data, footer.size);
  put_bytes(&writer.file, &footer.size, 4);
  put_bytes(&writer.file, "PAR1", 4);
  return writer.file;
}

const char *parquet_save(Fixture *fixture, Batch rows, TestLayout layout) {
  Buffer bytes = parquet_write(fixture, rows, layout);
  return save_temporary(fixture, (SeracBytes){bytes.data, bytes.size});
}
