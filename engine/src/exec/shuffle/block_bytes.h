/* The lowest layer of blocks: bytes and numbers, written to a buffer and read within bounds. */
#ifndef SERAC_EXEC_SHUFFLE_BLOCK_BYTES_H
#define SERAC_EXEC_SHUFFLE_BLOCK_BYTES_H

#include "base/arena.h"
#include "base/buffer.h"

/* A block that is being written. */
typedef struct {
  Buffer bytes;
  Arena scratch;
  bool compress; /* whether payloads may go through LZ4 */
} BlockOutput;

/* The unread part of a block, which lies in the engine's memory. */
typedef struct {
  Arena *arena; /* receives what is decoded */
  const uint8_t *next;
  size_t remaining;
} BlockInput;

/* Raises SERAC_ERROR_BLOCK, naming the fault, unless the condition holds. */
static inline void block_require(const BlockInput *input, bool condition, const char *fault) {
  if (UNLIKELY(!condition)) {
    context_raise(input->arena->context, SERAC_ERROR_BLOCK,
                  "a shuffle or broadcast block is damaged: %s", fault);
  }
}

/* Passes over `size` bytes, and returns the first. */
static inline const uint8_t *block_read(BlockInput *input, size_t size) {
  block_require(input, size <= input->remaining, "a column runs past its end");
  input->next += size;
  input->remaining -= size;
  return input->next - size;
}

/* Appends one byte. */
static inline void block_write_byte(BlockOutput *output, uint32_t byte) {
  *(uint8_t *)buffer_extend(&output->bytes, 1) = (uint8_t)byte;
}

/* Appends a number, seven bits to a byte from the lowest up; a byte's top bit says more follow. */
void block_write_number(BlockOutput *output, uint64_t number);

/* Reads what block_write_number wrote. */
uint64_t block_read_number(BlockInput *input);

/* Appends bytes whose size the reader knows: their compressed size and LZ4 data if that is allowed
 * and saves an eighth, or else a zero and the bytes themselves. */
void block_write_payload(BlockOutput *output, const uint8_t *bytes, size_t size);

/* Reads a payload. The result lies in the block, at any alignment, or in the arena. */
const uint8_t *block_read_payload(BlockInput *input, size_t size);

#endif
