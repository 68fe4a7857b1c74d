/* Reads JSON as Jackson does for Spark, in which nothing after the first value counts.
 *
 * One pass checks a document and lists its tokens. That list, the *index*, is a value of its own
 * and holds no address, so all the functions that read one document share it. They jump over what
 * they do not want, and convert only what they do: see json_values.h. */
#ifndef SERAC_FUNCTIONS_JSON_JSON_READER_H
#define SERAC_FUNCTIONS_JSON_JSON_READER_H

#include "functions/text/writer.h"

/* What a caller's Jackson accepts beyond the standard. JsonDialect.scala has the same bits. */
typedef enum {
  JSON_SINGLE_QUOTES = 1,
  JSON_RAW_CONTROLS = 2,  /* in strings */
  JSON_NON_NUMBERS = 4,   /* NaN and the infinities */
  JSON_MORE_SYNTAX = 8,   /* such as comments: only Jackson can call a document malformed */
  JSON_FROM_BYTES = 16,   /* Jackson guesses the encoding, and checks UTF-8 in a way of its own */
  JSON_UNIQUE_NAMES = 32, /* an object that may have one name twice is unusual */
} JsonDialect;

typedef enum {
  JSON_FINE,
  JSON_BLANK,
  JSON_CUT,       /* it ends too soon, and Jackson says so however often it is asked */
  JSON_MALFORMED, /* in any other way */
  JSON_UNUSUAL    /* near one of Jackson's limits or quirks, so that only it can tell */
} JsonStatus;

typedef enum {
  JSON_OBJECT, /* then a name and a value for each field, and a JSON_END */
  JSON_ARRAY,  /* then its elements, and a JSON_END */
  JSON_END,
  JSON_PLAIN_STRING,   /* printable ASCII in double quotes, without escapes */
  JSON_RAW_STRING,     /* other valid UTF-8 without escapes */
  JSON_ENCODED_STRING, /* with escapes, or with malformed UTF-8 */
  JSON_INTEGER,
  JSON_REAL, /* with a fraction or an exponent */
  JSON_NON_NUMBER,
  JSON_TRUE,
  JSON_FALSE,
  JSON_NULL
} JsonKind;

/* An index may lie at any address. */
typedef struct __attribute__((packed)) {
  uint32_t start : 24; /* in the text; a string's is after its quote */
  uint32_t kind : 8;
  uint32_t extent; /* an object's or array's tokens, with its end; else bytes, without quotes */
} JsonToken;

/* A text and its index. */
typedef struct {
  const uint8_t *text;
  JsonStatus status;     /* reading a value may make it JSON_UNUSUAL */
  const JsonToken *root; /* a JSON_END if there is none; whole only if the status is JSON_FINE */
  const JsonToken *broken_name; /* of the root's field in whose value the fault lies, or NULL */
  Writer *scratch;              /* the latest string that was decoded */
} JsonDocument;

/* Fills an empty writer with a text's index. The dialect is a set of JsonDialect bits. */
void json_index(Writer *out, Writer *scratch, Text text, unsigned dialect);

/* An index starts with a token that holds the status, and the broken name's number. */
ALWAYS_INLINE JsonDocument json_open(Text text, Text index, Writer *scratch) {
  static const JsonToken none = {.kind = JSON_END};
  const JsonToken *head = (const JsonToken *)index.data;
  return (JsonDocument){text.data, (JsonStatus)head->kind,
                        index.size > sizeof *head ? head + 1 : &none,
                        head->extent == 0 ? NULL : head + head->extent, scratch};
}

/* The token after a value. */
ALWAYS_INLINE const JsonToken *json_after(const JsonToken *value) {
  return value + (value->kind <= JSON_ARRAY ? value->extent : 1);
}

/* Whether a token is a string or a name. */
ALWAYS_INLINE bool json_is_string(const JsonToken *token) {
  return token->kind >= JSON_PLAIN_STRING && token->kind <= JSON_ENCODED_STRING;
}

/* Loops over an object's names. Each one's value is the next token. */
#define JSON_EACH_NAME(name, object)                                                               \
  for (const JsonToken *(name) = (object) + 1; (name)->kind != JSON_END;                           \
       (name) = json_after((name) + 1))

/* Loops over an array's elements. */
#define JSON_EACH_ELEMENT(element, array)                                                          \
  for (const JsonToken *(element) = (array) + 1; (element)->kind != JSON_END;                      \
       (element) = json_after(element))

#endif
