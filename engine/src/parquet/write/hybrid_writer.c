#include "parquet/write/hybrid_writer.h"

#include "base/bit_pack.h"
#include "parquet/write/thrift_writer.h"

enum {
  GROUP = 8, /* values are packed this many at a time */
  /* A repeated run costs its header, its value, and the header of the next packed run. */
  LEAST_RUN_BITS = 32,
};

void hybrid_write_run(Buffer *out, uint32_t value, uint32_t count, uint32_t width) {
  thrift_write_varint(out, (uint64_t)count << 1);
  buffer_append(out, &value, (width + 7) / 8);
}

static void write_packed(Buffer *out, const uint32_t *values, uint32_t count, uint32_t width) {
  uint32_t groups = (count + GROUP - 1) / GROUP;
  if (groups > 0) {
    thrift_write_varint(out, (uint64_t)groups << 1 | 1);
    bit_pack(values, width, groups * GROUP, buffer_extend(out, (size_t)groups * width));
  }
}

/* Whether a whole group is this value. One branch, which short runs do not mislead. */
ALWAYS_INLINE bool group_is(const uint32_t *values, uint32_t value) {
  uint64_t pair = (uint64_t)value << 32 | value;
  return ((load64(values) ^ pair) | (load64(values + 2) ^ pair) | (load64(values + 4) ^ pair) |
          (load64(values + 6) ^ pair)) == 0;
}

/* Where the run ends whose first group is at `start`. */
static uint32_t run_end(const uint32_t *values, uint32_t start, uint32_t count) {
  uint32_t end = start + GROUP;
  while (end + GROUP <= count && group_is(values + end, values[start])) {
    end += GROUP;
  }
  while (end < count && values[end] == values[start]) {
    end++;
  }
  return end;
}

void hybrid_write(Buffer *out, uint32_t *values, uint32_t count, uint32_t width) {
  memset(values + count, 0, GROUP * sizeof *values);
  uint32_t written = 0;
  for (uint32_t start = 0; start + GROUP <= count;) {
    uint32_t length =
        group_is(values + start, values[start]) ? run_end(values, start, count) - start : 0;
    if ((uint64_t)length * width < LEAST_RUN_BITS) {
      start += GROUP;
      continue;
    }
    write_packed(out, values + written, start - written, width);
    hybrid_write_run(out, values[start], length, width);
    start += length;
    written = start;
  }
  write_packed(out, values + written, count - written, width);
}
