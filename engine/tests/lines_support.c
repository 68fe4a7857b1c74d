#include "lines_support.h"

#include <libdeflate.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

static SeracBytes served;

static bool served_size(void *state, const char *location, uint64_t *size) {
  (void)location;
  *size = served.size;
  return fixture_call_succeeds(state);
}

static bool served_read(void *state, const char *location, uint64_t offset, size_t size,
                        uint8_t *destination) {
  (void)location;
  assert_true(offset + size <= served.size);
  memcpy(destination, served.data + offset, size);
  return fixture_call_succeeds(state);
}

void lines_serve(Fixture *fixture, SeracBytes file) {
  served = file;
  fixture->host.file_size = served_size;
  fixture->host.file_read = served_read;
}

static size_t compress_piece(Compression compression, SeracBytes text, char *output, size_t room) {
  if (compression == COMPRESSION_ZSTD) {
    return ZSTD_compress(output, room, text.data, text.size, 1);
  }
  if (compression == COMPRESSION_LZ4_BLOCKS) {
    return (size_t)LZ4_compress_default((const char *)text.data, output, (int)text.size, (int)room);
  }
  if (compression == COMPRESSION_SNAPPY_BLOCKS) {
    assert_int_equal(snappy_compress((const char *)text.data, text.size, output, &room), SNAPPY_OK);
    return room;
  }
  struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
  size_t size = (compression == COMPRESSION_GZIP
                     ? libdeflate_gzip_compress
                     : libdeflate_zlib_compress)(compressor, text.data, text.size, output, room);
  libdeflate_free_compressor(compressor);
  return size;
}

static void append_piece(Buffer *file, Compression compression, SeracBytes text) {
  size_t room = 2 * text.size + 100;
  char *output = buffer_extend(file, room);
  file->size -= room - compress_piece(compression, text, output, room);
}

static void put_size(uint8_t *place, size_t size) {
  memcpy(place, &(uint32_t){__builtin_bswap32((uint32_t)size)}, sizeof(uint32_t));
}

void lines_compress(Buffer *file, Compression compression, SeracBytes text, size_t chunk_bytes) {
  if (compression < COMPRESSION_SNAPPY_BLOCKS) {
    append_piece(file, compression, text);
    return;
  }
  put_size(buffer_extend(file, sizeof(uint32_t)), text.size);
  for (size_t done = 0; done < text.size; done += chunk_bytes) {
    buffer_extend(file, sizeof(uint32_t));
    size_t start = file->size;
    append_piece(file, compression,
                 (SeracBytes){text.data + done, MIN(chunk_bytes, text.size - done)});
    put_size(file->data + start - sizeof(uint32_t), file->size - start);
  }
}

void lines_read(LineSource *lines, ByteRange range, Compression compression, Buffer *records) {
  line_source_open(lines, &(Split){.location = "lines", .range = range}, compression);
  StringView texts[100];
  for (uint32_t count; (count = line_source_next(lines, texts, COUNT_OF(texts))) > 0;) {
    for (uint32_t i = 0; i < count; i++) {
      buffer_append(records, "<", 1);
      buffer_append(records, string_data(&texts[i]), texts[i].size);
      buffer_append(records, ">", 1);
    }
  }
}

static ProtobufCBinaryData binary(const char *text) {
  return (ProtobufCBinaryData){strlen(text), (uint8_t *)text};
}

Serac__CsvFormat *csv_default_format(Fixture *fixture, uint32_t count) {
  Context *context = fixture->context;
  Serac__CsvSyntax *syntax = CONTEXT_NEW(context, Serac__CsvSyntax, 1);
  *syntax = (Serac__CsvSyntax){
      .delimiter = binary(","), .quote = '"', .escape = '\\', .most_columns = 20480};
  Serac__TimeFormat *times = CONTEXT_NEW(context, Serac__TimeFormat, 1);
  times->zone =
      (ProtobufCBinaryData){3 * sizeof(int32_t), (uint8_t *)CONTEXT_NEW(context, int32_t, 3)};
  Serac__CsvFormat *format = CONTEXT_NEW(context, Serac__CsvFormat, 1);
  *format = (Serac__CsvFormat){.syntax = syntax,
                               .n_columns = count,
                               .columns = CONTEXT_NEW(context, int32_t, count),
                               .nan_text = binary("NaN"),
                               .infinity_text = binary("Inf"),
                               .negative_infinity_text = binary("-Inf"),
                               .dates = times,
                               .timestamps = times,
                               .local_timestamps = times};
  for (uint32_t i = 0; i < count; i++) {
    format->columns[i] = (int32_t)i;
  }
  return format;
}
