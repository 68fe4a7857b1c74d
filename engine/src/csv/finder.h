/* Finds where CSV records end when quoted values may hold line breaks. It must agree with Spark on
 * every input, however malformed: the host can be handed a record only once its end is known. */
#ifndef SERAC_CSV_FINDER_H
#define SERAC_CSV_FINDER_H

#include "csv/syntax.h"
#include "lines/record_parser.h"

/* Start one with csv_finder_init. */
typedef struct {
  RecordFinder base;
  CsvSyntax *syntax; /* whose line break it sets */
  bool only_line_feeds;
  uint8_t *breaks; /* the line break, twice */
} CsvFinder;

/* Prepares a finder, for a delimiter of one byte. */
void csv_finder_init(CsvFinder *finder, Context *context, CsvSyntax *syntax, bool only_line_feeds);

/* Moves to a file. Unless there are only line feeds, the first break in it says which kind it has.
 */
void csv_finder_start(CsvFinder *finder);

#endif
