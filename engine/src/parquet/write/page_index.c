#include "parquet/write/page_index.h"

#include "parquet/write/thrift_writer.h"

/* Numbered as in the format. */
typedef enum {
  BOUNDARY_UNORDERED,
  BOUNDARY_ASCENDING,
  BOUNDARY_DESCENDING,
} BoundaryOrder;

static BoundaryOrder boundary_order(const ChunkWriter *chunk) {
  bool rises = false;
  bool falls = false;
  const Bounds *previous = NULL;
  for (const StoredPage *page = chunk->first_page; page != NULL; page = page->next) {
    if (page->extent.values == 0) {
      continue;
    }
    if (previous != NULL) {
      int lowest = bounds_compare(chunk->leaf, page->bounds.lowest, previous->lowest);
      int highest = bounds_compare(chunk->leaf, page->bounds.highest, previous->highest);
      rises |= lowest > 0 || highest > 0;
      falls |= lowest < 0 || highest < 0;
    }
    previous = &page->bounds;
  }
  if (!falls) {
    return BOUNDARY_ASCENDING;
  }
  return rises ? BOUNDARY_UNORDERED : BOUNDARY_DESCENDING;
}

void page_index_write_bounds(Buffer *out, const ChunkWriter *chunk) {
  ThriftWriter index = {.out = out};
  thrift_field_list(&index, 1, THRIFT_TRUE, chunk->page_count);
  for (const StoredPage *page = chunk->first_page; page != NULL; page = page->next) {
    thrift_write_boolean(out, page->extent.values == 0);
  }
  thrift_field_list(&index, 2, THRIFT_BINARY, chunk->page_count);
  for (const StoredPage *page = chunk->first_page; page != NULL; page = page->next) {
    thrift_write_binary(out, page->bounds.lowest);
  }
  thrift_field_list(&index, 3, THRIFT_BINARY, chunk->page_count);
  for (const StoredPage *page = chunk->first_page; page != NULL; page = page->next) {
    thrift_write_binary(out, page->bounds.highest);
  }
  thrift_field_int32(&index, 4, boundary_order(chunk));
  thrift_field_list(&index, 5, THRIFT_INT64, chunk->page_count);
  for (const StoredPage *page = chunk->first_page; page != NULL; page = page->next) {
    thrift_write_integer(out, page->extent.entries - page->extent.values);
  }
  thrift_end(&index);
}

void page_index_write_offsets(Buffer *out, const ChunkWriter *chunk, uint64_t offset) {
  ThriftWriter index = {.out = out};
  thrift_field_list(&index, 1, THRIFT_STRUCT, chunk->page_count);
  uint64_t first_row = 0;
  for (const StoredPage *page = chunk->first_page; page != NULL; page = page->next) {
    ThriftWriter location = {.out = out};
    thrift_field_int64(&location, 1, offset);
    thrift_field_int32(&location, 2, page->size);
    thrift_field_int64(&location, 3, first_row);
    thrift_end(&location);
    offset += page->size;
    first_row += page->extent.rows;
  }
  thrift_end(&index);
}
