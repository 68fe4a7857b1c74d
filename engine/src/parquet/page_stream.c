#include "parquet/page_stream.h"

#include <libdeflate.h>

#include "parquet/format.h"

/* A header does not say how long it is, and the statistics in one can be large. */
enum {
  USUAL_HEADER_BYTES = 256,
  MAX_HEADER_BYTES = 16 << 20,
  MAX_INDEX_BYTES = 64 << 20,
  LOCATION_BYTES = 7, /* the fewest that an entry of the offset index takes */
};

void page_stream_open(PageStream *stream, ParquetFile *file, const ParquetField *field) {
  Source *source = &file->source;
  const ParquetChunk *chunk = &file->row_group.chunks[field->leaf];
  int64_t rows = file->row_group.row_count;
  source_require(
      source,
      chunk->physical == field->physical &&
          (field->repetition > 0 ? chunk->value_count >= rows : chunk->value_count == rows),
      "a column disagrees with the schema or with its row group");
  source_require(source, source_holds(source, chunk->pages), "a column lies past the end");
  *stream = (PageStream){.codecs = stream->codecs,
                         .window = stream->window,
                         .source = source,
                         .chunk = chunk,
                         .row_count = rows,
                         .repeated = field->repetition > 0,
                         .next_offset = chunk->pages.offset};
  stream->window.bytes.size = 0;
}

static uint64_t chunk_end(const PageStream *stream) {
  return stream->chunk->pages.offset + stream->chunk->pages.size;
}

/* The system's own cache serves what is local and not compressed as quickly. */
static bool uses_cache(const PageStream *stream) {
  return stream->source->is_cached &&
         (stream->chunk->codec != CODEC_NONE || stream->source->descriptor < 0);
}

static CacheKey chunk_key(const PageStream *stream) {
  return source_cache_key(stream->source, CACHED_CHUNK, stream->chunk->pages.offset);
}

bool page_stream_is_cached(const PageStream *stream) {
  CacheKey key = chunk_key(stream);
  return uses_cache(stream) && file_cache_read(&key, 0, 0, NULL);
}

/* A page is kept as its header, and then its decompressed bytes. */
static bool read_cached(const PageStream *stream, size_t start, size_t size, void *destination) {
  CacheKey key = source_cache_key(stream->source, CACHED_PAGE, stream->page_offset);
  return uses_cache(stream) && file_cache_read(&key, start, size, destination);
}

static void offer_to_cache(PageStream *stream, SeracBytes bytes) {
  Context *context = stream->source->context;
  CacheKey chunk = chunk_key(stream);
  if (!stream->has_missed) {
    stream->has_missed = true;
    stream->keeps_pages = file_cache_note(&chunk) &&
                          file_cache_add(context, &chunk, (SeracBytes){0}, (SeracBytes){0});
  }
  CacheKey key = source_cache_key(stream->source, CACHED_PAGE, stream->page_offset);
  SeracBytes header = {(const uint8_t *)&stream->page, sizeof stream->page};
  if (stream->keeps_pages && !file_cache_add(context, &key, header, bytes)) {
    stream->keeps_pages = false;
    file_cache_drop(&chunk);
  }
}

static void parse_locations(PageStream *stream, Arena *arena, Thrift *thrift, ThriftType type) {
  ThriftList list = thrift_list(thrift, type);
  if (list.count == 0 || list.count > (size_t)(thrift->end - thrift->next) / LOCATION_BYTES) {
    return;
  }
  PageLocation *locations = ARENA_NEW(arena, PageLocation, list.count);
  int64_t previous_row = -1;
  uint64_t previous_offset = stream->chunk->pages.offset - 1;
  for (uint32_t i = 0; i < list.count; i++) {
    uint64_t offset = 0;
    int64_t row = -1;
    for (ThriftField field = thrift_struct(thrift, list.type); thrift_next_field(thrift, &field);) {
      if (field.id == 1) {
        offset = (uint64_t)thrift_integer(thrift, field.type);
      } else if (field.id == 3) {
        row = thrift_integer(thrift, field.type);
      } else {
        thrift_skip(thrift, field.type);
      }
    }
    thrift_require(thrift, (i == 0 ? row == 0 : row > previous_row) && row < stream->row_count &&
                               offset > previous_offset && offset < chunk_end(stream));
    locations[i] = (PageLocation){offset, stream->row_count};
    if (i > 0) {
      locations[i - 1].end_row = row;
    }
    previous_row = row;
    previous_offset = offset;
  }
  if (!thrift->failed) {
    stream->locations = locations;
    stream->location_count = list.count;
  }
}

void page_stream_load_index(PageStream *stream, Arena *arena) {
  ByteRange range = stream->chunk->offset_index;
  if (range.size == 0 || range.size > MAX_INDEX_BYTES || !source_holds(stream->source, range)) {
    return;
  }
  const uint8_t *bytes = source_view(stream->source, &stream->window, range, 0);
  Thrift thrift = {bytes, bytes + range.size, false};
  ThriftField field = {0};
  if (thrift_next_field(&thrift, &field) && field.id == 1) {
    parse_locations(stream, arena, &thrift, field.type);
  }
}

uint32_t page_stream_locate(PageStream *stream, int64_t row) {
  while (stream->locations[stream->location].end_row <= row) {
    stream->location++;
  }
  return stream->location;
}

/* The part of a header that depends on the kind of page. */
static void parse_details(Thrift *thrift, ThriftField details, PageHeader *page) {
  bool second_version = details.id == 8;
  for (ThriftField field = thrift_struct(thrift, details.type);
       thrift_next_field(thrift, &field);) {
    if (field.id == 1) {
      page->value_count = thrift_count(thrift, field.type);
    } else if (field.id == (second_version ? 4 : 2)) {
      page->encoding = thrift_count(thrift, field.type);
    } else if (details.id == 5 && field.id == 3) {
      page->definition_encoding = thrift_count(thrift, field.type);
    } else if (details.id == 5 && field.id == 4) {
      page->repetition_encoding = thrift_count(thrift, field.type);
    } else if (second_version && field.id == 5) {
      page->definition_bytes = thrift_count(thrift, field.type);
    } else if (second_version && field.id == 6) {
      page->repetition_bytes = thrift_count(thrift, field.type);
    } else if (second_version && field.id == 7 && field.type == THRIFT_FALSE) {
      page->stored_raw = true;
    } else {
      thrift_skip(thrift, field.type);
    }
  }
}

static PageHeader parse_header(Thrift *thrift) {
  PageHeader page = {.definition_encoding = ENCODING_RLE, .repetition_encoding = ENCODING_RLE};
  uint32_t seen = 0;
  for (ThriftField field = {0}; thrift_next_field(thrift, &field);) {
    seen |= field.id >= 1 && field.id <= 3 ? 1U << (field.id - 1) : 0;
    if (field.id == 1) {
      page.type = thrift_count(thrift, field.type);
    } else if (field.id == 2) {
      page.size = thrift_count(thrift, field.type);
    } else if (field.id == 3) {
      page.body.size = thrift_count(thrift, field.type);
    } else if (field.id == 4) {
      page.checksum = (uint32_t)thrift_integer(thrift, field.type);
      page.has_checksum = true;
    } else if (field.id == 5 || field.id == 7 || field.id == 8) {
      parse_details(thrift, field, &page);
    } else {
      thrift_skip(thrift, field.type);
    }
  }
  thrift_require(thrift, seen == 7);
  return page;
}

/* Only a header must lie inside the chunk: early writers gave chunk sizes a few bytes short. */
static PageHeader read_header(PageStream *stream) {
  uint64_t offset = stream->next_offset;
  source_require(stream->source, offset < chunk_end(stream), "a column has too few values");
  uint64_t available = MIN(chunk_end(stream) - offset, MAX_HEADER_BYTES);
  for (uint64_t guess = USUAL_HEADER_BYTES;; guess *= 16) {
    ByteRange range = {offset, MIN(guess, available)};
    const uint8_t *bytes = source_view(stream->source, &stream->window, range, chunk_end(stream));
    Thrift thrift = {bytes, bytes + range.size, false};
    PageHeader page = parse_header(&thrift);
    if (!thrift.failed) {
      page.body.offset = offset + (uint64_t)(thrift.next - bytes);
      return page;
    }
    source_require(stream->source, guess < available, "a page's header is malformed");
  }
}

void page_stream_next(PageStream *stream) {
  stream->page_offset = stream->next_offset;
  stream->is_page_cached = read_cached(stream, 0, sizeof stream->page, &stream->page);
  if (!stream->is_page_cached) {
    stream->page = read_header(stream);
  }
  stream->next_offset = stream->page.body.offset + stream->page.body.size;
  stream->first_row = stream->end_row;
  if (stream->page.type == PAGE_DATA || stream->page.type == PAGE_DATA_V2) {
    stream->end_row += stream->page.value_count;
  }
  source_require(stream->source, stream->end_row <= stream->chunk->value_count,
                 "a column has too many values");
}

static void seek_repeated(PageStream *stream, uint32_t number) {
  stream->next_offset = stream->locations[number].offset;
  stream->end_row = 0;
  while (stream->end_row == 0) {
    page_stream_next(stream);
  }
  stream->first_row = number == 0 ? 0 : stream->locations[number - 1].end_row;
  stream->end_row = stream->locations[number].end_row;
}

void page_stream_seek(PageStream *stream, int64_t row) {
  uint32_t number = stream->locations == NULL ? 0 : page_stream_locate(stream, row);
  if (stream->repeated && stream->locations != NULL) {
    seek_repeated(stream, number);
  } else if (number > 0 && stream->locations[number - 1].end_row > stream->end_row) {
    stream->next_offset = stream->locations[number].offset;
    stream->end_row = stream->locations[number - 1].end_row;
  }
  while (stream->end_row <= row) {
    page_stream_next(stream);
  }
  source_require(stream->source,
                 stream->locations == NULL || stream->locations[number].end_row == stream->end_row,
                 "a page disagrees with the offset index");
}

SeracBytes page_stream_stored(PageStream *stream) {
  const PageHeader *page = &stream->page;
  Source *source = stream->source;
  if (page->size > MAX_PAGE_BYTES || page->body.size > MAX_PAGE_BYTES) {
    source_raise(source, "a page passes the limit of 1 GiB");
  }
  const uint8_t *body = source_view(source, &stream->window, page->body, chunk_end(stream));
  if (page->has_checksum && !source_is_verified(source)) {
    source_require(source, libdeflate_crc32(0, body, page->body.size) == page->checksum,
                   "a page fails its checksum");
  }
  size_t levels = (size_t)page->repetition_bytes + page->definition_bytes;
  source_require(source, levels <= page->body.size && levels <= page->size,
                 "a page is shorter than its levels");
  return (SeracBytes){body, page->body.size};
}

void page_stream_read(PageStream *stream, Buffer *output) {
  const PageHeader *page = &stream->page;
  output->size = 0;
  if (stream->is_page_cached &&
      read_cached(stream, sizeof *page, page->size, buffer_extend(output, page->size))) {
    stream->source->bytes_from_cache += page->size;
    return;
  }
  SeracBytes body = page_stream_stored(stream);
  size_t levels = (size_t)page->repetition_bytes + page->definition_bytes;
  output->size = 0;
  buffer_append(output, body.data, levels);
  codecs_decompress(
      stream->codecs, stream->source, page->stored_raw ? CODEC_NONE : stream->chunk->codec,
      (SeracBytes){body.data + levels, body.size - levels}, page->size - levels, output);
  if (uses_cache(stream)) {
    offer_to_cache(stream, (SeracBytes){output->data, output->size});
  }
}
