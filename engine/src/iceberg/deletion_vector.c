#include "iceberg/deletion_vector.h"

#include <libdeflate.h>

#include "iceberg/deletion_vector_format.h"

static const char WRONG_CARDINALITY[] =
    "a deletion vector does not have the number of positions that the manifest gives";
static const char BAD_CONTAINER[] = "a deletion vector has a malformed container";
static const char OUT_OF_ORDER[] = "a deletion vector's positions are out of order";

typedef struct {
  const Source *source;
  SeracBytes rest;
  uint64_t positions_left;
  PositionSet *positions;
} Parser;

/* Up to 65,536 positions from `base` on. */
typedef struct {
  uint64_t base;
  uint32_t cardinality;
} Container;

static const uint8_t *take(Parser *parser, size_t size) {
  source_require(parser->source, size <= parser->rest.size, "a deletion vector is cut short");
  parser->rest = (SeracBytes){parser->rest.data + size, parser->rest.size - size};
  return parser->rest.data - size;
}

static uint32_t load16(const uint8_t *bytes) {
  return bytes[0] | (uint32_t)bytes[1] << 8;
}

static void parse_array(Parser *parser, Container container) {
  const uint8_t *values = take(parser, (size_t)container.cardinality * 2);
  uint32_t least = 0;
  for (size_t i = 0; i < container.cardinality; i++) {
    uint32_t value = load16(values + i * 2);
    source_require(parser->source, value >= least, OUT_OF_ORDER);
    position_set_add(parser->positions, container.base + value);
    least = value + 1;
  }
}

static void parse_bits(Parser *parser, Container container) {
  const uint8_t *words = take(parser, CONTAINER_POSITIONS / 8);
  uint32_t found = 0;
  for (size_t i = 0; i < CONTAINER_POSITIONS / 64; i++) {
    uint64_t bits = load64(words + i * 8);
    found += (uint32_t)__builtin_popcountll(bits);
    source_require(parser->source, found <= container.cardinality, BAD_CONTAINER);
    position_set_add_word(parser->positions, (PositionWord){container.base / 64 + i, bits});
  }
  source_require(parser->source, found == container.cardinality, BAD_CONTAINER);
}

static void add_run(PositionSet *positions, uint64_t start, uint64_t length) {
  while (length > 0) {
    uint64_t taken = MIN(length, 64 - start % 64);
    uint64_t bits = UINT64_MAX >> (64 - taken) << start % 64;
    position_set_add_word(positions, (PositionWord){start / 64, bits});
    start += taken;
    length -= taken;
  }
}

static void parse_runs(Parser *parser, Container container) {
  size_t count = load16(take(parser, 2));
  const uint8_t *runs = take(parser, count * 4);
  uint32_t least = 0;
  uint32_t found = 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t start = load16(runs + i * 4);
    uint32_t length = load16(runs + i * 4 + 2) + 1;
    source_require(parser->source, start >= least, OUT_OF_ORDER);
    least = start + length;
    found += length;
    source_require(parser->source, least <= CONTAINER_POSITIONS && found <= container.cardinality,
                   BAD_CONTAINER);
    add_run(parser->positions, container.base + start, length);
  }
  source_require(parser->source, found == container.cardinality, BAD_CONTAINER);
}

/* A 32-bit bitmap. Its containers lie end to end, so their offsets are not needed. */
static void parse_bitmap(Parser *parser, uint64_t base) {
  uint32_t cookie = load32(take(parser, 4));
  bool has_runs = (cookie & 0xFFFF) == COOKIE_WITH_RUNS;
  source_require(parser->source, has_runs || cookie == COOKIE_WITHOUT_RUNS,
                 "a deletion vector does not hold a Roaring bitmap");
  size_t count = has_runs ? (cookie >> 16) + 1 : load32(take(parser, 4));
  const uint8_t *run_flags = take(parser, has_runs ? (count + 7) / 8 : 0);
  const uint8_t *headers = take(parser, count * 4);
  take(parser, !has_runs || count >= FEWEST_WITH_OFFSETS ? count * 4 : 0);
  uint32_t least_key = 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t key = load16(headers + i * 4);
    Container container = {base | (uint64_t)key << 16, load16(headers + i * 4 + 2) + 1};
    source_require(parser->source, key >= least_key, OUT_OF_ORDER);
    source_require(parser->source, container.cardinality <= parser->positions_left,
                   WRONG_CARDINALITY);
    least_key = key + 1;
    parser->positions_left -= container.cardinality;
    if (has_runs && (run_flags[i / 8] >> i % 8 & 1) != 0) {
      parse_runs(parser, container);
    } else if (container.cardinality > LARGEST_ARRAY) {
      parse_bits(parser, container);
    } else {
      parse_array(parser, container);
    }
  }
}

void deletion_vector_parse(const Source *source, SeracBytes blob, uint64_t cardinality,
                           PositionSet *positions) {
  source_require(source,
                 blob.size >= FRAME_BYTES && __builtin_bswap32(load32(blob.data)) == blob.size - 8,
                 "a deletion vector does not have the length that the manifest gives");
  Parser parser = {source, {blob.data + 4, blob.size - 8}, cardinality, positions};
  uint32_t checksum = libdeflate_crc32(0, parser.rest.data, parser.rest.size);
  source_require(source, load32(take(&parser, 4)) == VECTOR_MAGIC,
                 "a deletion vector has the wrong magic number");
  source_require(source, __builtin_bswap32(load32(blob.data + blob.size - 4)) == checksum,
                 "a deletion vector fails its checksum");
  uint64_t least_key = 0;
  for (uint64_t left = load64(take(&parser, 8)); left > 0; left--) {
    uint64_t key = load32(take(&parser, 4));
    source_require(source, key >= least_key && key <= INT32_MAX, OUT_OF_ORDER);
    least_key = key + 1;
    parse_bitmap(&parser, key << 32);
  }
  source_require(source, parser.positions_left == 0, WRONG_CARDINALITY);
}
