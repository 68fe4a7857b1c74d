#include "exec/shuffle/block_bytes.h"

#include <lz4.h>

enum {
  MAX_NUMBER_BYTES = 10,
  /* Below this, clearing LZ4's table costs more than the few bytes saved are worth. */
  MIN_COMPRESSED_PAYLOAD = 256,
  /* Nearly halves the time for random ids, which hardly shrink, and costs text little. */
  LZ4_STRIDE = 4,
  LZ4_MAX_RATIO = 255
};

void block_write_number(BlockOutput *output, uint64_t number) {
  uint8_t *next = buffer_extend(&output->bytes, MAX_NUMBER_BYTES);
  for (; number >= 0x80; number >>= 7) {
    *next++ = (uint8_t)(number | 0x80);
  }
  *next++ = (uint8_t)number;
  output->bytes.size = (size_t)(next - output->bytes.data);
}

uint64_t block_read_number(BlockInput *input) {
  uint64_t number = 0;
  uint64_t byte = 0x80;
  for (uint32_t shift = 0; byte >= 0x80; shift += 7) {
    block_require(input, shift < 64, "a number is too long");
    byte = *block_read(input, 1);
    number |= (byte & 0x7F) << shift;
  }
  return number;
}

void block_write_payload(BlockOutput *output, const uint8_t *bytes, size_t size) {
  int compressed_size = 0;
  if (output->compress && size >= MIN_COMPRESSED_PAYLOAD && size <= LZ4_MAX_INPUT_SIZE) {
    size_t room = size - size / 8;
    char *compressed = arena_allocate(&output->scratch, room);
    compressed_size =
        LZ4_compress_fast((const char *)bytes, compressed, (int)size, (int)room, LZ4_STRIDE);
    if (compressed_size > 0) {
      bytes = (const uint8_t *)compressed;
      size = (size_t)compressed_size;
    }
  }
  block_write_number(output, (uint64_t)compressed_size);
  buffer_append(&output->bytes, bytes, size);
}

const uint8_t *block_read_payload(BlockInput *input, size_t size) {
  uint64_t compressed_size = block_read_number(input);
  if (compressed_size == 0) {
    return block_read(input, size);
  }
  const char *compressed = (const char *)block_read(input, compressed_size);
  block_require(input,
                compressed_size < size && size <= compressed_size * LZ4_MAX_RATIO &&
                    size <= LZ4_MAX_INPUT_SIZE,
                "compressed bytes have an impossible size");
  char *bytes = arena_allocate(input->arena, size);
  int produced = LZ4_decompress_safe(compressed, bytes, (int)compressed_size, (int)size);
  block_require(input, produced == (int)size, "compressed bytes do not decompress");
  return (const uint8_t *)bytes;
}
