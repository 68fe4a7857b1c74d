#include "exec/aggregate/group_store.h"

#include "vector/batch_bytes.h"

enum {
  WAITING_BYTES = 256 << 20
};

void group_store_init(GroupStore *store, Operator *owner, const AggregateSpec *spec, Schema rows) {
  *store = (GroupStore){
      .owner = owner, .rows = rows, .file = {.execution = owner->execution, .owner = owner}};
  store->finished = spill_run_start(&store->file, owner->schema);
  group_table_init(&store->table, owner->execution, spec, (Schema){rows.types, spec->keys.count});
  store->table.grouper.index.budget = owner->execution;
  store->step_rows = (uint32_t)MAX(BATCH_MAX_BYTES / store->table.row_bytes, 1);
}

void group_store_partition(GroupStore *store) {
  store->partitions =
      partitions_create(store->owner->execution, &store->table, store->rows, WAITING_BYTES);
}

void group_store_set_aside(GroupStore *store, const Vector *columns, uint32_t count) {
  if (store->spilled != NULL) {
    spilled_groups_add_rows(store->spilled, (Batch){columns, store->rows.count, count, NULL});
  } else if (!partitions_add(store->partitions, columns, count)) {
    group_store_spill(store);
  }
}

static void return_table(GroupStore *store, GroupTable *table) {
  group_index_seal(&table->grouper.index);
  store->returning = table;
  store->returned_groups = 0;
}

void group_store_close(GroupStore *store) {
  if (group_store_uses_table(store)) {
    return_table(store, &store->table);
  }
}

static bool has_groups_to_return(const GroupStore *store) {
  return store->returning != NULL && store->returned_groups < group_table_count(store->returning);
}

static Batch take_groups(GroupStore *store, Arena *arena) {
  uint32_t first = store->returned_groups;
  uint32_t count = group_table_rows_within(store->returning, first,
                                           store->owner->execution->batch_rows, BATCH_MAX_BYTES);
  store->returned_groups += count;
  return group_table_rows(store->returning, arena, first, count);
}

static bool read_finished(GroupStore *store, Batch *batch) {
  if (store->finished.row_count == 0) {
    return false;
  }
  if (spill_reader_next(&store->reader, batch)) {
    return true;
  }
  spill_run_release(&store->finished);
  spill_file_remove(&store->file);
  return false;
}

static void take_partition(GroupStore *store) {
  GroupTable *table = partitions_next(store->partitions);
  if (table == NULL) {
    store->partitions = NULL;
    group_table_release(&store->table);
  } else {
    return_table(store, table);
  }
}

static void load(GroupStore *store) {
  if (!store->is_loading && !spilled_groups_next_part(store->spilled)) {
    store->spilled = NULL;
    return;
  }
  store->is_loading = true;
  LoadOutcome outcome =
      spilled_groups_load(store->spilled, &store->table, &store->owner->scratch, store->step_rows);
  if (outcome == LOAD_FINISHED) {
    store->is_loading = false;
    return_table(store, &store->table);
  } else if (outcome == LOAD_HAS_NO_ROOM) {
    group_store_spill(store);
  }
}

bool group_store_next(GroupStore *store, Batch *batch) {
  if (read_finished(store, batch)) {
    return true;
  }
  if (has_groups_to_return(store)) {
    *batch = take_groups(store, &store->owner->scratch);
    return true;
  }
  if (store->returning == &store->table) {
    group_table_clear(&store->table);
  }
  store->returning = NULL;
  if (store->partitions != NULL) {
    take_partition(store);
  } else if (store->spilled != NULL) {
    load(store);
  } else {
    return false;
  }
  return true;
}

size_t group_store_spillable_bytes(const GroupStore *store) {
  size_t bytes = group_table_footprint(&store->table);
  if (store->partitions != NULL) {
    return bytes + partitions_footprint(store->partitions);
  }
  /* A lone group could only come back as large as it went. */
  bool is_stuck = group_table_count(&store->table) == 1 ||
                  (store->is_loading && !spilled_groups_can_part(store->spilled));
  return is_stuck ? 0 : bytes;
}

static void spill_finished(GroupStore *store) {
  Arena arena = {.context = store->owner->context};
  while (has_groups_to_return(store)) {
    arena_reset(&arena);
    Batch groups = take_groups(store, &arena);
    spill_run_append(&store->finished, &groups);
  }
  arena_release(&arena);
  store->reader = spill_reader_start(&store->finished);
  store->returning = NULL;
}

static void spill_unfinished(GroupStore *store) {
  if (store->spilled == NULL) {
    store->spilled = spilled_groups_create(store->owner, &store->table, store->rows);
  }
  if (store->partitions != NULL) {
    partitions_spill(store->partitions, store->spilled);
    store->partitions = NULL;
  } else {
    group_index_seal(&store->table.grouper.index);
    spilled_groups_add_table(store->spilled, &store->table);
  }
  group_table_release(&store->table);
  spilled_groups_flush(store->spilled);
  if (store->is_loading) {
    spilled_groups_add_rest_of_part(store->spilled);
    spilled_groups_flush(store->spilled);
    store->is_loading = false;
  }
}

void group_store_spill(GroupStore *store) {
  bool is_finished = store->returning == &store->table;
  if (store->returning != NULL) {
    spill_finished(store);
  }
  if (store->partitions != NULL || (!is_finished && group_table_count(&store->table) > 0)) {
    spill_unfinished(store);
  }
  group_table_release(&store->table);
}
