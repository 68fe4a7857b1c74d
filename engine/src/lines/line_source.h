/* The records of a split of a file of text, which may be compressed. The calls go
 *
 *   (open, then next until it gives no record)*, then release.
 *
 * Splits are Hadoop's. One that does not start the file passes over the rest of the line that it
 * starts in, and each reads the lines that start in it or just at its end. A byte-order mark that
 * starts the file is dropped, and its last line needs no separator. */
#ifndef SERAC_LINES_LINE_SOURCE_H
#define SERAC_LINES_LINE_SOURCE_H

#include "lines/decoder.h"
#include "lines/record_parser.h"
#include "scan/split.h"

/* A record that is not seen to end within this many bytes raises SERAC_ERROR_FILE. */
enum {
  RECORD_MOST_BYTES = 32 << 20
};

/* Read `source` for messages and metrics, and leave the rest. */
typedef struct {
  Source source;
  SeracBytes separator; /* empty for CR, LF, or the two */
  RecordFinder *finder; /* may be NULL */
  Decoder *decoder;
  bool is_compressed;
  SourceWindow window; /* of the file, or of what it decodes to */
  uint64_t position;   /* there, of the next record */
  uint64_t last_start; /* no record of the split starts after this */
  bool is_over;
} LineSource;

/* Prepares a source, which must lie in the context's memory. The separator is borrowed. */
void line_source_init(LineSource *lines, Context *context, SeracBytes separator,
                      RecordFinder *finder);

/* Moves to a split. A compressed file, or one that needs the finder, is read to its end. */
void line_source_open(LineSource *lines, const Split *split, Compression compression);

/* Sets up to `most` records, which last until the next call, and returns how many. */
uint32_t line_source_next(LineSource *lines, StringView *records, uint32_t most);

/* Closes the file and frees the buffers. */
void line_source_release(LineSource *lines);

#endif
