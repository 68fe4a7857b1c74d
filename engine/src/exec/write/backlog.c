#include "exec/write/backlog.h"

#include "exec/shuffle/block.h"
#include "exec/spill/spill_run.h"
#include "vector/batch_bytes.h"

enum {
  /* The store is packed at this size, or when it has this much for each partition if that is more.
   */
  LEAST_STORED_BYTES = 16 << 20,
  STORED_BYTES_EACH = 32 << 10,
  MOST_STORED_BYTES = 256 << 20,
  STEP_ROWS = 4096
};

typedef struct {
  const uint8_t *bytes; /* NULL if it is on disk */
  SpillExtent extent;
} Block;

/* One partition's rows: first its blocks, then a list in the store. */
typedef struct {
  Buffer blocks;
  size_t returned; /* of the blocks */
  uint32_t first;
  uint32_t last;
  uint32_t count;
  bool was_used;
} Queue;

void backlog_init(Backlog *backlog, const Operator *owner, Schema schema) {
  *backlog = (Backlog){.schema = schema,
                       .links.context = owner->context,
                       .blocks.context = owner->context,
                       .queues.context = owner->context,
                       .file = {.execution = owner->execution, .owner = owner}};
  row_store_init(&backlog->rows, owner->context, schema);
}

static size_t queue_count(const Backlog *backlog) {
  return backlog->queues.size / sizeof(Queue);
}

static Queue *queue_of(const Backlog *backlog, size_t partition) {
  return (Queue *)backlog->queues.data + partition;
}

static size_t block_count(const Queue *queue) {
  return queue->blocks.size / sizeof(Block);
}

bool backlog_has(const Backlog *backlog, uint32_t partition) {
  return partition < queue_count(backlog) && queue_of(backlog, partition)->was_used;
}

/* Takes up to STEP_ROWS from the front of a list. */
static Batch take_stored(Backlog *backlog, Queue *queue, Arena *arena) {
  Batch rows = row_store_batch(&backlog->rows);
  rows.row_count = MIN(queue->count, STEP_ROWS);
  uint32_t *selection = ARENA_NEW(arena, uint32_t, rows.row_count);
  const uint32_t *links = (const uint32_t *)backlog->links.data;
  uint32_t row = queue->first;
  for (uint32_t i = 0; i < rows.row_count; i++) {
    selection[i] = row;
    row = links[row];
  }
  queue->first = row;
  queue->count -= rows.row_count;
  rows.selection = selection;
  return rows;
}

static Block keep_block(Backlog *backlog, SeracBytes bytes, bool on_disk) {
  if (on_disk) {
    return (Block){NULL, spill_file_append(&backlog->file, bytes)};
  }
  uint8_t *copy = arena_allocate(&backlog->blocks, bytes.size);
  backlog->block_bytes += bytes.size;
  return (Block){memcpy(copy, bytes.data, bytes.size), {.size = bytes.size}};
}

/* Turns the stored rows into blocks, and leaves the store empty. */
static void pack(Backlog *backlog, bool on_disk) {
  Context *context = backlog->blocks.context;
  BlockOutput output = {.bytes.context = context, .scratch.context = context, .compress = on_disk};
  Arena arena = {.context = context};
  for (size_t partition = 0; partition < queue_count(backlog); partition++) {
    Queue *queue = queue_of(backlog, partition);
    while (queue->count > 0) {
      context_check_cancelled(context);
      arena_reset(&arena);
      Batch rows = take_stored(backlog, queue, &arena);
      for (uint32_t done = 0, count = 0; done < rows.row_count; done += count) {
        count = batch_rows_within(&rows, done, STEP_ROWS, SPILL_BLOCK_BYTES);
        Batch slice = batch_slice(&arena, &rows, done, count);
        Block block = keep_block(backlog, block_encode(&output, &slice), on_disk);
        *(Block *)buffer_extend(&queue->blocks, sizeof block) = block;
      }
    }
  }
  arena_release(&arena);
  arena_release(&output.scratch);
  buffer_release(&output.bytes);
  row_store_clear(&backlog->rows);
  backlog->links.size = 0;
}

void backlog_add(Backlog *backlog, uint32_t partition, const Batch *rows) {
  while (queue_count(backlog) <= partition) {
    Queue *added = buffer_extend(&backlog->queues, sizeof(Queue));
    *added = (Queue){.blocks.context = backlog->blocks.context};
  }
  uint32_t start = backlog->rows.row_count;
  row_store_append(&backlog->rows, rows);
  uint32_t *links = buffer_extend(&backlog->links, sizeof(uint32_t) * rows->row_count);
  for (uint32_t i = 0; i < rows->row_count; i++) {
    links[i] = start + i + 1;
  }
  Queue *queue = queue_of(backlog, partition);
  *(queue->count == 0 ? &queue->first : (uint32_t *)backlog->links.data + queue->last) = start;
  queue->last = start + rows->row_count - 1;
  queue->count += rows->row_count;
  queue->was_used = true;
  size_t bytes = row_store_bytes(&backlog->rows) + backlog->links.size;
  backlog->stored_bytes = MAX(backlog->stored_bytes, bytes); /* packing keeps the store's memory */
  size_t wanted = MIN(queue_count(backlog) * STORED_BYTES_EACH, MOST_STORED_BYTES);
  if (bytes >= MAX(wanted, LEAST_STORED_BYTES)) {
    pack(backlog, false);
  }
}

static void release_memory(Backlog *backlog) {
  backlog->stored_bytes = backlog->block_bytes = 0;
  row_store_release(&backlog->rows);
  buffer_release(&backlog->links);
  arena_release(&backlog->blocks);
}

void backlog_spill(Backlog *backlog) {
  for (size_t partition = 0; partition < queue_count(backlog); partition++) {
    const Queue *queue = queue_of(backlog, partition);
    Block *blocks = (Block *)queue->blocks.data;
    for (size_t i = block_count(queue); i > queue->returned && blocks[i - 1].bytes != NULL; i--) {
      SeracBytes bytes = {blocks[i - 1].bytes, blocks[i - 1].extent.size};
      blocks[i - 1] = keep_block(backlog, bytes, true);
    }
  }
  pack(backlog, true);
  release_memory(backlog);
}

bool backlog_next(Backlog *backlog, uint32_t partition, Arena *arena, Batch *rows) {
  if (!backlog_has(backlog, partition)) {
    return false;
  }
  Queue *queue = queue_of(backlog, partition);
  if (queue->returned < block_count(queue)) {
    Block block = ((const Block *)queue->blocks.data)[queue->returned++];
    *rows =
        block.bytes == NULL
            ? spill_block_read(&backlog->file, block.extent, backlog->schema, arena)
            : block_decode(arena, backlog->schema, (SeracBytes){block.bytes, block.extent.size});
    return true;
  }
  if (queue->count == 0) {
    buffer_release(&queue->blocks);
    return false;
  }
  *rows = take_stored(backlog, queue, arena);
  return true;
}

void backlog_release(Backlog *backlog) {
  release_memory(backlog);
  buffer_release(&backlog->queues);
  spill_file_remove(&backlog->file);
}
