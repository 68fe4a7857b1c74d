/* Files of lines for tests and fuzzers. */
#ifndef SERAC_TESTS_LINES_SUPPORT_H
#define SERAC_TESTS_LINES_SUPPORT_H

#include "csv.pb-c.h"
#include "lines/line_source.h"
#include "support.h"

/* A literal's bytes, which may hold zeros. */
#define BYTES(literal) ((SeracBytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* Makes the fixture's host serve these bytes at any location. They must outlast its reads. */
void lines_serve(Fixture *fixture, SeracBytes file);

/* Appends one compressed stream, or for Hadoop's blocks one block in chunks of `chunk_bytes`. */
void lines_compress(Buffer *file, Compression compression, SeracBytes text, size_t chunk_bytes);

/* Appends each record of a split in angle brackets. */
void lines_read(LineSource *lines, ByteRange range, Compression compression, Buffer *records);

/* Spark's defaults, with each of `count` fields in its own column. It lies in the fixture. */
Serac__CsvFormat *csv_default_format(Fixture *fixture, uint32_t count);

#endif
