/* Turns one column of CSV tokens into values. */
#ifndef SERAC_CSV_COLUMNS_H
#define SERAC_CSV_COLUMNS_H

#include "csv/tokens.h"

/* What is the same for every column. */
typedef struct {
  Verdict malformed;         /* for a record with an invalid value, which becomes a null */
  Text specials[3];          /* what stands for NaN, negative infinity and infinity */
  bool special_endings[256]; /* whether one of them ends with a byte */
} ValueRules;

/* A field's values for a batch of records. A date or a timestamp is still a string. */
typedef struct {
  Type type;
  Storage storage; /* STORAGE_INT128 for every wide decimal */
  uint32_t column; /* of the tokens */
  uint8_t *values;
  uint8_t *nulls;
  bool has_nulls;
} Column;

/* Some of a batch's records, once they are cut. */
typedef struct {
  const Tokens *tokens;
  uint32_t first;
  uint32_t count;
  uint8_t *verdicts; /* of these; a column only ever raises one */
} TokenChunk;

/* Reads a message. */
ValueRules value_rules_create(Context *context, const Serac__CsvFormat *message);

/* Whether tokens can be read as a type. */
bool column_reads(Type type);

/* Makes room for the values of `count` records. */
Column column_create(Arena *arena, Type type, uint32_t column, uint32_t count);

/* Sets the values of some records. */
void column_fill(Column *column, Arena *arena, const ValueRules *rules, TokenChunk chunk);

/* The values, once all are set. */
Vector column_finish(const Column *column, Arena *arena, uint32_t count);

#endif
