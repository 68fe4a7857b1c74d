/* Parses JSON files with the expression that `from_json` is. */
#ifndef SERAC_JSON_FILE_PARSER_H
#define SERAC_JSON_FILE_PARSER_H

#include "expr/expr.h"
#include "lines/record_parser.h"

/* `record` makes a struct of the fields from a column of texts. A null is no row, and the host
 * parses the records on which it fails. */
RecordParser *json_parser_create(Context *context, Expr *record);

#endif
