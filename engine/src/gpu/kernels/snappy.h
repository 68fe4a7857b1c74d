/* Snappy, a warp for each page. All lanes read each element's tag, and share out its bytes. */
#ifndef SERAC_GPU_KERNELS_SNAPPY_H
#define SERAC_GPU_KERNELS_SNAPPY_H

#include "gpu/kernels/dialect.h"

/* A run of output. */
typedef struct {
  uint32_t header_size;
  uint64_t size;
  bool is_literal;
  uint64_t distance; /* back to what it repeats */
} Element;

DEVICE Element snappy_element(Address input) {
  uint64_t bits = load_bytes(input, 5);
  uint32_t kind = bits & 3;
  uint32_t high = bits >> 2 & 63;
  uint32_t extra = kind == 0 ? (high < 60 ? 0 : high - 59) : (kind == 3 ? 4 : kind);
  uint64_t field = bits >> 8 & (((uint64_t)1 << extra * 8) - 1);
  Element element = {1 + extra, high + 1, kind == 0, field};
  if (kind == 0 && extra > 0) {
    element.size = field + 1;
  } else if (kind == 1) {
    element.size = (high & 7) + 4;
    element.distance |= high >> 3 << 8;
  }
  return element;
}

/* Returns false unless the input is sound, and fills the output exactly. */
DEVICE bool snappy_page(Address input, Address end, uint8_t *output, uint64_t size) {
  uint64_t declared = 0;
  if (!read_varint(&input, end, &declared) || declared != size) {
    return false;
  }
  uint64_t done = 0;
  while (input < end) {
    Element element = snappy_element(input);
    Address literal = input + element.header_size;
    input = literal + (element.is_literal ? element.size : 0);
    if (input > end || element.size > size - done ||
        (!element.is_literal && (element.distance == 0 || element.distance > done))) {
      return false;
    }
    const uint8_t *from =
        element.is_literal ? AT(const uint8_t, literal) : output + done - element.distance;
    bool overlaps = !element.is_literal && element.distance < element.size;
    FOR_EACH_LANE(lane) {
      for (uint32_t i = lane; i < element.size; i += LANES) {
        output[done + i] = from[overlaps ? i % (uint32_t)element.distance : i];
      }
    }
    done += element.size;
  }
  return done == size;
}

/* Warp-wise. */
DEVICE void inflate_snappy(Inflation pages, uint32_t page) {
  Address input = AT(const Address, pages.inputs)[page];
  if (!snappy_page(input, input + AT(const uint64_t, pages.input_sizes)[page],
                   AT(uint8_t, AT(const Address, pages.outputs)[page]),
                   AT(const uint64_t, pages.output_sizes)[page])) {
    give_up(pages.status, TROUBLE_PAGE);
  }
}

/* Thread-wise: looks at what nvCOMP has reported. */
DEVICE void check_inflated(Inflation pages, uint32_t thread, uint32_t threads) {
  for (uint32_t i = thread; i < pages.count; i += threads) {
    if (AT(const int32_t, pages.outcomes)[i] != 0 ||
        AT(const uint64_t, pages.actual_sizes)[i] != AT(const uint64_t, pages.output_sizes)[i]) {
      give_up(pages.status, TROUBLE_PAGE);
    }
  }
}

#endif
