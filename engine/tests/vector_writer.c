#include "vector_writer.h"

#include <libdeflate.h>

Positions positions_draw(Fixture *fixture, uint32_t stretches, uint64_t longest_gap) {
  static const uint64_t strides[] = {1, 3, 700};
  Buffer items = {.context = fixture->context};
  uint64_t next = 0;
  for (uint32_t i = 0; i < stretches; i++) {
    next += fixture_random(fixture) % longest_gap;
    uint64_t stride = strides[i % COUNT_OF(strides)];
    for (uint64_t end = next + 8000 + fixture_random(fixture) % 8000; next < end;) {
      *(uint64_t *)buffer_extend(&items, sizeof next) = next;
      next += 1 + fixture_random(fixture) % stride;
    }
  }
  return (Positions){(uint64_t *)items.data, items.size / sizeof next};
}

static void put(Buffer *blob, uint64_t value, size_t size) {
  memcpy(buffer_extend(blob, size), &value, size);
}

/* Cuts off the first positions that agree in all but their low bits. */
static Positions take_group(Positions *rest, uint32_t low_bits) {
  Positions group = {rest->items, 0};
  while (group.count < rest->count &&
         rest->items[group.count] >> low_bits == rest->items[0] >> low_bits) {
    group.count++;
  }
  *rest = (Positions){rest->items + group.count, rest->count - group.count};
  return group;
}

static size_t count_groups(Positions rest, uint32_t low_bits) {
  size_t count = 0;
  for (; rest.count > 0; count++) {
    take_group(&rest, low_bits);
  }
  return count;
}

static void put_runs(Buffer *blob, Positions group) {
  size_t count_place = blob->size;
  uint16_t count = 0;
  put(blob, 0, 2);
  for (size_t start = 0, end = 1; start < group.count; start = end++, count++) {
    while (end < group.count && group.items[end] == group.items[end - 1] + 1) {
      end++;
    }
    put(blob, group.items[start], 2);
    put(blob, end - start - 1, 2);
  }
  memcpy(blob->data + count_place, &count, sizeof count);
}

static void put_values(Buffer *blob, Positions group) {
  uint8_t *bits = group.count > 4096 ? memset(buffer_extend(blob, 8192), 0, 8192) : NULL;
  for (size_t i = 0; i < group.count; i++) {
    uint16_t value = (uint16_t)group.items[i];
    if (bits == NULL) {
      put(blob, value, 2);
    } else {
      bits[value / 8] |= (uint8_t)(1 << value % 8);
    }
  }
}

static void put_bitmap(Buffer *blob, Positions positions, bool runs) {
  size_t count = count_groups(positions, 16);
  size_t start = blob->size;
  if (runs) {
    put(blob, 12347 | (count - 1) << 16, 4);
    memset(buffer_extend(blob, (count + 7) / 8), 0x55, (count + 7) / 8);
  } else {
    put(blob, 12346 | count << 32, 8);
  }
  for (Positions rest = positions; rest.count > 0;) {
    Positions group = take_group(&rest, 16);
    put(blob, group.items[0] >> 16, 2);
    put(blob, group.count - 1, 2);
  }
  size_t offsets = blob->size;
  bool has_offsets = !runs || count >= 4;
  buffer_extend(blob, has_offsets ? count * 4 : 0);
  for (size_t i = 0; i < count; i++) {
    if (has_offsets) {
      memcpy(blob->data + offsets + i * 4, &(uint32_t){(uint32_t)(blob->size - start)}, 4);
    }
    (runs && i % 2 == 0 ? put_runs : put_values)(blob, take_group(&positions, 16));
  }
}

Buffer vector_write(Fixture *fixture, Positions positions, bool runs) {
  Buffer blob = {.context = fixture->context};
  put(&blob, 0, 4);
  memcpy(buffer_extend(&blob, 4), (const uint8_t[]){0xD1, 0xD3, 0x39, 0x64}, 4);
  put(&blob, count_groups(positions, 32), 8);
  while (positions.count > 0) {
    put(&blob, positions.items[0] >> 32, 4);
    put_bitmap(&blob, take_group(&positions, 32), runs);
  }
  put(&blob, 0, 4);
  vector_seal(blob.data, blob.size);
  return blob;
}

void vector_seal(uint8_t *blob, size_t size) {
  memcpy(blob, &(uint32_t){__builtin_bswap32((uint32_t)size - 8)}, 4);
  memcpy(blob + size - 4, &(uint32_t){__builtin_bswap32(libdeflate_crc32(0, blob + 4, size - 8))},
         4);
}
