/* Parquet's encodings, codecs and Thrift, written as plainly as possible, for tests. Every function
 * appends to `out`. */
#ifndef SERAC_TESTS_PARQUET_ENCODER_H
#define SERAC_TESTS_PARQUET_ENCODER_H

#include "base/buffer.h"
#include "parquet/format.h"
#include "parquet/schema.h"

/* Bytes as they are. */
void put_bytes(Buffer *out, const void *bytes, size_t size);

/* An unsigned integer of seven bits a byte. */
void put_varint(Buffer *out, uint64_t value);

/* A signed integer as a zigzag varint. */
void put_signed(Buffer *out, int64_t value);

/* The header of a Thrift field, which a struct's fields or a list's elements then follow. */
void put_field(Buffer *out, int id, ThriftType type);

/* A Thrift field that holds an integer. */
void put_integer_field(Buffer *out, int id, ThriftType type, int64_t value);

/* A Thrift binary value. */
void put_binary(Buffer *out, SeracBytes value);

/* The headers of a Thrift field and its list. */
void put_list_field(Buffer *out, int id, ThriftType type, uint32_t count);

/* The end of a Thrift struct. */
void put_stop(Buffer *out);

/* Repeated runs where values repeat, and packed runs elsewhere. */
void put_hybrid(Buffer *out, const uint64_t *values, uint32_t count, uint32_t width);

/* Levels of `width` bits, as a data page of either version holds them. */
void put_levels(Buffer *out, uint32_t encoding, bool second_version, const uint64_t *levels,
                uint32_t count, uint32_t width);

/* Stored values in any encoding but the dictionary's. A boolean is one byte. */
void put_values(Buffer *out, PhysicalType physical, uint32_t encoding, const SeracBytes *values,
                uint32_t count);

/* Compressed bytes. A codec that the engine lacks copies them. */
void put_compressed(Buffer *out, uint32_t codec, SeracBytes bytes);

#endif
