#include "exec/aggregate/partitions.h"

#include "exec/memory.h"
#include "vector/hash.h"

enum {
  PARTITION_COUNT = 256,
  CHUNK_ROWS = 1 << 15, /* ordered at once: enough for long runs, few enough for the cache */
  CHUNK_BYTES = 8 << 20,
  STEP_ROWS = 2048,
  CACHE_LINE_BYTES = 64,
  TABLE_ROWS = 1 << 13 /* neighbouring partitions share a table until they have this many */
};

/* Partition p of a chunk is its rows from starts[p] to starts[p + 1]. */
typedef struct {
  uint32_t starts[PARTITION_COUNT + 1];
} Chunk;

struct Partitions {
  Execution *execution;
  Context *context;
  Arena arena;
  GroupTable *origin;
  uint32_t *origin_groups; /* by partition */
  Chunk origin_chunk;
  RowStore incoming; /* the next chunk, not yet ordered */
  RowStore waiting;
  Buffer chunks; /* of `waiting` */
  size_t waiting_bytes;
  GroupTable *tables; /* one that is reused, or one for each partition */
  uint32_t table_count;
  uint32_t first_waiting; /* the rows of earlier partitions have been grouped */
  uint32_t next_partition;
};

/* Returns the numbers of the rows, by partition. Tables place keys by the other end of the hash. */
static uint32_t *order_rows(Partitions *self, Batch rows, Chunk *chunk) {
  uint32_t key_count = self->origin->spec->keys.count;
  uint8_t *partitions = context_allocate(self->context, rows.row_count);
  uint32_t next[PARTITION_COUNT] = {0};
  for (uint32_t done = 0; done < rows.row_count; done += STEP_ROWS) {
    arena_reset(&self->arena);
    uint32_t count = MIN(rows.row_count - done, STEP_ROWS);
    const Vector *keys = keys_slice(&self->arena, rows.columns, key_count, done);
    const uint32_t *hashes = hash_vectors(&self->arena, keys, key_count, count);
    for (size_t i = 0; i < count; i++) {
      partitions[done + i] = hashes[i] % PARTITION_COUNT;
      next[hashes[i] % PARTITION_COUNT]++;
    }
  }
  chunk->starts[0] = 0;
  for (uint32_t i = 0; i < PARTITION_COUNT; i++) {
    chunk->starts[i + 1] = chunk->starts[i] + next[i];
    next[i] = chunk->starts[i];
  }
  uint32_t *order = context_allocate(self->context, sizeof(uint32_t) * rows.row_count);
  for (uint32_t row = 0; row < rows.row_count; row++) {
    order[next[partitions[row]]++] = row;
  }
  context_free(self->context, partitions);
  return order;
}

Partitions *partitions_create(Execution *execution, GroupTable *origin, Schema rows,
                              size_t waiting_bytes) {
  Context *context = execution->context;
  Partitions *self = CONTEXT_NEW(context, Partitions, 1);
  *self = (Partitions){.execution = execution,
                       .context = context,
                       .arena.context = context,
                       .origin = origin,
                       .chunks.context = context,
                       .waiting_bytes = waiting_bytes};
  row_store_init(&self->incoming, context, rows);
  row_store_init(&self->waiting, context, rows);
  group_index_seal(&origin->grouper.index);
  self->origin_groups =
      order_rows(self, row_store_batch(&origin->grouper.index.keys), &self->origin_chunk);
  return self;
}

size_t partitions_footprint(const Partitions *partitions) {
  size_t bytes =
      row_store_footprint(&partitions->incoming) + row_store_footprint(&partitions->waiting);
  for (uint32_t i = 0; i < partitions->table_count; i++) {
    bytes += group_table_footprint(&partitions->tables[i]);
  }
  return bytes;
}

static void close_chunk(Partitions *self) {
  Batch rows = row_store_batch(&self->incoming);
  Chunk *chunk = buffer_extend(&self->chunks, sizeof *chunk);
  uint32_t *order = order_rows(self, rows, chunk);
  for (uint32_t i = 0; i <= PARTITION_COUNT; i++) {
    chunk->starts[i] += self->waiting.row_count;
  }
  rows.selection = order;
  row_store_append(&self->waiting, &rows);
  row_store_clear(&self->incoming);
  context_free(self->context, order);
}

static void create_tables(Partitions *self, uint32_t count) {
  self->tables = CONTEXT_NEW(self->context, GroupTable, count);
  for (; self->table_count < count; self->table_count++) {
    group_table_init(&self->tables[self->table_count], self->execution, self->origin->spec,
                     self->origin->grouper.index.schema);
  }
}

/* Moves the origin's groups in partitions `first` to before `end` into a table. */
static void adopt_groups(Partitions *self, GroupTable *table, uint32_t first, uint32_t end) {
  const uint32_t *starts = self->origin_chunk.starts;
  for (uint32_t done = starts[first]; done < starts[end]; done += STEP_ROWS) {
    arena_reset(&self->arena);
    group_table_adopt(table, &self->arena, self->origin, self->origin_groups + done,
                      MIN(starts[end] - done, STEP_ROWS));
  }
}

static void group_rows(Partitions *self, GroupTable *table, const uint32_t *rows, uint32_t count) {
  context_check_cancelled(self->context);
  arena_reset(&self->arena);
  Batch waiting = row_store_batch(&self->waiting);
  Vector *columns = ARENA_NEW(&self->arena, Vector, waiting.column_count);
  for (uint32_t i = 0; i < waiting.column_count; i++) {
    columns[i] = vector_take(&self->arena, &waiting.columns[i], rows, count);
  }
  group_table_add(table, &self->arena, columns, count);
}

/* A run is too short for the CPU to notice it and fetch ahead. */
static void prefetch_run(const RowStore *store, uint32_t first, uint32_t count) {
  for (uint32_t i = 0; i < store->column_count; i++) {
    size_t width = storage_width(store->columns[i].storage);
    const uint8_t *values = store->columns[i].values.data + first * width;
    for (size_t offset = 0; offset < count * width; offset += CACHE_LINE_BYTES) {
      __builtin_prefetch(values + offset);
    }
  }
}

/* Adds the waiting rows of partitions `first` to before `end` to a table. */
static void group_waiting(Partitions *self, GroupTable *table, uint32_t first, uint32_t end) {
  const Chunk *chunks = (const Chunk *)self->chunks.data;
  uint32_t rows[STEP_ROWS];
  uint32_t count = 0;
  for (size_t i = 0; i < self->chunks.size / sizeof *chunks; i++) {
    for (uint32_t row = chunks[i].starts[first]; row < chunks[i].starts[end];) {
      uint32_t taken = MIN(chunks[i].starts[end] - row, STEP_ROWS - count);
      fill_ascending(rows + count, row, taken);
      prefetch_run(&self->waiting, row, self->execution->tables.prefetch ? taken : 0);
      row += taken;
      count += taken;
      if (count == STEP_ROWS) {
        group_rows(self, table, rows, count);
        count = 0;
      }
    }
  }
  if (count > 0) {
    group_rows(self, table, rows, count);
  }
  self->first_waiting = end;
}

/* Returns false if it stopped for lack of memory. */
static bool group_all_waiting(Partitions *self) {
  if (self->tables == NULL) {
    create_tables(self, PARTITION_COUNT);
    for (uint32_t i = 0; i < PARTITION_COUNT; i++) {
      adopt_groups(self, &self->tables[i], i, i + 1);
    }
  }
  for (uint32_t i = 0; i < PARTITION_COUNT; i++) {
    if (!memory_has_room(self->execution, group_table_footprint(&self->tables[i]))) {
      return false;
    }
    group_waiting(self, &self->tables[i], i, i + 1);
  }
  row_store_clear(&self->waiting);
  self->chunks.size = 0;
  self->first_waiting = 0;
  return true;
}

bool partitions_add(Partitions *partitions, const Vector *columns, uint32_t count) {
  RowStore *incoming = &partitions->incoming;
  row_store_append(incoming, &(Batch){columns, incoming->column_count, count, NULL});
  if (incoming->row_count < CHUNK_ROWS &&
      row_store_bytes(incoming) < MIN(partitions->waiting_bytes, CHUNK_BYTES)) {
    return true;
  }
  close_chunk(partitions);
  return row_store_bytes(&partitions->waiting) < partitions->waiting_bytes ||
         group_all_waiting(partitions);
}

static void destroy(Partitions *self) {
  for (uint32_t i = 0; i < self->table_count; i++) {
    group_table_destroy(&self->tables[i]);
  }
  context_free(self->context, self->tables);
  context_free(self->context, self->origin_groups);
  row_store_release(&self->incoming);
  row_store_release(&self->waiting);
  buffer_release(&self->chunks);
  arena_release(&self->arena);
  context_free(self->context, self);
}

static GroupTable *finish_lasting_table(Partitions *self, uint32_t partition) {
  if (partition > 0) {
    group_table_release(&self->tables[partition - 1]);
  }
  group_waiting(self, &self->tables[partition], partition, partition + 1);
  return &self->tables[partition];
}

GroupTable *partitions_next(Partitions *partitions) {
  uint32_t first = partitions->next_partition;
  if (first == PARTITION_COUNT) {
    destroy(partitions);
    return NULL;
  }
  if (partitions->incoming.row_count > 0) {
    close_chunk(partitions);
  }
  if (partitions->table_count == PARTITION_COUNT) {
    return finish_lasting_table(partitions, partitions->next_partition++);
  }
  if (partitions->tables == NULL) {
    create_tables(partitions, 1);
  }
  uint64_t rows = (uint64_t)partitions->waiting.row_count + group_table_count(partitions->origin);
  uint64_t together = 1 + (uint64_t)TABLE_ROWS * PARTITION_COUNT / (rows + 1);
  partitions->next_partition = (uint32_t)MIN(first + together, PARTITION_COUNT);
  group_table_clear(partitions->tables);
  adopt_groups(partitions, partitions->tables, first, partitions->next_partition);
  group_waiting(partitions, partitions->tables, first, partitions->next_partition);
  return partitions->tables;
}

static void spill_groups(Partitions *self, SpilledGroups *spilled) {
  if (self->table_count == PARTITION_COUNT) {
    for (uint32_t i = self->next_partition; i < PARTITION_COUNT; i++) {
      spilled_groups_add_table(spilled, &self->tables[i]);
      group_table_release(&self->tables[i]);
    }
    return;
  }
  if (self->tables == NULL) {
    spilled_groups_add_table(spilled, self->origin);
    return;
  }
  group_table_clear(self->tables);
  adopt_groups(self, self->tables, self->next_partition, PARTITION_COUNT);
  spilled_groups_add_table(spilled, self->tables);
}

void partitions_spill(Partitions *partitions, SpilledGroups *spilled) {
  spill_groups(partitions, spilled);
  Batch waiting = row_store_batch(&partitions->waiting);
  const Chunk *chunks = (const Chunk *)partitions->chunks.data;
  for (size_t i = 0; i < partitions->chunks.size / sizeof *chunks; i++) {
    uint32_t first = chunks[i].starts[partitions->first_waiting];
    arena_reset(&partitions->arena);
    spilled_groups_add_rows(spilled, batch_slice(&partitions->arena, &waiting, first,
                                                 chunks[i].starts[PARTITION_COUNT] - first));
  }
  spilled_groups_add_rows(spilled, row_store_batch(&partitions->incoming));
  destroy(partitions);
}
