#include "iceberg/scan/split_deletes.h"

#include "expr/mask.h"
#include "iceberg/scan/deleted_positions.h"

struct SplitDeletes {
  const Execution *execution;
  KeyColumns keys;
  const uint32_t *key_places;
  DeleteReader *reader; /* NULL until a file needs it */
  int64_t reported_bytes;
  int64_t applied; /* equality deletes, since the last report */

  Arena arena;    /* of the current data file, as is the rest */
  DeleteSet *own; /* of equality deletes */
  uint32_t own_count;
  DeletedPositions positions;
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
                            .positions.set.words.context = context};
  return deletes;
}

static void forget_file(SplitDeletes *deletes) {
  for (uint32_t i = 0; i < deletes->own_count; i++) {
    equality_index_release(&deletes->own[i].equalities);
  }
  deletes->own_count = 0;
  deletes->equality_count = 0;
  arena_reset(&deletes->arena);
}

static void load_own_equalities(SplitDeletes *deletes, const DeleteGroup *group) {
  DeleteSet *set = &deletes->own[deletes->own_count];
  delete_set_load(set, deletes->execution, deletes->reader, group);
  deletes->own_count++;
  delete_reader_release(deletes->reader);
  deletes->equalities[deletes->equality_count++] = (DeleteUse){set, set->file_count};
}

void split_deletes_start(SplitDeletes *deletes, const char *data_file, DeleteList list) {
  forget_file(deletes);
  if (deletes->reader == NULL && list.own_count > 0) {
    deletes->reader = delete_reader_create(deletes->execution->context, deletes->keys);
  }
  deleted_positions_start(&deletes->positions, deletes->reader, data_file, list);
  deletes->own = ARENA_NEW(&deletes->arena, DeleteSet, list.own_count);
  deletes->equalities = ARENA_NEW(&deletes->arena, DeleteUse, list.own_count + list.shared_count);
  for (uint32_t i = 0; i < list.own_count; i++) {
    if (list.own[i].keys.count > 0) {
      load_own_equalities(deletes, &list.own[i]);
    }
  }
  for (uint32_t i = 0; i < list.shared_count; i++) {
    if (list.shared[i].set->keys.count > 0) {
      deletes->equalities[deletes->equality_count++] = list.shared[i];
    }
  }
}

void split_deletes_enter(SplitDeletes *deletes, int64_t first_row, int64_t count) {
  deleted_positions_enter(&deletes->positions, first_row, count);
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
  uint8_t *live = deleted_positions_live(&deletes->positions, arena, rows);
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
  bool are_whole = deleted_positions_are_whole(&deletes->positions);
  return deletes->equality_count == 0 && are_whole ? &deletes->positions.set : NULL;
}

void split_deletes_report(SplitDeletes *deletes, SeracMetrics *metrics) {
  int64_t bytes = deletes->reader == NULL ? 0 : delete_reader_source(deletes->reader)->bytes_read;
  metrics->bytes += bytes - deletes->reported_bytes;
  metrics->deleted_rows += deletes->applied + deletes->positions.applied;
  deletes->reported_bytes = bytes;
  deletes->applied = deletes->positions.applied = 0;
}

void split_deletes_release(SplitDeletes *deletes) {
  forget_file(deletes);
  arena_release(&deletes->arena);
  buffer_release(&deletes->positions.set.words);
}
