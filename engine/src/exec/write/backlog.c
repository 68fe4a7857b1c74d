#include "exec/write/backlog.h"

enum {
  STEP_ROWS = 4096
};

/* One partition's rows: first those on disk, then a list in the store. */
typedef struct {
  SpillRun spilled;
  uint32_t first;
  uint32_t last;
  uint32_t count;
  bool was_used;
} Queue;

void backlog_init(Backlog *backlog, const Operator *owner, Schema schema) {
  *backlog = (Backlog){.schema = schema,
                       .links.context = owner->context,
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

bool backlog_has(const Backlog *backlog, uint32_t partition) {
  return partition < queue_count(backlog) && queue_of(backlog, partition)->was_used;
}

void backlog_add(Backlog *backlog, uint32_t partition, const Batch *rows) {
  while (queue_count(backlog) <= partition) {
    Queue *added = buffer_extend(&backlog->queues, sizeof(Queue));
    *added = (Queue){.spilled = spill_run_start(&backlog->file, backlog->schema)};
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
  backlog->held_bytes = row_store_bytes(&backlog->rows) + backlog->links.size;
}

/* Takes up to STEP_ROWS from the front of a list. */
static Batch take_stored(Backlog *backlog, Queue *queue, uint32_t *selection) {
  Batch rows = row_store_batch(&backlog->rows);
  rows.row_count = MIN(queue->count, STEP_ROWS);
  rows.selection = selection;
  const uint32_t *links = (const uint32_t *)backlog->links.data;
  uint32_t row = queue->first;
  for (uint32_t i = 0; i < rows.row_count; i++) {
    selection[i] = row;
    row = links[row];
  }
  queue->first = row;
  queue->count -= rows.row_count;
  return rows;
}

static void release_stored(Backlog *backlog) {
  backlog->held_bytes = 0;
  row_store_release(&backlog->rows);
  buffer_release(&backlog->links);
}

void backlog_spill(Backlog *backlog) {
  Context *context = backlog->links.context;
  uint32_t *selection = CONTEXT_NEW(context, uint32_t, STEP_ROWS);
  for (size_t partition = 0; partition < queue_count(backlog); partition++) {
    Queue *queue = queue_of(backlog, partition);
    while (queue->count > 0) {
      context_check_cancelled(context);
      Batch rows = take_stored(backlog, queue, selection);
      spill_run_append(&queue->spilled, &rows);
    }
  }
  context_free(context, selection);
  release_stored(backlog);
}

bool backlog_next(Backlog *backlog, uint32_t partition, Arena *scratch, Batch *rows) {
  if (!backlog_has(backlog, partition)) {
    return false;
  }
  Queue *queue = queue_of(backlog, partition);
  if (backlog->reader.run != &queue->spilled) {
    backlog->reader = spill_reader_start(&queue->spilled);
  }
  if (spill_reader_next(&backlog->reader, rows)) {
    return true;
  }
  if (queue->count == 0) {
    spill_run_release(&queue->spilled);
    return false;
  }
  *rows = take_stored(backlog, queue, ARENA_NEW(scratch, uint32_t, STEP_ROWS));
  return true;
}

void backlog_release(Backlog *backlog) {
  release_stored(backlog);
  buffer_release(&backlog->queues);
  spill_file_remove(&backlog->file);
}
