/* Cuts CSV records into tokens, a few records at a time so that they stay in the cache.
 *
 * A record whose quotes are regular is cut where it lies, 64 bytes at a step. Any other is cut a
 * token at a time into a regular copy, or left to the host if Spark's reading of it is in doubt. */
#ifndef SERAC_CSV_TOKENS_H
#define SERAC_CSV_TOKENS_H

#include "csv/syntax.h"
#include "lines/record_parser.h"

enum {
  TOKEN_ROWS = 128
};

/* One record's tokens. */
typedef struct {
  const uint8_t *bytes;
  uint32_t count;   /* of all, unless Spark skips columns: then at least of the wanted ones */
  bool has_escapes; /* its quoted values may differ from the bytes between their quotes */
  bool is_ascii;
} TokenRow;

/* The first `width` tokens of some records. Those that a record lacks are empty. */
typedef struct {
  const CsvSyntax *syntax;
  uint32_t width;
  /* For each record, `width + 1` offsets in its bytes: of the delimiter that would come before the
   * first token, and of the one after each. Only those around a wanted token are sure to be set. */
  uint32_t *bounds;
  uint32_t *next_wanted; /* for each of those places, the first from there on that must be set */
  TokenRow rows[TOKEN_ROWS];
} Tokens;

/* Makes room for the tokens of some columns, of which the negative ones are ignored. The syntax is
 * borrowed. */
Tokens *tokens_create(Context *context, const CsvSyntax *syntax, const int32_t *columns,
                      uint32_t count);

/* Cuts up to TOKEN_ROWS records. One whose verdict is not RECORD_PARSED, before or after, has no
 * token. The tokens last while the records and the arena do. */
void tokens_cut(Tokens *tokens, Arena *arena, Records records, uint8_t *verdicts);

#endif
