/* Files of text as a scan's file format: records from a LineSource, through a RecordParser and the
 * scan's conditions. Rows are numbered from their split's start, among the rows and not the lines.
 */
#ifndef SERAC_LINES_LINE_READER_H
#define SERAC_LINES_LINE_READER_H

#include "lines/decoder.h"
#include "lines/record_parser.h"
#include "scan/file_reader.h"

/* How the names of files with some compression end. */
typedef struct {
  const char *text;
  Compression compression;
} CompressedSuffix;

/* How files are read: see LineFiles in lines.proto. All that it points to outlives the reader. */
typedef struct {
  uint32_t field_count;
  SeracBytes separator;
  const CompressedSuffix *suffixes;
  uint32_t suffix_count;
  RecordParser *parser;
  Expr *host_parser; /* may be NULL */
} LineFormat;

/* Makes a reader. */
FileReader *line_reader_create(Context *context, const ReadRequest *request, LineFormat format,
                               uint32_t batch_rows);

#endif
