#include "exec/shuffle/partition_buffer.h"

#include "exec/shuffle/block.h"

enum {
  /* The buffer is full at this many rows for the average partition, or this many bytes in all. */
  TARGET_BLOCK_ROWS = BLOCK_MAX_ROWS / 2,
  MAX_BUFFERED_BYTES = 16 << 20,
  /* A block ends with the row that takes its flat values past this. */
  MAX_BLOCK_BYTES = 1 << 20,
  CACHE_LINE_BYTES = 64,
  MAX_PREFETCHED_BYTES = 8 * CACHE_LINE_BYTES
};

typedef struct {
  uint32_t partition;
  uint32_t start;
  uint32_t count;
} Run;

void partition_buffer_init(PartitionBuffer *buffer, Context *context, Schema schema,
                           uint32_t partition_count) {
  *buffer = (PartitionBuffer){.partition_count = partition_count,
                              .runs.context = context,
                              .sorted_runs.context = context,
                              .counters.context = context};
  row_store_init(&buffer->rows, context, schema);
}

static void add_run(PartitionBuffer *buffer, Run run) {
  *(Run *)buffer_extend(&buffer->runs, sizeof run) = run;
}

static uint32_t *zeroed_counters(PartitionBuffer *buffer) {
  size_t size = sizeof(uint32_t) * buffer->partition_count;
  return memset(buffer_reserve(&buffer->counters, size), 0, size);
}

/* Adds a run for each partition with rows, and returns the batch's positions in that order. */
static const uint32_t *group_rows(PartitionBuffer *buffer, Arena *scratch, const Batch *batch,
                                  const uint32_t *places) {
  uint32_t count = batch->row_count;
  uint32_t *restrict counters = zeroed_counters(buffer);
  for (uint32_t i = 0; i < count; i++) {
    counters[places[i]]++;
  }
  for (uint32_t partition = 0, start = 0; start < count; partition++) {
    uint32_t size = counters[partition];
    if (size > 0) {
      add_run(buffer, (Run){partition, buffer->rows.row_count + start, size});
    }
    counters[partition] = start;
    start += size;
  }
  const uint32_t *selection = batch->selection;
  uint32_t *restrict grouped = ARENA_NEW(scratch, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    grouped[counters[places[i]]++] = selection == NULL ? i : selection[i];
  }
  return grouped;
}

void partition_buffer_append(PartitionBuffer *buffer, Arena *scratch, const Batch *batch,
                             const uint32_t *places) {
  Batch rows = *batch;
  if (places == NULL) {
    add_run(buffer, (Run){0, buffer->rows.row_count, batch->row_count});
  } else if (batch->row_count >= buffer->partition_count) {
    rows.selection = group_rows(buffer, scratch, batch, places);
  } else {
    Run *runs = buffer_extend(&buffer->runs, sizeof(Run) * batch->row_count);
    for (uint32_t i = 0; i < batch->row_count; i++) {
      runs[i] = (Run){places[i], buffer->rows.row_count + i, 1};
    }
  }
  row_store_append(&buffer->rows, &rows);
}

bool partition_buffer_is_full(const PartitionBuffer *buffer) {
  uint64_t wanted_rows = (uint64_t)buffer->partition_count * TARGET_BLOCK_ROWS;
  return buffer->rows.row_count >= MIN(wanted_rows, MAX_BUFFERED_BYTES) ||
         row_store_bytes(&buffer->rows) + 2 * buffer->runs.size >= MAX_BUFFERED_BYTES;
}

size_t partition_buffer_bytes(const PartitionBuffer *buffer) {
  return row_store_footprint(&buffer->rows) + buffer->runs.capacity + buffer->sorted_runs.capacity;
}

void partition_buffer_seal(PartitionBuffer *buffer) {
  const Run *runs = (const Run *)buffer->runs.data;
  size_t count = buffer->runs.size / sizeof(Run);
  if (count == 0) {
    return;
  }
  uint32_t *counters = zeroed_counters(buffer);
  for (size_t i = 0; i < count; i++) {
    counters[runs[i].partition]++;
  }
  for (uint32_t partition = 0, start = 0; start < count; partition++) {
    uint32_t size = counters[partition];
    counters[partition] = start;
    start += size;
  }
  Run *sorted = buffer_extend(&buffer->sorted_runs, buffer->runs.size);
  for (size_t i = 0; i < count; i++) {
    sorted[counters[runs[i].partition]++] = runs[i];
  }
}

static size_t fixed_row_bytes(const RowStore *store) {
  size_t bytes = 0;
  for (uint32_t i = 0; i < store->column_count; i++) {
    bytes += storage_width(store->columns[i].storage);
  }
  return bytes;
}

static size_t long_string_bytes(const RowStore *store, const uint32_t *rows, uint32_t count) {
  size_t bytes = 0;
  for (uint32_t column = 0; column < store->column_count; column++) {
    if (store->columns[column].strings.capacity > 0) {
      const StringView *strings = (const StringView *)store->columns[column].values.data;
      for (uint32_t i = 0; i < count; i++) {
        uint32_t size = strings[rows[i]].size;
        bytes += size > STRING_INLINE_BYTES ? size : 0;
      }
    }
  }
  return bytes;
}

/* Asks for the start of a run's values. Runs are too short for the CPU to learn to do so itself. */
static void prefetch_run(const RowStore *store, Run run) {
  for (uint32_t i = 0; i < store->column_count; i++) {
    size_t width = storage_width(store->columns[i].storage);
    const uint8_t *values = store->columns[i].values.data + width * run.start;
    size_t size = MIN(width * run.count, MAX_PREFETCHED_BYTES);
    for (size_t offset = 0; offset < size; offset += CACHE_LINE_BYTES) {
      __builtin_prefetch(values + offset);
    }
    __builtin_prefetch(values + size - 1);
  }
}

/* Moves rows from the front of a run to `rows`, while there is room in bytes, and returns how many.
 * It moves at least one. */
static uint32_t take_rows(const RowStore *store, Run *run, uint32_t *restrict rows, uint32_t most,
                          size_t row_bytes, size_t *block_bytes) {
  uint32_t start = run->start;
  uint32_t count = MIN(run->count, most);
  for (uint32_t i = 0; i < count; i++) {
    rows[i] = start + i;
  }
  size_t bytes = *block_bytes + row_bytes * count + long_string_bytes(store, rows, count);
  if (bytes > MAX_BLOCK_BYTES) {
    bytes = *block_bytes;
    for (count = 0; bytes <= MAX_BLOCK_BYTES; count++) {
      bytes += row_bytes + long_string_bytes(store, rows + count, 1);
    }
  }
  *block_bytes = bytes;
  run->start += count;
  run->count -= count;
  return count;
}

bool partition_buffer_next(PartitionBuffer *buffer, Arena *scratch, Batch *rows,
                           uint32_t *partition) {
  Run *runs = (Run *)buffer->sorted_runs.data;
  size_t run_count = buffer->sorted_runs.size / sizeof(Run);
  if (buffer->next_run == run_count) {
    row_store_clear(&buffer->rows);
    buffer->runs.size = buffer->sorted_runs.size = buffer->next_run = 0;
    return false;
  }
  *partition = runs[buffer->next_run].partition;
  uint32_t *selection = ARENA_NEW(scratch, uint32_t, MIN(buffer->rows.row_count, BLOCK_MAX_ROWS));
  uint32_t count = 0;
  size_t bytes = 0;
  size_t row_bytes = fixed_row_bytes(&buffer->rows);
  while (buffer->next_run < run_count && runs[buffer->next_run].partition == *partition &&
         count < BLOCK_MAX_ROWS && bytes <= MAX_BLOCK_BYTES) {
    Run *run = &runs[buffer->next_run];
    prefetch_run(&buffer->rows, *run);
    count +=
        take_rows(&buffer->rows, run, selection + count, BLOCK_MAX_ROWS - count, row_bytes, &bytes);
    buffer->next_run += run->count == 0;
  }
  Batch all = row_store_batch(&buffer->rows);
  if (selection[count - 1] - selection[0] == count - 1) {
    *rows = batch_slice(scratch, &all, selection[0], count);
  } else {
    *rows = (Batch){all.columns, all.column_count, count, selection};
  }
  return true;
}

void partition_buffer_release(PartitionBuffer *buffer) {
  row_store_release(&buffer->rows);
  buffer_release(&buffer->runs);
  buffer_release(&buffer->sorted_runs);
  buffer_release(&buffer->counters);
}
