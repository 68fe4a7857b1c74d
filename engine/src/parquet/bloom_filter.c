#include "parquet/bloom_filter.h"

#include "parquet/bloom_block.h"

enum {
  HEADER_BYTES = 64, /* enough for any header of a known kind */
  MAX_FILTER_BYTES = 16 << 20,
};

struct BloomFilter {
  Source *source;
  Arena *arena;
  uint64_t offset;
  uint32_t width; /* of a stored integer */
  bool loaded;
  const uint8_t *blocks;
  uint32_t block_count; /* zero if it cannot be used */
};

BloomFilter *bloom_filter_open(ParquetFile *file, Arena *arena, const ParquetField *field,
                               Conversion conversion) {
  uint64_t offset = file->row_group.chunks[field->leaf].bloom_filter_offset;
  if (offset == 0 || offset >= file->source.size || field->physical == PHYSICAL_BOOLEAN ||
      conversion.limits.applies ||
      (conversion.kind != CONVERT_NOTHING && conversion.kind != CONVERT_WIDEN_INT)) {
    return NULL;
  }
  BloomFilter *filter = ARENA_NEW(arena, BloomFilter, 1);
  *filter = (BloomFilter){
      .source = &file->source, .arena = arena, .offset = offset, .width = field->width};
  return filter;
}

/* Returns the size of the blocks. The algorithm, hash and compression each have one known kind. */
static uint32_t parse_header(Thrift *thrift) {
  uint32_t size = 0;
  for (ThriftField field = {0}; thrift_next_field(thrift, &field);) {
    if (field.id == 1) {
      size = thrift_count(thrift, field.type);
    } else {
      thrift_require(thrift, thrift_union(thrift, field.type) == 1);
    }
  }
  thrift_require(thrift, size > 0 && size <= MAX_FILTER_BYTES && size % BLOOM_BLOCK_BYTES == 0);
  return size;
}

static void load(BloomFilter *filter) {
  Source *source = filter->source;
  SourceWindow window = {.bytes.context = source->context};
  ByteRange range = {filter->offset, MIN(HEADER_BYTES, source->size - filter->offset)};
  const uint8_t *header = source_view(source, &window, range, source->size);
  Thrift thrift = {header, header + range.size, false};
  range.size = parse_header(&thrift);
  range.offset += (uint64_t)(thrift.next - header);
  if (!thrift.failed && source_holds(source, range)) {
    const uint8_t *blocks = source_view(source, &window, range, 0);
    filter->blocks = memcpy(arena_allocate(filter->arena, range.size), blocks, range.size);
    filter->block_count = (uint32_t)(range.size / BLOOM_BLOCK_BYTES);
  }
  buffer_release(&window.bytes);
  filter->loaded = true;
}

static bool may_hold(BloomFilter *filter, const void *bytes, size_t size) {
  if (!filter->loaded) {
    load(filter);
  }
  if (filter->block_count == 0) {
    return true;
  }
  uint64_t hash = bloom_hash(bytes, size);
  const uint8_t *block =
      filter->blocks + bloom_block(hash, filter->block_count) * BLOOM_BLOCK_BYTES;
  uint32_t present = 1;
  for (size_t i = 0; i < BLOOM_BLOCK_WORDS; i++) {
    present &= load32(block + i * 4) >> bloom_bit(hash, i);
  }
  return present != 0;
}

bool bloom_filter_may_hold_integer(BloomFilter *filter, Int128 value) {
  return may_hold(filter, &value, filter->width);
}

bool bloom_filter_may_hold_string(BloomFilter *filter, const StringView *value) {
  return may_hold(filter, string_data(value), value->size);
}
