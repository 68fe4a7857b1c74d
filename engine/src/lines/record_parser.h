/* What a format of text, such as CSV or JSON, gives the reader of lines (line_reader.h). A format's
 * struct starts with a RecordParser. It parses only the records that it is sure of: the host's own
 * parser gets the others, so malformed ones give exactly the host's rows and errors. */
#ifndef SERAC_LINES_RECORD_PARSER_H
#define SERAC_LINES_RECORD_PARSER_H

#include "vector/vector.h"

/* What became of a record. */
typedef enum {
  RECORD_PARSED,  /* it gives the one row at its place in the fields */
  RECORD_SKIPPED, /* it gives no row */
  RECORD_UNSURE,  /* the host parses it, into any number of rows or an error */
  RECORD_FIRST,   /* as RECORD_UNSURE, and the host is told that none was parsed before it */
  RECORD_HEADER,  /* as RECORD_UNSURE, and the host is told that it is a header */
} Verdict;

/* Some consecutive records of a split, at least one. Lines lack their separators. */
typedef struct {
  const StringView *texts;
  uint32_t count;
} Records;

/* Finds where records end, for a format in which they may span lines. Such a file is not split. */
typedef struct RecordFinder RecordFinder;

struct RecordFinder {
  /* The size of the first record in some bytes, which keeps its separator; or zero if more bytes
   * are needed to tell. With `is_last`, no more will come. */
  size_t (*find)(RecordFinder *self, SeracBytes bytes, bool is_last);
  /* What the host's parser reads before each of this file's records, and after each but the last,
   * so that it reads the record as it would where it lies. */
  SeracBytes margin;
};

typedef struct RecordParser RecordParser;

struct RecordParser {
  /* Moves to a split. May be NULL. */
  void (*start)(RecordParser *self, bool starts_file);
  /* Sets a vector for each of the record's fields, in any form and perhaps columnar, with a row for
   * each record. They may point into the records and the arena. `verdicts` has a Verdict for each
   * record, and starts as RECORD_PARSED. The row of any other may hold any value safe to read. */
  void (*parse)(RecordParser *self, Arena *arena, Records records, Vector *fields,
                uint8_t *verdicts);
  RecordFinder *finder; /* NULL if each line is a record */
};

#endif
