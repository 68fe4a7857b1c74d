#include "functions/text/writer.h"

/* Enough for many rows, so that few of them are moved. */
static const size_t LEAST_CAPACITY = 16 << 10;

void writer_grow(Writer *writer, size_t size) {
  if (size > TEXT_MOST_BYTES - writer->size) {
    context_raise(writer->arena->context, SERAC_ERROR_MEMORY, "a string would have over %zu bytes",
                  TEXT_MOST_BYTES);
  }
  Writer larger = writer_start(writer->arena, MAX(2 * writer->size + size, LEAST_CAPACITY));
  memcpy(larger.data, writer->data, writer->size);
  larger.size = writer->size;
  *writer = larger;
}

void write_code_point(Writer *writer, uint32_t code) {
  uint8_t bytes[UTF8_MOST_BYTES];
  write_text(writer, (Text){bytes, utf8_encode(code, bytes)});
}

void write_hex(Writer *writer, SeracBytes bytes, bool upper_case) {
  const char *digits = upper_case ? "0123456789ABCDEF" : "0123456789abcdef";
  uint8_t *hex = writer_extend(writer, 2 * bytes.size);
  for (size_t i = 0; i < bytes.size; i++) {
    hex[2 * i] = (uint8_t)digits[bytes.data[i] >> 4];
    hex[2 * i + 1] = (uint8_t)digits[bytes.data[i] & 15];
  }
}
