/* A growable run of bytes. */
#ifndef SERAC_BASE_BUFFER_H
#define SERAC_BASE_BUFFER_H

#include "base/context.h"

/* Start one as `(Buffer){.context = context}`. Set `size` to shorten it. */
typedef struct {
  Context *context;
  uint8_t *data; /* moves as the buffer grows */
  size_t size;
  size_t capacity;
} Buffer;

/* Makes room for `capacity` bytes in all, keeping the contents, and returns the data. */
void *buffer_reserve(Buffer *buffer, size_t capacity);

/* Grows by `size` uninitialized bytes and returns the first. */
static inline void *buffer_extend(Buffer *buffer, size_t size) {
  if (UNLIKELY(buffer->size + size > buffer->capacity || buffer->data == NULL)) {
    buffer_reserve(buffer, buffer->size + size);
  }
  buffer->size += size;
  return buffer->data + buffer->size - size;
}

/* Grows by a copy of some bytes. Afterwards `data` is not NULL, even if there were none. */
static inline void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
  void *end = buffer_extend(buffer, size);
  if (size > 0) {
    memcpy(end, bytes, size);
  }
}

/* Frees the memory. The buffer can be used again. */
void buffer_release(Buffer *buffer);

/* Replaces the contents with the next chunk of one of the host's inputs; false at its end. */
bool buffer_read_chunk(Buffer *buffer, uint32_t input);

/* The next chunk of an input, which must be one 64-bit number. `name` is for the error. */
uint64_t input_read_number(Context *context, uint32_t input, const char *name);

#endif
