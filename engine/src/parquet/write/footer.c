#include "parquet/write/footer.h"

#include "parquet/write/page_index.h"
#include "parquet/write/thrift_writer.h"

enum {
  CHUNK_BOUND_BYTES = 2048, /* the longest bound in a chunk's statistics */
  USUAL_CHUNK_BYTES = 160,  /* of a chunk's metadata, indexes and page header */
  INDEX_PLACE_BYTES = 20,   /* that say where a chunk's indexes lie */
};

/* parquet-java trusts the bounds of byte arrays only if it can parse this. */
static const char CREATED_BY[] = "serac version " SERAC_RELEASE;

/* Spark, Hive and Impala take INT96 for UTC, and not for local time, by this beginning. */
static const char CREATED_WITH_INT96_BY[] = "parquet-mr compatible serac version " SERAC_RELEASE;

typedef struct {
  size_t description_bytes;
  size_t column_index_bytes; /* zero if it has none */
  size_t offset_index_bytes;
} ChunkRecord;

typedef struct {
  uint64_t offset;
  uint64_t row_count;
  uint64_t stored_bytes;
  uint64_t uncompressed_bytes;
} GroupRecord;

/* The next chunk's parts, while the footer is written. */
typedef struct {
  const ChunkRecord *record;
  const uint8_t *description;
  uint64_t column_index_offset;
  uint64_t offset_index_offset;
} Cursor;

Footer footer_start(ParquetLayout *layout) {
  Buffer empty = {.context = layout->context};
  return (Footer){layout, empty, empty, empty, empty, empty, 0};
}

static void write_encodings(ThriftWriter *metadata, const ChunkWriter *chunk) {
  const ParquetOptions *options = &chunk->layout->options;
  bool coded = chunk->coded_page_count > 0;
  bool plain = chunk->coded_page_count < chunk->page_count || options->pages_v2;
  thrift_field_list(metadata, 2, THRIFT_INT32, (size_t)1 + coded + plain);
  thrift_write_integer(metadata->out, ENCODING_RLE);
  if (coded) {
    thrift_write_integer(metadata->out, page_code_encoding(options));
  }
  if (plain) {
    thrift_write_integer(metadata->out, ENCODING_PLAIN);
  }
}

static void write_page_count(Buffer *out, uint32_t type, uint32_t encoding, uint32_t count) {
  if (count > 0) {
    ThriftWriter entry = {.out = out};
    thrift_field_int32(&entry, 1, type);
    thrift_field_int32(&entry, 2, encoding);
    thrift_field_int32(&entry, 3, count);
    thrift_end(&entry);
  }
}

static void write_page_counts(ThriftWriter *metadata, const ChunkWriter *chunk) {
  const ParquetOptions *options = &chunk->layout->options;
  uint32_t type = options->pages_v2 ? PAGE_DATA_V2 : PAGE_DATA;
  uint32_t coded = chunk->coded_page_count;
  uint32_t plain = chunk->page_count - coded;
  thrift_field_list(metadata, 13, THRIFT_STRUCT, (coded > 0 ? 2U : 0U) + (plain > 0));
  write_page_count(metadata->out, PAGE_DICTIONARY, page_dictionary_encoding(options), coded > 0);
  write_page_count(metadata->out, type, page_code_encoding(options), coded);
  write_page_count(metadata->out, type, ENCODING_PLAIN, plain);
}

static void write_statistics(ThriftWriter *metadata, const ChunkWriter *chunk) {
  Arena *arena = &chunk->layout->page_scratch;
  arena_reset(arena);
  ThriftWriter statistics = thrift_field_struct(metadata, 12);
  thrift_field_int64(&statistics, 3, chunk->null_count);
  Bounds whole = kept_bounds_view(&chunk->bounds);
  Bounds stated = whole;
  if (whole.lowest.data != NULL && bounds_publish(chunk->leaf, arena, CHUNK_BOUND_BYTES, &stated)) {
    thrift_field_binary(&statistics, 5, stated.highest);
    thrift_field_binary(&statistics, 6, stated.lowest);
    thrift_field_boolean(&statistics, 7, stated.highest.size == whole.highest.size);
    thrift_field_boolean(&statistics, 8, stated.lowest.size == whole.lowest.size);
  }
  thrift_end(&statistics);
}

static uint64_t data_offset(const ChunkWriter *chunk, ChunkPlace place) {
  return place.offset + (chunk->dictionary_page == NULL ? 0 : chunk->dictionary_page->size);
}

static void write_description(Buffer *out, const ChunkWriter *chunk, ChunkPlace place) {
  const Leaf *leaf = chunk->leaf;
  ThriftWriter metadata = {.out = out};
  thrift_field_int32(&metadata, 1, leaf->physical);
  write_encodings(&metadata, chunk);
  thrift_field_list(&metadata, 3, THRIFT_BINARY, leaf->depth);
  buffer_append(out, leaf->path.data, leaf->path.size);
  thrift_field_int32(&metadata, 4, chunk->layout->options.codec);
  thrift_field_int64(&metadata, 5, chunk->entry_count);
  thrift_field_int64(&metadata, 6, chunk->uncompressed_bytes);
  thrift_field_int64(&metadata, 7, chunk->stored_bytes);
  thrift_field_int64(&metadata, 9, data_offset(chunk, place));
  if (chunk->dictionary_page != NULL) {
    thrift_field_int64(&metadata, 11, place.offset);
  }
  if (!leaf->column->no_statistics) {
    write_statistics(&metadata, chunk);
  }
  write_page_counts(&metadata, chunk);
  if (place.bloom_bytes > 0) {
    thrift_field_int64(&metadata, 14, place.bloom_offset);
    thrift_field_int32(&metadata, 15, (int64_t)place.bloom_bytes);
  }
  thrift_end(&metadata);
}

static void add_chunk(Footer *footer, const ChunkWriter *chunk, ChunkPlace place) {
  ChunkRecord before = {footer->descriptions.size, footer->column_indexes.size,
                        footer->offset_indexes.size};
  write_description(&footer->descriptions, chunk, place);
  if (chunk->indexed) {
    page_index_write_bounds(&footer->column_indexes, chunk);
  }
  page_index_write_offsets(&footer->offset_indexes, chunk, data_offset(chunk, place));
  *(ChunkRecord *)buffer_extend(&footer->chunks, sizeof(ChunkRecord)) =
      (ChunkRecord){footer->descriptions.size - before.description_bytes,
                    footer->column_indexes.size - before.column_index_bytes,
                    footer->offset_indexes.size - before.offset_index_bytes};
}

void footer_add_group(Footer *footer, const ChunkWriter *chunks, const ChunkPlace *places,
                      uint64_t row_count) {
  GroupRecord group = {.offset = places[0].offset, .row_count = row_count};
  for (uint32_t i = 0; i < footer->layout->leaf_count; i++) {
    add_chunk(footer, &chunks[i], places[i]);
    group.stored_bytes += chunks[i].stored_bytes;
    group.uncompressed_bytes += chunks[i].uncompressed_bytes;
  }
  *(GroupRecord *)buffer_extend(&footer->groups, sizeof group) = group;
  footer->row_count += row_count;
}

uint64_t footer_estimate(const Footer *footer, bool one_more_group) {
  return footer->layout->footer_bytes + footer->descriptions.size + footer->column_indexes.size +
         footer->offset_indexes.size +
         footer->chunks.size / sizeof(ChunkRecord) * INDEX_PLACE_BYTES +
         (one_more_group ? (uint64_t)footer->layout->leaf_count * USUAL_CHUNK_BYTES : 0);
}

static void write_chunk(Buffer *out, Cursor *cursor) {
  ChunkRecord record = *cursor->record++;
  ThriftWriter chunk = {.out = out};
  thrift_field_int64(&chunk, 2, 0); /* required, and no longer used */
  thrift_field(&chunk, 3, THRIFT_STRUCT);
  buffer_append(out, cursor->description, record.description_bytes);
  thrift_field_int64(&chunk, 4, cursor->offset_index_offset);
  thrift_field_int32(&chunk, 5, (int64_t)record.offset_index_bytes);
  if (record.column_index_bytes > 0) {
    thrift_field_int64(&chunk, 6, cursor->column_index_offset);
    thrift_field_int32(&chunk, 7, (int64_t)record.column_index_bytes);
  }
  thrift_end(&chunk);
  cursor->description += record.description_bytes;
  cursor->column_index_offset += record.column_index_bytes;
  cursor->offset_index_offset += record.offset_index_bytes;
}

static void write_groups(ThriftWriter *file, const Footer *footer, uint64_t index_offset) {
  const GroupRecord *groups = (const GroupRecord *)footer->groups.data;
  size_t count = footer->groups.size / sizeof *groups;
  Cursor cursor = {(const ChunkRecord *)footer->chunks.data, footer->descriptions.data,
                   index_offset, index_offset + footer->column_indexes.size};
  thrift_field_list(file, 4, THRIFT_STRUCT, count);
  for (size_t i = 0; i < count; i++) {
    ThriftWriter group = {.out = file->out};
    thrift_field_list(&group, 1, THRIFT_STRUCT, footer->layout->leaf_count);
    for (uint32_t leaf = 0; leaf < footer->layout->leaf_count; leaf++) {
      write_chunk(file->out, &cursor);
    }
    thrift_field_int64(&group, 2, groups[i].uncompressed_bytes);
    thrift_field_int64(&group, 3, groups[i].row_count);
    thrift_field_int64(&group, 5, groups[i].offset);
    thrift_field_int64(&group, 6, groups[i].stored_bytes);
    thrift_end(&group);
  }
}

static void write_properties(ThriftWriter *file, const ParquetOptions *options) {
  thrift_field_list(file, 5, THRIFT_STRUCT, options->property_count);
  for (uint32_t i = 0; i < options->property_count; i++) {
    ThriftWriter property = {.out = file->out};
    thrift_field_text(&property, 1, options->properties[i].key);
    thrift_field_text(&property, 2, options->properties[i].value);
    thrift_end(&property);
  }
}

/* Says that each leaf's bounds are in its type's own order. */
static void write_orders(ThriftWriter *file, uint32_t leaf_count) {
  thrift_field_list(file, 7, THRIFT_STRUCT, leaf_count);
  for (uint32_t i = 0; i < leaf_count; i++) {
    ThriftWriter order = {.out = file->out};
    thrift_field_empty(&order, 1);
    thrift_end(&order);
  }
}

void footer_write(const Footer *footer, uint64_t offset, Buffer *out) {
  const ParquetLayout *layout = footer->layout;
  buffer_append(out, footer->column_indexes.data, footer->column_indexes.size);
  buffer_append(out, footer->offset_indexes.data, footer->offset_indexes.size);
  size_t start = out->size;
  ThriftWriter file = {.out = out};
  thrift_field_int32(&file, 1, 1); /* the version, whatever the pages' */
  thrift_field_list(&file, 2, THRIFT_STRUCT, layout->element_count);
  buffer_append(out, layout->elements.data, layout->elements.size);
  thrift_field_int64(&file, 3, footer->row_count);
  write_groups(&file, footer, offset);
  write_properties(&file, &layout->options);
  thrift_field_text(&file, 6, layout->has_int96 ? CREATED_WITH_INT96_BY : CREATED_BY);
  write_orders(&file, layout->leaf_count);
  thrift_end(&file);
  size_t size = out->size - start;
  if (size > MAX_FOOTER_BYTES) {
    context_raise(layout->context, SERAC_ERROR_FILE,
                  "cannot write a footer of over %d bytes: the row groups are too small",
                  MAX_FOOTER_BYTES);
  }
  buffer_append(out, &size, sizeof(uint32_t));
  buffer_append(out, PARQUET_MAGIC, sizeof PARQUET_MAGIC);
}

void footer_release(Footer *footer) {
  buffer_release(&footer->column_indexes);
  buffer_release(&footer->offset_indexes);
  buffer_release(&footer->descriptions);
  buffer_release(&footer->chunks);
  buffer_release(&footer->groups);
}
