/* The pages of one column chunk, front to back. A page that is passed over is never decompressed,
 * and with an offset index not even its header is read. */
#ifndef SERAC_PARQUET_PAGE_STREAM_H
#define SERAC_PARQUET_PAGE_STREAM_H

#include "parquet/codec.h"
#include "parquet/file.h"

/* What a page's header says. */
typedef struct {
  uint32_t type;
  ByteRange body; /* as stored */
  uint32_t size;  /* decompressed */
  bool has_checksum;
  uint32_t checksum;
  uint32_t value_count; /* nulls included */
  uint32_t encoding;
  uint32_t definition_encoding; /* version 1 alone, as is the next */
  uint32_t repetition_encoding;
  uint32_t repetition_bytes; /* version 2 alone, as are the rest */
  uint32_t definition_bytes;
  bool stored_raw;
} PageHeader;

/* An entry of the offset index. */
typedef struct {
  uint64_t offset;
  int64_t end_row;
} PageLocation;

/* Start one as `(PageStream){.codecs = codecs, .window.bytes.context = context}`. Rows count from
 * the start of the row group. A page of a repeated leaf does not say how many rows it has, so
 * without an offset index its values stand in for rows here. */
typedef struct {
  Codecs *codecs;
  SourceWindow window;
  Source *source;
  const ParquetChunk *chunk;
  int64_t row_count;
  bool repeated;
  const PageLocation *locations; /* NULL without an offset index */
  uint32_t location_count;
  uint32_t location;    /* the latest one looked up */
  uint64_t next_offset; /* of the header after `page` */
  uint64_t page_offset; /* of its own header */
  PageHeader page;
  bool is_page_cached;
  int64_t first_row; /* of `page` */
  int64_t end_row;
  bool has_missed;  /* some page of the chunk was not in the file cache */
  bool keeps_pages; /* such pages are added to it */
} PageStream;

/* Moves to the start of a leaf's chunk in the file's current row group. Reads nothing. */
void page_stream_open(PageStream *stream, ParquetFile *file, const ParquetField *field);

/* Whether the chunk's pages are likely to come from the file cache. */
bool page_stream_is_cached(const PageStream *stream);

/* Reads the chunk's offset index into the arena. One that is absent or faulty is done without. */
void page_stream_load_index(PageStream *stream, Arena *arena);

/* The number of the page that holds a row, by the offset index. Rows must not go back. */
uint32_t page_stream_locate(PageStream *stream, int64_t row);

/* Makes the next page current. */
void page_stream_next(PageStream *stream);

/* Makes the data page that holds a row current. Rows must not go back. */
void page_stream_seek(PageStream *stream, int64_t row);

/* The current page's bytes, still compressed, until the next call. They have passed their checksum,
 * and are no shorter than their levels. */
SeracBytes page_stream_stored(PageStream *stream);

/* Replaces the contents of `output` with the current page, decompressed. */
void page_stream_read(PageStream *stream, Buffer *output);

#endif
