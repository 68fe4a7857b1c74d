/* Makes variants of JSON, with the bytes that Spark gives them. */
#ifndef SERAC_FUNCTIONS_VARIANT_VARIANT_PARSER_H
#define SERAC_FUNCTIONS_VARIANT_VARIANT_PARSER_H

#include "functions/json/json_values.h"
#include "functions/json/path.h"

enum {
  VARIANT_MOST_JSON_BYTES = 2 << 20 /* no shorter text makes a variant near Spark's limit */
};

/* Room that one variant after another is made in. */
typedef struct {
  Writer names;     /* a Text for each id */
  Writer slots;     /* a hash table of the ids, counted from 1 */
  Writer members;   /* of the open objects and arrays */
  Writer keys;      /* for sorting one object */
  const Step *kept; /* the only fields of a document's root that are wanted; NULL for all */
} VariantParser;

/* Makes the room. */
VariantParser variant_parser_start(Arena *arena);

/* The packed variant of part of a document, put together in the empty `out`. A repeated name or a
 * large value makes the document unusual. */
StringView variant_parse(VariantParser *parser, Writer *out, JsonDocument *document,
                         const JsonToken *value);

#endif
