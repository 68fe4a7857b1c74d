/* Plain text, in which each line is a row. */
#ifndef SERAC_LINES_TEXT_PARSER_H
#define SERAC_LINES_TEXT_PARSER_H

#include "lines/record_parser.h"

/* A parser with no field, or with one that is the line itself. */
RecordParser *text_parser_create(Context *context, bool has_field);

#endif
