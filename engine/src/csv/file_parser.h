/* CSV files as a format of lines: blank lines, comments and the header, around csv/reader.h. */
#ifndef SERAC_CSV_FILE_PARSER_H
#define SERAC_CSV_FILE_PARSER_H

#include "csv/reader.h"

/* Makes a parser. The message and the types are borrowed. */
RecordParser *csv_parser_create(Context *context, const Serac__CsvLines *message, Schema fields);

/* Whether a line is blank or a comment, where records do not span lines. */
static inline bool csv_line_is_skipped(const CsvSyntax *syntax, Text line) {
  return text_skip_blanks(line, 0) == line.size || line.data[0] == syntax->comment;
}

#endif
