#include "parquet/write/bloom_builder.h"

#include <math.h>

#include "parquet/bloom_block.h"
#include "parquet/write/thrift_writer.h"

/* The most that other readers accept. */
static const size_t LARGEST_FILTER_BYTES = 128 << 20;

static const double USUAL_FALSE_POSITIVE_RATE = 0.01;

/* The size that meets the leaf's false positive rate, or else the largest allowed. */
static size_t filter_bytes(const ParquetOptions *options, const Leaf *leaf, double distinct_count) {
  double rate = leaf->column->bloom_fpp > 0 ? leaf->column->bloom_fpp : USUAL_FALSE_POSITIVE_RATE;
  double wanted = distinct_count / -log1p(-pow(rate, 1.0 / BLOOM_BLOCK_WORDS));
  size_t bytes = BLOOM_BLOCK_BYTES;
  while ((double)bytes < wanted &&
         bytes * 2 <= MIN(options->bloom_max_bytes, LARGEST_FILTER_BYTES)) {
    bytes *= 2;
  }
  return bytes;
}

void bloom_builder_add(BloomBuilder *builder, const ParquetOptions *options, const Leaf *leaf,
                       PlainValues values) {
  if (!leaf->column->bloom_filter || leaf->physical == PHYSICAL_BOOLEAN || values.count == 0) {
    return;
  }
  if (builder->blocks.size == 0) {
    uint64_t expected = leaf->column->bloom_ndv;
    size_t bytes = filter_bytes(options, leaf, expected > 0 ? (double)expected : HUGE_VAL);
    memset(buffer_extend(&builder->blocks, bytes), 0, bytes);
  }
  uint32_t *words = (uint32_t *)builder->blocks.data;
  uint32_t block_count = (uint32_t)(builder->blocks.size / BLOOM_BLOCK_BYTES);
  const uint8_t *next = values.bytes.data;
  for (uint32_t i = 0; i < values.count; i++) {
    SeracBytes value = plain_values_next(leaf->width, &next);
    uint64_t hash = bloom_hash(value.data, value.size);
    uint32_t *block = words + BLOOM_BLOCK_WORDS * bloom_block(hash, block_count);
    uint32_t new_bits = 0;
    for (size_t word = 0; word < BLOOM_BLOCK_WORDS; word++) {
      uint32_t bit = 1U << bloom_bit(hash, word);
      new_bits |= bit & ~block[word];
      block[word] |= bit;
    }
    builder->distinct_count += new_bits != 0;
  }
}

static void halve(Buffer *blocks) {
  uint32_t *words = (uint32_t *)blocks->data;
  blocks->size /= 2;
  for (size_t i = 0; i < blocks->size / sizeof *words; i++) {
    size_t source = 2 * i - i % BLOOM_BLOCK_WORDS;
    words[i] = words[source] | words[source + BLOOM_BLOCK_WORDS];
  }
}

void bloom_builder_finish(BloomBuilder *builder, const ParquetOptions *options, const Leaf *leaf,
                          Buffer *header) {
  if (options->bloom_adaptive && leaf->column->bloom_ndv == 0) {
    size_t enough = filter_bytes(options, leaf, (double)builder->distinct_count);
    while (builder->blocks.size > enough) {
      halve(&builder->blocks);
    }
  }
  ThriftWriter writer = {.out = header};
  thrift_field_int32(&writer, 1, (int64_t)builder->blocks.size);
  thrift_field_choice(&writer, 2, 1); /* split blocks */
  thrift_field_choice(&writer, 3, 1); /* xxHash */
  thrift_field_choice(&writer, 4, 1); /* uncompressed */
  thrift_end(&writer);
}
