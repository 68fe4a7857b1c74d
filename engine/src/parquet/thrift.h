/* Thrift's compact protocol, in which Parquet writes its metadata.
 *
 * Nothing here allocates or raises. The first fault sets `failed`, after which every read gives
 * zero and every struct ends, so a parser checks once, when it is done. A struct is read as:
 *
 *   for (ThriftField field = thrift_struct(thrift, type); thrift_next_field(thrift, &field);) */
#ifndef SERAC_PARQUET_THRIFT_H
#define SERAC_PARQUET_THRIFT_H

#include "base/common.h"
#include "serac.h"

/* Numbered as on the wire. */
typedef enum {
  THRIFT_STOP,
  THRIFT_TRUE,
  THRIFT_FALSE,
  THRIFT_BYTE,
  THRIFT_INT16,
  THRIFT_INT32,
  THRIFT_INT64,
  THRIFT_DOUBLE,
  THRIFT_BINARY,
  THRIFT_LIST,
  THRIFT_SET,
  THRIFT_MAP,
  THRIFT_STRUCT,
  THRIFT_UUID,
} ThriftType;

/* A position in some bytes. A copy can be read later. */
typedef struct {
  const uint8_t *next;
  const uint8_t *end;
  bool failed;
} Thrift;

/* The field of a struct whose value comes next. A boolean's value is its type. */
typedef struct {
  int16_t id;
  ThriftType type;
} ThriftField;

/* The header of a list. */
typedef struct {
  uint32_t count; /* no more than the bytes that are left */
  ThriftType type;
} ThriftList;

/* Marks the bytes as faulty unless the condition holds. */
void thrift_require(Thrift *thrift, bool condition);

/* An unsigned integer of seven bits a byte, as Parquet's encodings also use. */
uint64_t thrift_varint(Thrift *thrift);

/* The next `size` bytes, or NULL on failure. */
const uint8_t *thrift_take(Thrift *thrift, uint64_t size);

/* Starts a struct. Here and below, `type` is what the bytes say comes next. */
ThriftField thrift_struct(Thrift *thrift, ThriftType type);

/* Moves to the next field, or returns false at the struct's end. */
bool thrift_next_field(Thrift *thrift, ThriftField *field);

/* An integer of any size. */
int64_t thrift_integer(Thrift *thrift, ThriftType type);

/* An integer that must lie from 0 to INT32_MAX. */
uint32_t thrift_count(Thrift *thrift, ThriftType type);

/* A string or binary value, in place. */
SeracBytes thrift_binary(Thrift *thrift, ThriftType type);

/* Starts a list. Booleans in a list are read as THRIFT_BYTE, and 1 is true. */
ThriftList thrift_list(Thrift *thrift, ThriftType type);

/* Passes over a value. One that nests more than 32 deep is a fault. */
void thrift_skip(Thrift *thrift, ThriftType type);

/* Passes over a union, and returns the id of its field. */
int16_t thrift_union(Thrift *thrift, ThriftType type);

#endif
