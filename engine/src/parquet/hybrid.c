#include "parquet/hybrid.h"

#include "base/bit_unpack.h"

Hybrid hybrid_start(const Source *source, SeracBytes runs, uint32_t width) {
  source_require(source, width <= 32, "a page's values are wider than 32 bits");
  return (Hybrid){
      .source = source, .next = runs.data, .end = runs.data + runs.size, .width = width};
}

Hybrid hybrid_start_bits(const Source *source, SeracBytes bits, uint32_t width) {
  Hybrid hybrid = hybrid_start(source, bits, width);
  hybrid.packed = bits.data;
  hybrid.next = hybrid.end;
  hybrid.length = (uint32_t)MIN(bits.size * 8 / width, INT32_MAX);
  return hybrid;
}

ALWAYS_INLINE uint32_t low_bits(uint64_t bits, uint32_t width) {
  return (uint32_t)(bits & (((uint64_t)1 << width) - 1));
}

ALWAYS_INLINE uint32_t packed_value(const uint8_t *packed, uint32_t width, size_t position) {
  size_t bit = position * width;
  return low_bits(load64(packed + bit / 8) >> bit % 8, width);
}

/* The run may be empty. A packed one that is cut short keeps the values that it has. */
ALWAYS_INLINE void next_run(Hybrid *hybrid) {
  uint64_t header = 0;
  uint8_t byte = 128;
  for (uint32_t shift = 0; byte >= 128; shift += 7) {
    source_require(hybrid->source, hybrid->next < hybrid->end && shift < 35,
                   "a page has too few values");
    byte = *hybrid->next++;
    header |= (uint64_t)(byte & 127) << shift;
  }
  size_t available = (size_t)(hybrid->end - hybrid->next);
  uint64_t length = header / 2;
  size_t size = (hybrid->width + 7) / 8;
  hybrid->packed = NULL;
  if (header % 2 == 1) {
    size = length * hybrid->width;
    length = UNLIKELY(size > available) ? available * 8 / hybrid->width : length * 8;
    hybrid->packed = hybrid->next;
  } else {
    source_require(hybrid->source, size <= available, "a page has too few values");
    hybrid->value = low_bits(load32(hybrid->next), (uint32_t)size * 8);
  }
  hybrid->next += MIN(size, available);
  hybrid->position = 0;
  hybrid->length = (uint32_t)MIN(length, INT32_MAX);
}

bool hybrid_repeats(Hybrid *hybrid, uint32_t value, uint32_t count) {
  while (hybrid->position == hybrid->length) {
    next_run(hybrid);
  }
  return hybrid->packed == NULL && hybrid->value == value &&
         hybrid->length - hybrid->position >= count;
}

/* Writes whole blocks, so that a short run takes one turn of the loop. */
ALWAYS_INLINE void repeat(uint32_t value, uint32_t count, uint32_t *values) {
  for (size_t start = 0; start < count; start += 16) {
    for (size_t i = 0; i < 16; i++) {
      values[start + i] = value;
    }
  }
}

ALWAYS_INLINE void unpack(const Hybrid *hybrid, uint32_t count, uint32_t *values) {
  size_t position = hybrid->position;
  for (; UNLIKELY(position % 8 != 0) && count > 0; count--) {
    *values++ = packed_value(hybrid->packed, hybrid->width, position++);
  }
  bit_unpack(hybrid->packed + position / 8 * hybrid->width, hybrid->width, count, values);
}

void hybrid_read(Hybrid *hybrid, uint32_t count, uint32_t *values) {
  Hybrid state = *hybrid; /* a copy that the stores below cannot alias */
  while (count > 0) {
    if (state.position == state.length) {
      next_run(&state);
    }
    uint32_t taken = MIN(count, state.length - state.position);
    if (state.packed == NULL) {
      repeat(state.value, taken, values);
    } else {
      unpack(&state, taken, values);
    }
    state.position += taken;
    values += taken;
    count -= taken;
  }
  *hybrid = state;
}

void hybrid_pick(Hybrid *hybrid, uint32_t span, const uint32_t *positions, uint32_t count,
                 uint32_t *values) {
  Hybrid state = *hybrid;
  uint32_t picked = 0;
  for (uint32_t start = 0; start < span;) {
    if (state.position == state.length) {
      next_run(&state);
    }
    uint32_t end = start + MIN(span - start, state.length - state.position);
    for (; picked < count && positions[picked] < end; picked++) {
      uint32_t position = state.position + (positions[picked] - start);
      values[picked] =
          state.packed == NULL ? state.value : packed_value(state.packed, state.width, position);
    }
    state.position += end - start;
    start = end;
  }
  *hybrid = state;
}
