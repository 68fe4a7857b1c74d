#include "parquet/transcode.h"

#include "parquet/format.h"

static const char MALFORMED[] = "a delta-encoded page is malformed";

/* The part of a page that is still to be decoded. */
typedef struct {
  const Source *source;
  Thrift bytes;
  uint32_t most; /* values */
} Input;

static uint8_t *extend_plain(const Source *source, Buffer *plain, uint64_t size) {
  if (size > MAX_PAGE_BYTES) {
    source_raise(source, "a page's values pass the limit of 1 GiB");
  }
  return buffer_extend(plain, size);
}

static uint64_t packed_delta(const uint8_t *packed, uint32_t width, uint64_t position) {
  UInt128 bits;
  memcpy(&bits, packed + position * width / 8, sizeof bits);
  return (uint64_t)(bits >> position * width % 8 & (((UInt128)1 << width) - 1));
}

/* Appends DELTA_BINARY_PACKED integers of `width` bytes, and returns how many. */
ALWAYS_INLINE uint32_t decode_deltas(Input *input, size_t width, Buffer *output) {
  Thrift *bytes = &input->bytes;
  uint64_t block_values = thrift_varint(bytes);
  uint64_t part_count = thrift_varint(bytes);
  uint64_t count = thrift_varint(bytes);
  uint64_t value = (uint64_t)thrift_integer(bytes, THRIFT_INT64);
  uint64_t part_values = part_count == 0 ? 0 : block_values / part_count;
  source_require(input->source,
                 !bytes->failed && count <= input->most && block_values <= INT32_MAX &&
                     part_values > 0 && part_values % 8 == 0,
                 MALFORMED);
  uint8_t *values = extend_plain(input->source, output, count * width);
  memcpy(values, &value, width); /* into the padding, if there are none */
  for (uint64_t done = 1; done < count;) {
    uint64_t least = (uint64_t)thrift_integer(bytes, THRIFT_INT64);
    const uint8_t *bit_widths = thrift_take(bytes, part_count);
    source_require(input->source, bit_widths != NULL, MALFORMED);
    for (uint64_t part = 0; part < part_count && done < count; part++) {
      uint32_t bits = bit_widths[part];
      uint64_t taken = MIN(part_values, count - done);
      size_t available = (size_t)(bytes->end - bytes->next);
      source_require(input->source, bits <= 64 && taken * bits <= available * 8, MALFORMED);
      for (uint64_t i = 0; i < taken; i++) {
        value += least + packed_delta(bytes->next, bits, i);
        memcpy(values + done++ * width, &value, width);
      }
      bytes->next += MIN(part_values / 8 * bits, available);
    }
  }
  return (uint32_t)count;
}

/* The lengths of a page's strings: all the prefixes, if it has any, then all the suffixes. */
typedef struct {
  const uint32_t *values;
  uint32_t prefix_count;
  uint32_t count;
} Lengths;

static uint32_t prefix_length(Lengths lengths, uint32_t index) {
  return lengths.prefix_count == 0 ? 0 : lengths.values[index];
}

static uint32_t suffix_length(Lengths lengths, uint32_t index) {
  return lengths.values[lengths.prefix_count + index];
}

/* Checks the lengths, and returns the size of the plain values. */
static uint64_t measure_strings(const Input *input, const ParquetField *field, Lengths lengths) {
  uint64_t size = 0;
  uint64_t stored = 0;
  uint64_t previous = 0;
  for (uint32_t i = 0; i < lengths.count; i++) {
    uint64_t prefix = prefix_length(lengths, i);
    uint64_t length = prefix + suffix_length(lengths, i);
    stored += suffix_length(lengths, i);
    source_require(input->source,
                   prefix <= previous && stored <= (size_t)(input->bytes.end - input->bytes.next) &&
                       (field->width == 0 || length == field->width),
                   MALFORMED);
    size += length + (field->width == 0 ? 4 : 0);
    previous = length;
  }
  return size;
}

/* Each value is a prefix of the one before, if `prefixed`, and then a suffix of its own. */
static void decode_strings(Input *input, const ParquetField *field, bool prefixed, Buffer *plain) {
  Buffer decoded = {.context = plain->context};
  uint32_t prefix_count = prefixed ? decode_deltas(input, 4, &decoded) : 0;
  uint32_t count = decode_deltas(input, 4, &decoded);
  source_require(input->source, !prefixed || prefix_count == count, MALFORMED);
  Lengths lengths = {(const uint32_t *)decoded.data, prefix_count, count};
  uint64_t size = measure_strings(input, field, lengths);
  uint8_t *next = extend_plain(input->source, plain, size);
  const uint8_t *previous = next;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t prefix = prefix_length(lengths, i);
    uint32_t length = prefix + suffix_length(lengths, i);
    if (field->width == 0) {
      next = mempcpy(next, &length, sizeof length);
    }
    previous = memcpy(next, previous, prefix);
    next = mempcpy(next + prefix, input->bytes.next, suffix_length(lengths, i));
    input->bytes.next += suffix_length(lengths, i);
  }
  buffer_release(&decoded);
}

static void join_streams(const Source *source, size_t width, SeracBytes input, Buffer *plain) {
  source_require(source, input.size % width == 0, "a page's byte streams differ in length");
  size_t count = input.size / width;
  uint8_t *values = extend_plain(source, plain, input.size);
  for (size_t stream = 0; stream < width && count > 0; stream++) {
    for (size_t i = 0; i < count; i++) {
      values[i * width + stream] = input.data[stream * count + i];
    }
  }
}

void transcode_to_plain(const Source *source, const ParquetField *field, uint32_t encoding,
                        SeracBytes input, uint32_t most, Buffer *plain) {
  Input deltas = {source, {input.data, input.data + input.size, false}, most};
  bool strings = field->physical == PHYSICAL_BYTES || field->physical == PHYSICAL_FIXED;
  plain->size = 0;
  if (encoding == ENCODING_DELTA_BINARY_PACKED && field->physical == PHYSICAL_INT32) {
    decode_deltas(&deltas, 4, plain);
  } else if (encoding == ENCODING_DELTA_BINARY_PACKED && field->physical == PHYSICAL_INT64) {
    decode_deltas(&deltas, 8, plain);
  } else if (strings && (encoding == ENCODING_DELTA_LENGTH_BYTE_ARRAY ||
                         encoding == ENCODING_DELTA_BYTE_ARRAY)) {
    decode_strings(&deltas, field, encoding == ENCODING_DELTA_BYTE_ARRAY, plain);
  } else if (encoding == ENCODING_BYTE_STREAM_SPLIT && field->width > 0) {
    join_streams(source, field->width, input, plain);
  } else {
    source_raise(source, "column %.*s has a page in encoding %u, which is unknown for its type",
                 (int)field->name.size, field->name.data, encoding);
  }
}
