#include "exec/shuffle/block_source.h"

#include "exec/shuffle/block.h"
#include "vector/store.h"

/* A block is merged with its neighbours if it is below these sizes. Past them, a batch's fixed cost
 * is less than that of the copy, which also loses dictionaries. */
enum {
  SMALL_BLOCK_ROWS = 256,
  SMALL_BLOCK_BYTES = 64 << 10,
  MAX_MERGED_BYTES = 1 << 20
};

typedef struct {
  Operator base;
  uint32_t input;
  bool reads_ahead;
  bool exhausted;
  Buffer chunk;
  size_t position; /* of the next block in the chunk */
  Arena decoded;   /* holds the latest block's vectors */
  Batch large;     /* a block that is returned without copying */
  uint32_t returned_rows;
  RowStore merged;
} BlockSource;

static SeracBytes unread_bytes(const BlockSource *source) {
  return (SeracBytes){source->chunk.data + source->position, source->chunk.size - source->position};
}

/* Sets the next block's header, or returns false at the end of the input. */
static bool peek(BlockSource *source, BlockHeader *header) {
  while (!source->exhausted && source->position == source->chunk.size) {
    context_check_cancelled(source->base.context);
    source->position = 0;
    source->exhausted = !buffer_read_chunk(&source->chunk, source->input);
  }
  if (!source->exhausted) {
    *header = block_header(&source->decoded, unread_bytes(source));
  }
  return !source->exhausted;
}

static Batch decode_next(BlockSource *source, BlockHeader header) {
  arena_reset(&source->decoded);
  Batch rows = block_decode(&source->decoded, source->base.schema, unread_bytes(source));
  source->position += header.size;
  return rows;
}

static bool can_merge(const BlockSource *source, BlockHeader header) {
  return source->reads_ahead && header.row_count < SMALL_BLOCK_ROWS &&
         header.size < SMALL_BLOCK_BYTES &&
         source->merged.row_count + header.row_count <= source->base.execution->batch_rows &&
         row_store_bytes(&source->merged) < MAX_MERGED_BYTES;
}

/* Slices are even, so that a block a little over the batch size leaves no sliver. */
static Batch next_slice(BlockSource *source) {
  uint32_t rest = source->large.row_count - source->returned_rows;
  uint32_t slices = (rest - 1) / source->base.execution->batch_rows + 1;
  uint32_t count = (rest - 1) / slices + 1;
  source->returned_rows += count;
  return batch_slice(&source->base.scratch, &source->large, source->returned_rows - count, count);
}

static bool block_source_step(Operator *self, Batch *batch) {
  BlockSource *source = (BlockSource *)self;
  if (source->returned_rows < source->large.row_count) {
    *batch = next_slice(source);
    return true;
  }
  row_store_clear(&source->merged);
  BlockHeader header = {0};
  while (peek(source, &header) && can_merge(source, header)) {
    Batch small = decode_next(source, header);
    row_store_append(&source->merged, &small);
  }
  if (source->merged.row_count > 0) {
    *batch = row_store_batch(&source->merged);
    return true;
  }
  if (source->exhausted) {
    buffer_release(&source->chunk);
    arena_release(&source->decoded);
    row_store_release(&source->merged);
    return false;
  }
  source->large = decode_next(source, header);
  source->returned_rows = 0;
  *batch = next_slice(source);
  return true;
}

Operator *block_source_create(Execution *execution, Schema schema, uint32_t input,
                              bool reads_ahead) {
  BlockSource *source = operator_create(execution, sizeof *source, schema, block_source_step);
  source->input = input;
  source->reads_ahead = reads_ahead;
  source->chunk.context = execution->context;
  source->decoded.context = execution->context;
  row_store_init(&source->merged, execution->context, schema);
  return &source->base;
}
