/* Thins out the lines from which Spark infers the types of CSV columns.
 *
 * Spark folds each line into the types so far. A line whose tokens can all be read as those types
 * leaves them as they are, so it is skipped. Any other is a *witness*: it becomes a row, and the
 * host says what the types are after it. So Spark infers from the witnesses what it would from all.
 */
#ifndef SERAC_CSV_WITNESSES_H
#define SERAC_CSV_WITNESSES_H

#include "csv.pb-c.h"
#include "expr/expr.h"
#include "lines/record_parser.h"

/* Makes a parser whose one field is the line. `host_types` is on one column of such lines. */
RecordParser *csv_witnesses_create(Context *context, const Serac__CsvFormat *format,
                                   Expr *host_types);

#endif
