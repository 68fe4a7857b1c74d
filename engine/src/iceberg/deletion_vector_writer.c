#include "iceberg/deletion_vector_writer.h"

#include <libdeflate.h>

#include "iceberg/deletion_vector_format.h"

enum {
  CONTAINER_SHIFT = 16 - 6, /* from a word's index to its container's */
  BITMAP_SHIFT = 32 - 6,    /* and to its 32-bit bitmap's */
  BITS_BYTES = CONTAINER_POSITIONS / 8,
  HEAD_BYTES = 4 + 4 + 8 /* the length, the magic number and the count of bitmaps */
};

/* Some neighbouring words. */
typedef struct {
  const PositionWord *begin;
  const PositionWord *end;
} Words;

typedef struct {
  Words words;
  uint32_t cardinality;
  uint32_t run_count;
} Container;

/* Takes the leading words whose indices agree after the shift. Some must be left. */
static Words take_words(Words *rest, uint32_t shift) {
  const PositionWord *begin = rest->begin;
  while (rest->begin < rest->end && rest->begin->index >> shift == begin->index >> shift) {
    rest->begin++;
  }
  return (Words){begin, rest->begin};
}

/* The bits of a word at which a run starts. */
static uint64_t run_starts(Words words, const PositionWord *word) {
  uint64_t carry =
      word > words.begin && word[-1].index + 1 == word->index ? word[-1].bits >> 63 : 0;
  return word->bits & ~(word->bits << 1 | carry);
}

/* The bits of a word at which a run ends. */
static uint64_t run_ends(Words words, const PositionWord *word) {
  uint64_t carry =
      word + 1 < words.end && word[1].index == word->index + 1 ? word[1].bits << 63 : 0;
  return word->bits & ~(word->bits >> 1 | carry);
}

static Container take_container(Words *rest) {
  Container container = {.words = take_words(rest, CONTAINER_SHIFT)};
  for (const PositionWord *word = container.words.begin; word < container.words.end; word++) {
    container.cardinality += (uint32_t)__builtin_popcountll(word->bits);
    container.run_count += (uint32_t)__builtin_popcountll(run_starts(container.words, word));
  }
  return container;
}

static bool is_runs(Container container) {
  return 2 + 4 * container.run_count < MIN(2 * container.cardinality, BITS_BYTES);
}

/* Appends the low `size` bytes of a number. */
static void put(Buffer *blob, uint64_t value, size_t size) {
  buffer_append(blob, &value, size);
}

/* The place in its container of the lowest of some bits of a word. */
static uint16_t lowest_position(const PositionWord *word, uint64_t bits) {
  return (uint16_t)(word->index * 64 + (uint64_t)__builtin_ctzll(bits));
}

static void write_array(Buffer *blob, Words words) {
  for (const PositionWord *word = words.begin; word < words.end; word++) {
    for (uint64_t bits = word->bits; bits != 0; bits &= bits - 1) {
      put(blob, lowest_position(word, bits), 2);
    }
  }
}

static void write_bits(Buffer *blob, Words words) {
  uint8_t *bits = memset(buffer_extend(blob, BITS_BYTES), 0, BITS_BYTES);
  for (const PositionWord *word = words.begin; word < words.end; word++) {
    memcpy(bits + word->index * 8 % BITS_BYTES, &word->bits, sizeof word->bits);
  }
}

static void write_runs(Buffer *blob, Container container) {
  put(blob, container.run_count, 2);
  uint16_t start = 0;
  for (const PositionWord *word = container.words.begin; word < container.words.end; word++) {
    uint64_t starts = run_starts(container.words, word);
    uint64_t ends = run_ends(container.words, word);
    for (uint64_t edges = starts | ends; edges != 0; edges &= edges - 1) {
      uint64_t edge = edges & -edges;
      start = (starts & edge) != 0 ? lowest_position(word, edge) : start;
      if ((ends & edge) != 0) {
        put(blob, start, 2);
        put(blob, (uint64_t)(lowest_position(word, edge) - start), 2);
      }
    }
  }
}

static void write_container(Buffer *blob, Container container) {
  if (is_runs(container)) {
    write_runs(blob, container);
  } else if (container.cardinality > LARGEST_ARRAY) {
    write_bits(blob, container.words);
  } else {
    write_array(blob, container.words);
  }
}

/* Appends zeros to be filled in later, and returns their offset. */
static size_t leave_room(Buffer *blob, size_t size) {
  memset(buffer_extend(blob, size), 0, size);
  return blob->size - size;
}

/* Writes a 32-bit bitmap, and returns its cardinality. */
static uint64_t write_bitmap(Buffer *blob, Words words) {
  size_t count = 0;
  bool has_runs = false;
  for (Words rest = words; rest.begin < rest.end; count++) {
    has_runs |= is_runs(take_container(&rest));
  }
  size_t start = blob->size;
  if (has_runs) {
    put(blob, COOKIE_WITH_RUNS | (count - 1) << 16, 4);
  } else {
    put(blob, COOKIE_WITHOUT_RUNS | count << 32, 8);
  }
  bool has_offsets = !has_runs || count >= FEWEST_WITH_OFFSETS;
  size_t flags = leave_room(blob, has_runs ? (count + 7) / 8 : 0);
  size_t headers = leave_room(blob, count * 4);
  size_t offsets = leave_room(blob, has_offsets ? count * 4 : 0);
  uint64_t cardinality = 0;
  for (size_t i = 0; i < count; i++) {
    Container container = take_container(&words);
    uint16_t header[2] = {(uint16_t)(container.words.begin->index >> CONTAINER_SHIFT),
                          (uint16_t)(container.cardinality - 1)};
    memcpy(blob->data + headers + i * 4, header, sizeof header);
    if (is_runs(container)) {
      blob->data[flags + i / 8] |= 1 << i % 8;
    }
    if (has_offsets) {
      memcpy(blob->data + offsets + i * 4, &(uint32_t){(uint32_t)(blob->size - start)}, 4);
    }
    write_container(blob, container);
    cardinality += container.cardinality;
  }
  return cardinality;
}

uint64_t deletion_vector_write(const PositionSet *positions, Buffer *blob) {
  blob->size = 0;
  leave_room(blob, HEAD_BYTES);
  const PositionWord *words = position_set_words(positions);
  Words rest = {words, words + position_set_size(positions)};
  uint64_t cardinality = 0;
  uint64_t bitmap_count = 0;
  for (; rest.begin < rest.end; bitmap_count++) {
    put(blob, rest.begin->index >> BITMAP_SHIFT, 4);
    cardinality += write_bitmap(blob, take_words(&rest, BITMAP_SHIFT));
  }
  size_t length = blob->size - 4;
  uint32_t head[2] = {__builtin_bswap32((uint32_t)length), VECTOR_MAGIC};
  memcpy(blob->data, head, sizeof head);
  memcpy(blob->data + sizeof head, &bitmap_count, sizeof bitmap_count);
  put(blob, __builtin_bswap32(libdeflate_crc32(0, blob->data + 4, length)), 4);
  return cardinality;
}
