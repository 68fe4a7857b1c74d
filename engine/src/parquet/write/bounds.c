#include "parquet/write/bounds.h"

#include "base/cpu_kernel.h"
#include "functions/text/utf8.h"

static bool is_real(const Leaf *leaf) {
  return leaf->physical == PHYSICAL_FLOAT || leaf->physical == PHYSICAL_DOUBLE;
}

static bool is_bytes(const Leaf *leaf) {
  return physical_is_bytes(leaf->physical);
}

ALWAYS_INLINE int64_t load_signed(const uint8_t *value, size_t width) {
  if (width == 1) {
    return *value;
  }
  return width == 4 ? (int32_t)load32(value) : (int64_t)load64(value);
}

/* All bits of a number but its sign. */
ALWAYS_INLINE int64_t magnitude_bits(size_t width) {
  return width == 4 ? INT32_MAX : INT64_MAX;
}

/* An integer in the order of a number's value, from its bits; and its bits, from that integer. */
ALWAYS_INLINE int64_t ordered(int64_t bits, size_t width, bool real) {
  return real && bits < 0 ? bits ^ magnitude_bits(width) : bits;
}

ALWAYS_INLINE Bounds bounds_of_width(PlainValues values, size_t width, bool real, int64_t *ends) {
  int64_t infinity = width == 4 ? 0x7F800000 : 0x7FF0000000000000;
  int64_t lowest = INT64_MAX;
  int64_t highest = INT64_MIN;
  uint64_t nan_count = 0;
  for (size_t i = 0; i < values.count; i++) {
    int64_t bits = load_signed(values.bytes.data + width * i, width);
    bool nan = real && (bits & magnitude_bits(width)) > infinity;
    int64_t low = nan ? INT64_MAX : ordered(bits, width, real);
    int64_t high = nan ? INT64_MIN : low;
    lowest = MIN(lowest, low);
    highest = MAX(highest, high);
    nan_count += nan;
  }
  if (nan_count == values.count) {
    return (Bounds){.nan_count = nan_count};
  }
  ends[0] = ordered(lowest, width, real);
  ends[1] = ordered(highest, width, real);
  return (Bounds){{(uint8_t *)&ends[0], width}, {(uint8_t *)&ends[1], width}, nan_count};
}

ALWAYS_INLINE Bounds bounds_of_numbers_body(PhysicalType physical, PlainValues values,
                                            int64_t *ends) {
  switch (physical) {
  case PHYSICAL_BOOLEAN:
    return bounds_of_width(values, 1, false, ends);
  case PHYSICAL_INT32:
    return bounds_of_width(values, 4, false, ends);
  case PHYSICAL_FLOAT:
    return bounds_of_width(values, 4, true, ends);
  case PHYSICAL_DOUBLE:
    return bounds_of_width(values, 8, true, ends);
  default:
    return bounds_of_width(values, 8, false, ends);
  }
}

CPU_KERNEL(Bounds, bounds_of_numbers, (PhysicalType physical, PlainValues values, int64_t *ends),
           (physical, values, ends))

/* The first byte of a decimal is signed. */
static uint8_t first_byte_flip(const Leaf *leaf) {
  return leaf->column->type.kind == TYPE_DECIMAL ? 0x80 : 0;
}

/* The first eight bytes as a number, which never orders two values the wrong way. */
ALWAYS_INLINE uint64_t head_of(SeracBytes value, uint64_t flip) {
  uint64_t beyond = value.size >= 8 ? 0 : UINT64_MAX >> 8 * value.size;
  return (__builtin_bswap64(load64(value.data)) & ~beyond) ^ flip;
}

static Bounds bounds_of_bytes(const Leaf *leaf, PlainValues values) {
  uint32_t width = leaf->width;
  uint64_t flip = (uint64_t)first_byte_flip(leaf) << 56;
  const uint8_t *next = values.bytes.data;
  SeracBytes lowest = plain_values_next(width, &next);
  SeracBytes highest = lowest;
  uint64_t lowest_head = head_of(lowest, flip);
  uint64_t highest_head = lowest_head;
  for (size_t i = 1; i < values.count; i++) {
    SeracBytes value = plain_values_next(width, &next);
    uint64_t head = head_of(value, flip);
    if (UNLIKELY(head >= highest_head) && bounds_compare(leaf, value, highest) > 0) {
      highest = value;
      highest_head = head;
    } else if (UNLIKELY(head <= lowest_head) && bounds_compare(leaf, value, lowest) < 0) {
      lowest = value;
      lowest_head = head;
    }
  }
  return (Bounds){lowest, highest, 0};
}

Bounds bounds_of(const Leaf *leaf, Arena *arena, PlainValues values) {
  if (values.count == 0 || leaf->physical == PHYSICAL_INT96) {
    return (Bounds){0};
  }
  return is_bytes(leaf) ? bounds_of_bytes(leaf, values)
                        : bounds_of_numbers(leaf->physical, values, ARENA_NEW(arena, int64_t, 2));
}

int bounds_compare(const Leaf *leaf, SeracBytes left, SeracBytes right) {
  if (!is_bytes(leaf)) {
    int64_t first = ordered(load_signed(left.data, leaf->width), leaf->width, is_real(leaf));
    int64_t second = ordered(load_signed(right.data, leaf->width), leaf->width, is_real(leaf));
    return (first > second) - (first < second);
  }
  uint8_t flip = first_byte_flip(leaf);
  if (flip != 0 && left.data[0] != right.data[0]) {
    return (left.data[0] ^ flip) - (right.data[0] ^ flip);
  }
  int order = memcmp(left.data, right.data, MIN(left.size, right.size));
  return order != 0 ? order : (left.size > right.size) - (left.size < right.size);
}

/* The value, or the zero of the given sign in place of either zero. */
static SeracBytes with_zero_signed(SeracBytes value, bool negative) {
  static const uint8_t negative_zero[8] = {[7] = 0x80};
  static const uint8_t positive_zero[8];
  if ((load_signed(value.data, value.size) & magnitude_bits(value.size)) != 0) {
    return value;
  }
  return (SeracBytes){negative ? negative_zero + 8 - value.size : positive_zero, value.size};
}

static bool can_cut_at(SeracBytes value, size_t size, bool text) {
  return !text || (value.data[size] & 0xC0) != 0x80;
}

static SeracBytes shortened_lowest(SeracBytes value, size_t size, bool text) {
  while (size > 0 && !can_cut_at(value, size, text)) {
    size--;
  }
  return (SeracBytes){value.data, size};
}

/* A prefix with its last byte raised, or NULL data. A character stays valid if its last byte stays
 * of the same kind: ASCII, or a continuation. */
static SeracBytes shortened_highest(Arena *arena, SeracBytes value, size_t size, bool text) {
  for (; size > 0; size--) {
    uint8_t last = value.data[size - 1];
    if (can_cut_at(value, size, text) && (text ? last != 0x7F && last < 0xBF : last != 0xFF)) {
      uint8_t *raised = memcpy(arena_allocate(arena, size), value.data, size);
      raised[size - 1]++;
      return (SeracBytes){raised, size};
    }
  }
  return (SeracBytes){0};
}

/* How much of a value a bound may keep. Iceberg would move a bound of text by repairing it. */
static size_t usable_bytes(SeracBytes value, size_t most_bytes, bool text) {
  size_t most = MIN(value.size, most_bytes);
  for (size_t offset = 0; text && offset < most;) {
    bool valid = true;
    size_t size = value.data[offset] < 0x80 ? 1 : utf8_scan(value, offset, REPAIR_AS_JAVA, &valid);
    if (!valid) {
      return offset;
    }
    offset += size;
  }
  return most;
}

bool bounds_publish(const Leaf *leaf, Arena *arena, size_t most_bytes, Bounds *bounds) {
  if (bounds->nan_count > 0 || leaf->width > most_bytes || leaf->physical == PHYSICAL_INT96 ||
      leaf->column->store_as == STORE_AS_UUID) {
    return false;
  }
  if (is_real(leaf)) {
    bounds->lowest = with_zero_signed(bounds->lowest, true);
    bounds->highest = with_zero_signed(bounds->highest, false);
  }
  bool text = leaf->column->type.kind == TYPE_STRING;
  size_t size = usable_bytes(bounds->lowest, most_bytes, text);
  if (size < bounds->lowest.size) {
    bounds->lowest = shortened_lowest(bounds->lowest, size, text);
  }
  size = usable_bytes(bounds->highest, most_bytes, text);
  if (size < bounds->highest.size) {
    bounds->highest = shortened_highest(arena, bounds->highest, size, text);
  }
  return bounds->highest.data != NULL;
}

static void keep(Buffer *kept, SeracBytes value) {
  kept->size = 0;
  buffer_append(kept, value.data, value.size);
}

void kept_bounds_include(KeptBounds *kept, const Leaf *leaf, Bounds bounds) {
  Bounds before = kept_bounds_view(kept);
  kept->nan_count += bounds.nan_count;
  if (bounds.lowest.data == NULL) {
    return;
  }
  if (before.lowest.data == NULL || bounds_compare(leaf, bounds.lowest, before.lowest) < 0) {
    keep(&kept->lowest, bounds.lowest);
  }
  if (before.highest.data == NULL || bounds_compare(leaf, bounds.highest, before.highest) > 0) {
    keep(&kept->highest, bounds.highest);
  }
}

void kept_bounds_release(KeptBounds *kept) {
  buffer_release(&kept->lowest);
  buffer_release(&kept->highest);
}
