/* Cuts a CSV record that has stray quotes, white space around them, or a long delimiter. */
#ifndef SERAC_CSV_IRREGULAR_H
#define SERAC_CSV_IRREGULAR_H

#include "csv/tokens.h"

/* Sets the row, to a copy in the arena, and the bounds of the tokens that it has, as in Tokens.
 * Returns false if only Spark can tell what they are. */
bool cut_irregular(const CsvSyntax *syntax, Arena *arena, Text text, uint32_t width,
                   uint32_t *bounds, TokenRow *row);

#endif
