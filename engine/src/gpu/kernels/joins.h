/* Indexes and probes the build side of a join. */
#ifndef SERAC_GPU_KERNELS_JOINS_H
#define SERAC_GPU_KERNELS_JOINS_H

#include "gpu/kernels/values.h"

/* Thread-wise. The heads start as zeros. */
DEVICE void index_table(Table table, uint32_t thread, uint32_t threads) {
  for (uint32_t row = thread; row < table.row_count; row += threads) {
    uint64_t hash = 0;
    bool is_null = false;
    for (uint32_t i = 0; i < table.key_count && !is_null; i++) {
      Value key = column_value(&table.keys[i], row);
      is_null = key.flags != 0;
      hash = is_null ? 0 : hash_key(hash, table.string_keys >> i & 1, key.cell);
    }
    if (!is_null) {
      uint64_t *head = AT(uint64_t, table.heads) + (hash & table.slot_mask);
      AT(uint32_t, table.links)[row] = (uint32_t)atomic_swap(head, row + 1);
    }
  }
}

/* The link that starts the chain of a row's keys. */
DEVICE uint32_t first_link(const Table *table, const uint8_t *keys, const Row *row) {
  uint64_t hash = 0;
  for (uint32_t i = 0; i < table->key_count; i++) {
    if (row->flags[keys[i]] != 0) {
      return 0;
    }
    hash = hash_key(hash, table->string_keys >> i & 1, row->cells[keys[i]]);
  }
  return (uint32_t)AT(const uint64_t, table->heads)[hash & table->slot_mask];
}

/* Follows a chain to the next build row that has a row's keys. Each visit uses up a step. */
DEVICE Value next_match(const Table *table, const uint8_t *keys, const Row *row, uint32_t link,
                        uint32_t *steps) {
  for (; link != 0 && ++*steps <= MAX_PROBE_STEPS;
       link = AT(const uint32_t, table->links)[link - 1]) {
    bool same = true;
    for (uint32_t i = 0; i < table->key_count && same; i++) {
      same = same_key(table->string_keys >> i & 1, column_value(&table->keys[i], link - 1).cell,
                      row->cells[keys[i]]);
    }
    if (same) {
      return make_value(link - 1, 0);
    }
  }
  return make_value(0, IS_NULL);
}

#endif
