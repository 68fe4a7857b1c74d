#include "parquet/write/thrift_writer.h"

/* Field id steps and list sizes share a byte with the type, up to this. */
enum {
  LARGEST_NIBBLE = 15
};

static void write_byte(Buffer *out, uint64_t byte) {
  *(uint8_t *)buffer_extend(out, 1) = (uint8_t)byte;
}

void thrift_write_varint(Buffer *out, uint64_t value) {
  for (; value >= 128; value >>= 7) {
    write_byte(out, value | 128);
  }
  write_byte(out, value);
}

void thrift_write_integer(Buffer *out, int64_t value) {
  thrift_write_varint(out, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

void thrift_write_boolean(Buffer *out, bool value) {
  write_byte(out, value ? THRIFT_TRUE : THRIFT_FALSE);
}

void thrift_write_binary(Buffer *out, SeracBytes value) {
  thrift_write_varint(out, value.size);
  buffer_append(out, value.data, value.size);
}

void thrift_field(ThriftWriter *writer, int id, ThriftType type) {
  assert(id > writer->last_id);
  if (id - writer->last_id <= LARGEST_NIBBLE) {
    write_byte(writer->out, (uint64_t)(id - writer->last_id) << 4 | type);
  } else {
    write_byte(writer->out, type);
    thrift_write_integer(writer->out, id);
  }
  writer->last_id = id;
}

void thrift_field_boolean(ThriftWriter *writer, int id, bool value) {
  thrift_field(writer, id, value ? THRIFT_TRUE : THRIFT_FALSE);
}

void thrift_field_int32(ThriftWriter *writer, int id, int64_t value) {
  thrift_field(writer, id, THRIFT_INT32);
  thrift_write_integer(writer->out, (int32_t)value);
}

void thrift_field_int64(ThriftWriter *writer, int id, uint64_t value) {
  thrift_field(writer, id, THRIFT_INT64);
  thrift_write_integer(writer->out, (int64_t)value);
}

void thrift_field_binary(ThriftWriter *writer, int id, SeracBytes value) {
  thrift_field(writer, id, THRIFT_BINARY);
  thrift_write_binary(writer->out, value);
}

void thrift_field_text(ThriftWriter *writer, int id, const char *text) {
  thrift_field_binary(writer, id, (SeracBytes){(const uint8_t *)text, strlen(text)});
}

void thrift_field_list(ThriftWriter *writer, int id, ThriftType type, size_t count) {
  thrift_field(writer, id, THRIFT_LIST);
  write_byte(writer->out, MIN(count, LARGEST_NIBBLE) << 4 | type);
  if (count >= LARGEST_NIBBLE) {
    thrift_write_varint(writer->out, count);
  }
}

ThriftWriter thrift_field_struct(ThriftWriter *writer, int id) {
  thrift_field(writer, id, THRIFT_STRUCT);
  return (ThriftWriter){.out = writer->out};
}

void thrift_field_empty(ThriftWriter *writer, int id) {
  ThriftWriter empty = thrift_field_struct(writer, id);
  thrift_end(&empty);
}

void thrift_field_choice(ThriftWriter *writer, int id, int member) {
  ThriftWriter choice = thrift_field_struct(writer, id);
  thrift_field_empty(&choice, member);
  thrift_end(&choice);
}

void thrift_end(const ThriftWriter *writer) {
  write_byte(writer->out, THRIFT_STOP);
}
