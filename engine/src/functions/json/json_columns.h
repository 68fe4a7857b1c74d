/* Fills vectors from documents, as Spark's JacksonParser fills rows.
 *
 * There is a column for each part of a type. A struct's fields have its own slots, and all slots
 * start as nulls. Decimals, dates, timestamps and binaries are gathered as text, and converted
 * together by a lambda when the columns are finished. */
#ifndef SERAC_FUNCTIONS_JSON_JSON_COLUMNS_H
#define SERAC_FUNCTIONS_JSON_JSON_COLUMNS_H

#include "functions/json/layout.h"
#include "functions/variant/variant_parser.h"

/* How to parse. JsonParsing.scala has the same bits. */
typedef enum {
  PARSE_DOUBTS_BAD_ROWS = 1, /* as they are errors, say */
  PARSE_DOUBTS_SYNTAX = 2,   /* Spark might have stopped before it came to a fault */
  PARSE_DOUBTS_TIMES = 4,    /* it may accept, or fail on, those that a lambda rejects */
  PARSE_DROPS_BAD_ROWS = 8,
  PARSE_KEEPS_TEXT = 16,         /* a string field gets any other value as it was written */
  PARSE_READS_LINES = 32,        /* an array of objects is several rows, which Spark makes */
  PARSE_NON_NUMBERS = 64,        /* a string may spell NaN or an infinity */
  PARSE_CASTS_LOCAL_TIMES = 128, /* their lambda would ignore a zone, which Spark refuses here */
  PARSE_SKIPS_FIELDS = 256       /* Spark converts more of them than the layout names */
} ParseOption;

/* How well a value suits its type, from best to worst. */
typedef enum {
  FIT_WHOLE,
  FIT_PARTLY, /* some of its fields do not, and are null */
  FIT_NOT,
  FIT_UNSURE
} Fit;

typedef struct JsonColumn JsonColumn;

/* The work on one batch. */
typedef struct {
  Invocation *invocation;
  unsigned options; /* a set of ParseOption bits */
  JsonDocument document;
  uint32_t row;
  uint8_t *fits; /* for each row, which finishing may worsen */
  Writer out;
  VariantParser variants;
} JsonFilling;

/* The columns of a type. A field whose name is a null is never filled. */
JsonColumn *json_column_create(Layout *layout, Type type);

/* Forgets the last batch, and makes `count` slots. */
void json_column_start(JsonColumn *column, Arena *arena, uint32_t count);

/* Whether a struct's column has a field with a name. */
bool json_column_has_field(const JsonColumn *column, Text name);

/* Fills a slot, unless the value is a null or does not fit. */
Fit json_column_fill(JsonFilling *filling, JsonColumn *column, uint32_t slot,
                     const JsonToken *value);

/* Fills an array's slot with one element. */
Fit json_column_fill_singleton(JsonFilling *filling, JsonColumn *column, uint32_t slot,
                               const JsonToken *element);

/* The first `count` slots. */
Vector json_column_finish(JsonFilling *filling, JsonColumn *column, uint32_t count);

#endif
