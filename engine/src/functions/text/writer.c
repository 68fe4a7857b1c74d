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
  uint8_t to_letters = (uint8_t)((upper_case ? 'A' : 'a') - '0' - 10);
  const uint8_t *restrict from = bytes.data;
  uint8_t *restrict hex = writer_extend(writer, 2 * bytes.size);
  for (size_t i = 0; i < bytes.size; i++) { /* with no table, so that it is vectorized */
    uint8_t high = from[i] >> 4;
    uint8_t low = from[i] & 15;
    hex[2 * i] = (uint8_t)('0' + high + (high > 9 ? to_letters : 0));
    hex[2 * i + 1] = (uint8_t)('0' + low + (low > 9 ? to_letters : 0));
  }
}
