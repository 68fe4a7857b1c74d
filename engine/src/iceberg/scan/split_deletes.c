#include "iceberg/scan/split_deletes.h"

#include "expr/mask.h"

struct SplitDeletes {
  const Execution *execution;
  KeyColumns keys;
  const uint32_t *key_places;
  DeleteReader *reader; /* NULL until a file needs it */
  int64_t reported_bytes;
  int64_t applied; /* since the last report */

  Arena arena; /* of the current data file, as is the rest */
  DeleteSet *own;
  uint32_t own_count;
  PositionSet positions;
  DeleteUse *equalities;
  uint32_t equality_count;
};

SplitDeletes *split_deletes_create(const Execution *execution, KeyColumns keys,
                                   const uint32_t *key_places) {
  Context *context = execution->context;
  SplitDeletes *deletes = CONTEXT_NEW(context, SplitDeletes, 1);
  *deletes = (SplitDeletes){.execution = execution,
                            .keys = keys,
                            .key_places = key_places,
                            .arena.context = context,
                            .positions.words.context = context};
  return deletes;
}

static void forget_file(SplitDeletes *deletes) {
  for (uint32_t i = 0; i < deletes->own_count; i++) {
    equality_index_release(&deletes->own[i].equalities);
  }
  deletes->own_count = 0;
  deletes->equality_count = 0;
  deletes->positions.words.size = 0;
  arena_reset(&deletes->arena);
}

static void apply(SplitDeletes *deletes, const char *data_file, DeleteUse use) {
  if (use.set->keys.count == 0) {
    position_index_collect(&use.set->positions, data_file, use.file_count, &deletes->positions);
  } else {
    deletes->equalities[deletes->equality_count++] = use;
  }
}

static void apply_own(SplitDeletes *deletes, const char *data_file, const DeleteGroup *group) {
  if (deletes->reader == NULL) {
    deletes->reader = delete_reader_create(deletes->execution->context, deletes->keys);
  }
  DeleteSet *set = &deletes->own[deletes->own_count];
  delete_set_load(set, deletes->execution, deletes->reader, group, data_file);
  delete_reader_release(deletes->reader);
  apply(deletes, data_file, (DeleteUse){set, set->file_count});
  if (set->keys.count == 0) {
    position_index_release(&set->positions);
  } else {
    deletes->own_count++;
  }
}

void split_deletes_start(SplitDeletes *deletes, const char *data_file, DeleteList list) {
  forget_file(deletes);
  deletes->own = ARENA_NEW(&deletes->arena, DeleteSet, list.own_count);
  deletes->equalities = ARENA_NEW(&deletes->arena, DeleteUse, list.own_count + list.shared_count);
  for (uint32_t i = 0; i < list.own_count; i++) {
    apply_own(deletes, data_file, &list.own[i]);
  }
  for (uint32_t i = 0; i < list.shared_count; i++) {
    apply(deletes, data_file, list.shared[i]);
  }
  position_set_sort(&deletes->positions);
}

void split_deletes_enter(SplitDeletes *deletes, int64_t first_row, int64_t count) {
  deletes->applied +=
      position_set_count(&deletes->positions, (uint64_t)first_row, (uint64_t)(first_row + count));
}

static int64_t count_live(const uint8_t *live, uint32_t count) {
  uint32_t total = 0;
  for (size_t i = 0; i < count; i++) {
    total += live[i];
  }
  return total;
}

const uint8_t *split_deletes_live(SplitDeletes *deletes, Arena *arena, const FileRows *rows) {
  uint32_t count = rows->batch.row_count;
  uint8_t *live = position_set_lacks(&deletes->positions, arena, rows);
  if (deletes->equality_count == 0) {
    return live;
  }
  live = live == NULL ? mask_filled(arena, true, count) : live;
  int64_t before = count_live(live, count);
  for (uint32_t i = 0; i < deletes->equality_count; i++) {
    DeleteUse use = deletes->equalities[i];
    KeyIds ids = use.set->keys;
    Vector *keys = ARENA_NEW(arena, Vector, ids.count);
    for (uint32_t key = 0; key < ids.count; key++) {
      uint32_t column = deletes->key_places[key_ids_find(deletes->keys.ids, ids.ids[key])];
      keys[key] = rows->batch.columns[column];
    }
    equality_index_strike(&use.set->equalities, use.file_count, arena,
                          (Batch){keys, ids.count, count, NULL}, live);
  }
  deletes->applied += before - count_live(live, count);
  return live;
}

const PositionSet *split_deletes_positions(const SplitDeletes *deletes) {
  return deletes->equality_count > 0 ? NULL : &deletes->positions;
}

void split_deletes_report(SplitDeletes *deletes, SeracMetrics *metrics) {
  int64_t bytes = deletes->reader == NULL ? 0 : delete_reader_source(deletes->reader)->bytes_read;
  metrics->bytes += bytes - deletes->reported_bytes;
  metrics->deleted_rows += deletes->applied;
  deletes->reported_bytes = bytes;
  deletes->applied = 0;
}

void split_deletes_release(SplitDeletes *deletes) {
  forget_file(deletes);
  arena_release(&deletes->arena);
  buffer_release(&deletes->positions.words);
}
