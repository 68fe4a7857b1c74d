/* Reads the binary encoding of variants. Their bytes come from files, so every position is checked.
 *
 * Whatever is malformed, or so odd that only Spark can say what it means, marks the reader as
 * failed. Values then read as nulls. */
#ifndef SERAC_FUNCTIONS_VARIANT_VARIANT_READER_H
#define SERAC_FUNCTIONS_VARIANT_VARIANT_READER_H

#include "functions/text/utf8.h"
#include "vector/packed.h"
#include "vector/variant_encoding.h"

/* Those before VARIANT_UUID have a SQL type, and are numbered as VariantFunctions.scala lists them.
 */
typedef enum {
  VARIANT_BOOLEAN,
  VARIANT_LONG,
  VARIANT_FLOAT,
  VARIANT_DOUBLE,
  VARIANT_DECIMAL,
  VARIANT_DATE,
  VARIANT_TIMESTAMP,
  VARIANT_TIMESTAMP_NTZ,
  VARIANT_STRING,
  VARIANT_BINARY,
  VARIANT_UUID,
  VARIANT_OBJECT,
  VARIANT_ARRAY,
  VARIANT_NULL
} VariantKind;

enum {
  VARIANT_VERSION = 1,
  VARIANT_MOST_DEPTH = 500
};

typedef struct {
  Variant variant;
  size_t reads_left; /* members may overlap, so a few bytes could describe endless values */
  bool failed;
} VariantReader;

typedef struct {
  VariantKind kind;
  Text encoded;  /* all of a scalar's bytes */
  Text bytes;    /* what follows its header, size and scale */
  Int128 number; /* a boolean, an integer, a time or a decimal's unscaled value */
  uint32_t scale;
  uint32_t count;    /* of an object's or an array's members; the rest say where they lie */
  uint32_t id_width; /* in bytes */
  uint32_t offset_width;
  size_t ids;
  size_t offsets;
  size_t members;
} VariantValue;

/* Starts on a packed variant, and reads its outermost value. */
VariantValue variant_open(VariantReader *reader, Text packed);

/* A member of an object or an array, whose index is below the count. */
VariantValue variant_member(VariantReader *reader, const VariantValue *owner, uint32_t index);

/* The number in the metadata of a field's name. */
uint32_t variant_field_id(VariantReader *reader, const VariantValue *object, uint32_t index);

/* The name that has a number. */
Text variant_name(VariantReader *reader, uint32_t id);

/* How many names the metadata holds, which is fewer than its bytes. */
uint32_t variant_name_count(VariantReader *reader);

/* Orders two names as Java does. */
int variant_order_valid_names(Text left, Text right);

/* The same for a stored name and a valid one. */
int variant_order_names(VariantReader *reader, Text stored, Text other);

/* The index of an object's field with a valid name, or the count if there is none. */
uint32_t variant_find_field(VariantReader *reader, const VariantValue *object, Text name);

#endif
