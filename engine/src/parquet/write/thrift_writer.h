/* Writes Thrift's compact protocol. */
#ifndef SERAC_PARQUET_WRITE_THRIFT_WRITER_H
#define SERAC_PARQUET_WRITE_THRIFT_WRITER_H

#include "base/buffer.h"
#include "parquet/thrift.h"

/* A struct that is being appended to a buffer. Start an outermost one, or a list's element, as
 * `(ThriftWriter){.out = buffer}`. Fields come in ascending order. */
typedef struct {
  Buffer *out;
  int last_id;
} ThriftWriter;

/* An unsigned integer of seven bits a byte, as Parquet's encodings also use. */
void thrift_write_varint(Buffer *out, uint64_t value);

/* A list's integer of any size. */
void thrift_write_integer(Buffer *out, int64_t value);

/* A list's boolean. The list's type is THRIFT_TRUE. */
void thrift_write_boolean(Buffer *out, bool value);

/* A list's string or binary value. */
void thrift_write_binary(Buffer *out, SeracBytes value);

/* The header of a field, whose value must follow. */
void thrift_field(ThriftWriter *writer, int id, ThriftType type);

/* A boolean field. */
void thrift_field_boolean(ThriftWriter *writer, int id, bool value);

/* A field that is a 32-bit integer or an enumeration. */
void thrift_field_int32(ThriftWriter *writer, int id, int64_t value);

/* A field that is a 64-bit integer, and not negative. */
void thrift_field_int64(ThriftWriter *writer, int id, uint64_t value);

/* A binary field. */
void thrift_field_binary(ThriftWriter *writer, int id, SeracBytes value);

/* A string field. */
void thrift_field_text(ThriftWriter *writer, int id, const char *text);

/* Starts a field that is a list, whose elements must follow. */
void thrift_field_list(ThriftWriter *writer, int id, ThriftType type, size_t count);

/* Starts a field that is a struct or a union. */
ThriftWriter thrift_field_struct(ThriftWriter *writer, int id);

/* A field that is a struct with nothing in it. */
void thrift_field_empty(ThriftWriter *writer, int id);

/* A field that is a union, whose chosen member has nothing in it. */
void thrift_field_choice(ThriftWriter *writer, int id, int member);

/* Ends a struct. */
void thrift_end(const ThriftWriter *writer);

#endif
