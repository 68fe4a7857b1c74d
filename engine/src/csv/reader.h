/* Turns CSV records into fields, for files and for `from_csv`. Only the tokens of those fields are
 * converted, and so only they can make a record malformed. */
#ifndef SERAC_CSV_READER_H
#define SERAC_CSV_READER_H

#include "csv/syntax.h"
#include "lines/record_parser.h"

typedef struct CsvReader CsvReader;

/* Makes a reader. The types are borrowed, and may change between reads. A field of the null type is
 * not converted. */
CsvReader *csv_reader_create(Context *context, const Serac__CsvFormat *message, Schema fields);

/* The reader's syntax, whose line break may be changed between reads. */
CsvSyntax *csv_reader_syntax(CsvReader *reader);

/* What becomes of a malformed record. */
Verdict csv_reader_malformed(const CsvReader *reader);

/* As a RecordParser's `parse`, but records that already have another verdict keep it. */
void csv_read(CsvReader *reader, Arena *arena, Records records, Vector *fields, uint8_t *verdicts);

#endif
