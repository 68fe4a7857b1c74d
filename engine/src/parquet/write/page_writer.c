#include "parquet/write/page_writer.h"

#include <libdeflate.h>

#include "parquet/write/hybrid_writer.h"
#include "parquet/write/thrift_writer.h"

/* What follows a page's header. */
typedef struct {
  SeracBytes levels; /* in version 2, which does not compress them */
  SeracBytes compressed;
  size_t uncompressed_size; /* of both */
} Body;

/* Appends levels to the layout's body, after their size in version 1. Returns their size. */
static size_t write_levels(ParquetLayout *layout, const uint8_t *levels, uint32_t count,
                           uint8_t highest) {
  if (highest == 0) {
    return 0;
  }
  Buffer *body = &layout->body;
  size_t prefix_bytes = layout->options.pages_v2 ? 0 : sizeof(uint32_t);
  buffer_extend(body, prefix_bytes);
  size_t start = body->size;
  if (levels == NULL) {
    hybrid_write_run(body, highest, count, bit_width(highest));
  } else {
    uint32_t *wide = ARENA_NEW(&layout->page_scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
      wide[i] = levels[i];
    }
    hybrid_write(body, wide, count, bit_width(highest));
  }
  uint32_t size = (uint32_t)(body->size - start);
  memcpy(body->data + start - prefix_bytes, &size, prefix_bytes);
  return size;
}

/* Writes the fields that all headers have. */
static ThriftWriter start_header(ParquetLayout *layout, uint32_t type, const Body *body) {
  uint32_t checksum = 0;
  const SeracBytes parts[] = {body->levels, body->compressed};
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    if (parts[i].size > 0) {
      checksum = libdeflate_crc32(checksum, parts[i].data, parts[i].size);
    }
  }
  layout->header.size = 0;
  ThriftWriter header = {.out = &layout->header};
  thrift_field_int32(&header, 1, type);
  thrift_field_int32(&header, 2, (int64_t)body->uncompressed_size);
  thrift_field_int32(&header, 3, (int64_t)(body->levels.size + body->compressed.size));
  thrift_field_int32(&header, 4, checksum);
  return header;
}

/* Copies bytes to `next`, and moves it past them. */
static SeracBytes place(uint8_t **next, SeracBytes bytes) {
  if (bytes.data == NULL) {
    return bytes;
  }
  *next += bytes.size;
  return (SeracBytes){memcpy(*next - bytes.size, bytes.data, bytes.size), bytes.size};
}

/* Ends the header and the struct inside it, and joins the page's parts. */
static StoredPage *store(ParquetLayout *layout, const ThriftWriter *inner, const Body *body,
                         Bounds bounds) {
  thrift_end(inner);
  thrift_end(&(ThriftWriter){.out = &layout->header});
  SeracBytes header = {layout->header.data, layout->header.size};
  StoredPage sizes = {.size = (uint32_t)(header.size + body->levels.size + body->compressed.size),
                      .uncompressed_size = (uint32_t)(header.size + body->uncompressed_size),
                      .bounds = bounds};
  StoredPage *page = context_allocate(layout->context, page_memory_bytes(&sizes));
  *page = sizes;
  uint8_t *next = page->bytes;
  place(&next, header);
  place(&next, body->levels);
  place(&next, body->compressed);
  page->bounds.lowest = place(&next, bounds.lowest);
  page->bounds.highest = place(&next, bounds.highest);
  return page;
}

static StoredPage *store_first_version(ParquetLayout *layout, CompressorHabit *habit,
                                       const PageContents *contents) {
  buffer_append(&layout->body, contents->values.data, contents->values.size);
  SeracBytes whole = {layout->body.data, layout->body.size};
  Body body = {.compressed = compressor_run(layout->compressor, habit, whole),
               .uncompressed_size = whole.size};
  ThriftWriter header = start_header(layout, PAGE_DATA, &body);
  ThriftWriter inner = thrift_field_struct(&header, 5);
  thrift_field_int32(&inner, 1, contents->extent.entries);
  thrift_field_int32(&inner, 2, contents->encoding);
  thrift_field_int32(&inner, 3, ENCODING_RLE);
  thrift_field_int32(&inner, 4, ENCODING_RLE);
  return store(layout, &inner, &body, contents->bounds);
}

static StoredPage *store_second_version(ParquetLayout *layout, CompressorHabit *habit,
                                        const PageContents *contents, size_t repetition_bytes) {
  Extent extent = contents->extent;
  Body body = {.levels = {layout->body.data, layout->body.size},
               .uncompressed_size = layout->body.size + contents->values.size};
  if (contents->values.size > 0) {
    body.compressed = compressor_run(layout->compressor, habit, contents->values);
  }
  ThriftWriter header = start_header(layout, PAGE_DATA_V2, &body);
  ThriftWriter inner = thrift_field_struct(&header, 8);
  thrift_field_int32(&inner, 1, extent.entries);
  thrift_field_int32(&inner, 2, extent.entries - extent.values);
  thrift_field_int32(&inner, 3, extent.rows);
  thrift_field_int32(&inner, 4, contents->encoding);
  thrift_field_int32(&inner, 5, (int64_t)(body.levels.size - repetition_bytes));
  thrift_field_int32(&inner, 6, (int64_t)repetition_bytes);
  thrift_field_boolean(&inner, 7, contents->values.size > 0 && layout->options.codec != CODEC_NONE);
  return store(layout, &inner, &body, contents->bounds);
}

StoredPage *page_store_data(ParquetLayout *layout, Leaf *leaf, const PageContents *contents) {
  Extent extent = contents->extent;
  layout->body.size = 0;
  size_t repetition_bytes =
      write_levels(layout, contents->repetitions, extent.entries, leaf->repetition);
  write_levels(layout, contents->definitions, extent.entries, leaf->definition);
  if (extent.entries > MAX_NESTED_ENTRIES ||
      layout->body.size + MAX(extent.plain_bytes, contents->values.size) > MAX_PAGE_BYTES) {
    context_raise(
        layout->context, SERAC_ERROR_FILE,
        "cannot write the field `%s`: a row does not fit a page of %d bytes and %d values",
        leaf->column->name, MAX_PAGE_BYTES, MAX_NESTED_ENTRIES);
  }
  CompressorHabit *habit =
      contents->encoding == ENCODING_PLAIN ? &leaf->plain_habit : &leaf->code_habit;
  StoredPage *page = layout->options.pages_v2
                         ? store_second_version(layout, habit, contents, repetition_bytes)
                         : store_first_version(layout, habit, contents);
  page->extent = extent;
  return page;
}

StoredPage *page_store_dictionary(ParquetLayout *layout, const Leaf *leaf, PlainValues entries) {
  CompressorHabit habit = {leaf->plain_habit.effort, .pages_unseen = 1};
  Body body = {.compressed = compressor_run(layout->compressor, &habit, entries.bytes),
               .uncompressed_size = entries.bytes.size};
  ThriftWriter header = start_header(layout, PAGE_DICTIONARY, &body);
  ThriftWriter inner = thrift_field_struct(&header, 7);
  thrift_field_int32(&inner, 1, entries.count);
  thrift_field_int32(&inner, 2, page_dictionary_encoding(&layout->options));
  return store(layout, &inner, &body, (Bounds){0});
}
