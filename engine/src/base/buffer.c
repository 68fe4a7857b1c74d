#include "base/buffer.h"

void *buffer_reserve(Buffer *buffer, size_t capacity) {
  if (capacity > buffer->capacity || buffer->data == NULL) {
    capacity = MAX(capacity, buffer->capacity + buffer->capacity / 2);
    buffer->data = context_reallocate(buffer->context, buffer->data, capacity);
    buffer->capacity = capacity;
  }
  return buffer->data;
}

void buffer_release(Buffer *buffer) {
  context_free(buffer->context, buffer->data);
  *buffer = (Buffer){.context = buffer->context};
}

bool buffer_read_chunk(Buffer *buffer, uint32_t input) {
  const SeracHost *host = context_host(buffer->context);
  int64_t size = 0;
  buffer->size = 0;
  if (!host->next_chunk(host->state, input, &size) ||
      (size >= 0 && !host->copy_chunk(host->state, buffer_extend(buffer, (size_t)size)))) {
    context_raise(buffer->context, SERAC_ERROR_HOST, "the host could not serve input %u", input);
  }
  return size >= 0;
}

uint64_t input_read_number(Context *context, uint32_t input, const char *name) {
  Buffer chunk = {.context = context};
  if (!buffer_read_chunk(&chunk, input) || chunk.size != sizeof(uint64_t)) {
    context_raise(context, SERAC_ERROR_PLAN, "malformed input: expected %s", name);
  }
  uint64_t number = load64(chunk.data);
  buffer_release(&chunk);
  return number;
}
