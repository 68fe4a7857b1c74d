/* Reads JSON as Jackson does for Spark's functions: strings may have single quotes and raw control
 * characters, and nothing after the first value is read.
 *
 * The first trouble sets the status, after which every loop ends and nothing more is found. */
#ifndef SERAC_FUNCTIONS_JSON_JSON_READER_H
#define SERAC_FUNCTIONS_JSON_JSON_READER_H

#include "functions/text/writer.h"

typedef enum {
  JSON_FINE,
  JSON_MALFORMED,
  JSON_UNUSUAL /* near one of Jackson's limits or quirks, so that only it can tell */
} JsonStatus;

typedef struct {
  Text text; /* valid UTF-8 */
  size_t offset;
  uint32_t depth;
  bool at_first; /* of the innermost array's or object's members */
  JsonStatus status;
  Writer *scratch; /* the latest string that had escapes */
} JsonReader;

typedef enum {
  JSON_NOTHING,
  JSON_OBJECT,
  JSON_ARRAY,
  JSON_STRING,
  JSON_NUMBER,
  JSON_BOOLEAN,
  JSON_NULL
} JsonKind;

/* Starts on a document. */
JsonReader json_start(Text text, Writer *scratch);

/* What the next value looks like. One of the calls below must then read it. */
JsonKind json_peek(JsonReader *reader);

/* Goes into an array or an object. */
void json_enter(JsonReader *reader);

/* Moves to an array's next element, or past its end. */
bool json_next_element(JsonReader *reader);

/* Moves to the value of an object's next field, or past its end. `name` may be NULL. */
bool json_next_field(JsonReader *reader, Text *name);

/* A string's characters. Like a name, they last until the next string is read. */
Text json_read_string(JsonReader *reader);

/* The text of a number, a boolean or a null. */
Text json_read_word(JsonReader *reader);

/* Checks and passes over any value. */
void json_skip(JsonReader *reader);

#endif
