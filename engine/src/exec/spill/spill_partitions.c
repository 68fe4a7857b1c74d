#include "exec/spill/spill_partitions.h"

#include "vector/hash.h"

enum {
  MOST_WAITING_BYTES = 4 << 20
};

SpillPartitions *spill_partitions_create(const Operator *owner, Schema schema, uint32_t level) {
  SpillPartitions *partitions = CONTEXT_NEW(owner->context, SpillPartitions, 1);
  partitions->file = (SpillFile){.execution = owner->execution, .owner = owner};
  partitions->level = level;
  partitions->scratch.context = owner->context;
  partition_buffer_init(&partitions->buffer, owner->context, schema, SPILL_PARTITIONS);
  for (uint32_t i = 0; i < SPILL_PARTITIONS; i++) {
    partitions->runs[i] = spill_run_start(&partitions->file, schema);
  }
  return partitions;
}

static void write_waiting(SpillPartitions *partitions) {
  Batch rows;
  uint32_t partition = 0;
  partition_buffer_seal(&partitions->buffer);
  while (partition_buffer_next(&partitions->buffer, &partitions->scratch, &rows, &partition)) {
    spill_run_append(&partitions->runs[partition], &rows);
    arena_reset(&partitions->scratch);
  }
}

/* Hash tables use the hash's own bits, so a partition must not be known by any of them. */
static uint32_t place_of(uint32_t hash, uint32_t level) {
  uint64_t mixed = ((uint64_t)(level + 1) << 32 | hash) * 0x9E3779B97F4A7C15;
  mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93;
  return (uint32_t)(mixed >> (64 - SPILL_PARTITION_BITS));
}

void spill_partitions_add(SpillPartitions *partitions, const Batch *batch, const Vector *keys,
                          uint32_t key_count) {
  uint32_t *places = hash_vectors(&partitions->scratch, keys, key_count, batch->row_count);
  for (uint32_t i = 0; i < batch->row_count; i++) {
    places[i] = place_of(places[i], partitions->level);
  }
  partition_buffer_append(&partitions->buffer, &partitions->scratch, batch, places);
  arena_reset(&partitions->scratch);
  if (row_store_bytes(&partitions->buffer.rows) >= MOST_WAITING_BYTES ||
      partition_buffer_is_full(&partitions->buffer)) {
    write_waiting(partitions);
  }
}

void spill_partitions_flush(SpillPartitions *partitions) {
  write_waiting(partitions);
  partition_buffer_release(&partitions->buffer);
  arena_release(&partitions->scratch);
}

void spill_partitions_free(SpillPartitions *partitions) {
  if (partitions == NULL) {
    return;
  }
  for (uint32_t i = 0; i < SPILL_PARTITIONS; i++) {
    spill_run_release(&partitions->runs[i]);
  }
  partition_buffer_release(&partitions->buffer);
  arena_release(&partitions->scratch);
  spill_file_remove(&partitions->file);
  context_free(partitions->scratch.context, partitions);
}
