#include "exec/join/join_parts.h"

#include "exec/join/repeated_keys.h"
#include "exec/spill/spill_partitions.h"

enum {
  /* A build side within both limits gains nothing from a split. */
  SMALL_BYTES = 1 << 20,
  SMALL_BATCHES = 4
};

typedef struct Split {
  struct Split *parent;
  SpillPartitions *sides[JOIN_SIDES];
  uint64_t build_rows;
  uint32_t level;
  uint32_t next_part;
  uint32_t latest_salt;
} Split;

void join_parts_describe(JoinParts *parts, JoinSide side, const KeptColumns *kept,
                         const Type *tag) {
  Context *context = parts->owner->context;
  uint32_t count = kept->schema.count;
  Type *types = CONTEXT_NEW(context, Type, count + 1);
  memcpy(types, kept->schema.types, sizeof *types * count);
  if (tag != NULL) {
    types[count++] = *tag;
  }
  parts->sides[side] = (PartSide){.kept = kept, .schema = {types, count}};
}

void join_parts_split(JoinParts *parts) {
  Split *split = CONTEXT_NEW(parts->owner->context, Split, 1);
  split->parent = parts->split;
  split->level = split->parent == NULL ? 0 : split->parent->level + 1;
  for (uint32_t side = 0; side < JOIN_SIDES; side++) {
    split->sides[side] =
        spill_partitions_create(parts->owner, parts->sides[side].schema, split->level);
  }
  parts->split = split;
  parts->is_splitting = true;
}

/* One more key, which scatters the rows that have a null in theirs. They match nothing anywhere,
 * and together would make a part that no split could shrink. */
static Vector salt_nulls(Split *split, Arena *arena, const Vector *keys, uint32_t key_count,
                         uint32_t row_count) {
  uint32_t *salts = arena_allocate_zeroed(arena, sizeof(uint32_t) * row_count);
  for (uint32_t key = 0; key < key_count; key++) {
    for (uint32_t i = 0; keys[key].nulls != NULL && i < row_count; i++) {
      salts[i] = vector_is_null(&keys[key], i) ? ++split->latest_salt : salts[i];
    }
  }
  return vector_flat((Type){.kind = TYPE_INT}, salts, NULL);
}

void join_parts_add(JoinParts *parts, JoinSide side, Arena *arena, const Batch *rows, Vector tag) {
  const KeptColumns *kept = parts->sides[side].kept;
  Batch thinned;
  if (parts->sides[side].only_keys_matter) {
    thinned = without_repeated_keys(arena, kept, rows);
    rows = &thinned;
  }
  Vector *columns = ARENA_NEW(arena, Vector, rows->column_count + 1);
  for (uint32_t i = 0; i < rows->column_count; i++) {
    columns[i] = batch_column(arena, rows, i);
  }
  columns[rows->column_count] = tag;
  Vector *keys = ARENA_NEW(arena, Vector, kept->key_count + 1);
  kept_columns_keys(kept, columns, keys);
  keys[kept->key_count] = salt_nulls(parts->split, arena, keys, kept->key_count, rows->row_count);
  Batch tagged = {columns, parts->sides[side].schema.count, rows->row_count, NULL};
  spill_partitions_add(parts->split->sides[side], &tagged, keys, kept->key_count + 1);
  parts->split->build_rows += side == JOIN_BUILD_SIDE ? rows->row_count : 0;
}

void join_parts_flush(JoinParts *parts, JoinSide side) {
  spill_partitions_flush(parts->split->sides[side]);
}

static void drop_split(JoinParts *parts) {
  Split *split = parts->split;
  parts->split = split->parent;
  for (uint32_t side = 0; side < JOIN_SIDES; side++) {
    spill_partitions_free(split->sides[side]);
  }
  context_free(parts->owner->context, split);
}

bool join_parts_next(JoinParts *parts) {
  if (parts->is_splitting) {
    join_parts_flush(parts, JOIN_PROBE_SIDE);
    parts->is_splitting = false;
  }
  while (parts->split != NULL && parts->split->next_part == SPILL_PARTITIONS) {
    drop_split(parts);
  }
  Split *split = parts->split;
  if (split == NULL) {
    join_parts_release(parts);
    return false;
  }
  for (JoinSide side = 0; side < JOIN_SIDES; side++) {
    parts->sides[side].run = &split->sides[side]->runs[split->next_part];
    join_parts_rewind(parts, side);
  }
  split->next_part++;
  return true;
}

/* A part that has kept nearly all the rows of its split is made of one key, or has no keys. */
bool join_parts_is_worth_splitting(const JoinParts *parts) {
  const SpillRun *run = parts->sides[JOIN_BUILD_SIDE].run;
  uint64_t small_rows = (uint64_t)parts->owner->execution->batch_rows * SMALL_BATCHES;
  return run->row_count * 8 <= parts->split->build_rows * 7 &&
         (run->flat_bytes > SMALL_BYTES || run->row_count > small_rows);
}

bool join_parts_read(JoinParts *parts, JoinSide side, Batch *rows) {
  PartSide *part = &parts->sides[side];
  if (!spill_reader_next(&part->reader, rows)) {
    return false;
  }
  rows->column_count = part->kept->schema.count;
  part->rows_left -= rows->row_count;
  return true;
}

void join_parts_rewind(JoinParts *parts, JoinSide side) {
  PartSide *part = &parts->sides[side];
  spill_reader_release(&part->reader);
  part->reader = spill_reader_start(part->run);
  part->rows_left = part->run->row_count;
}

void join_parts_release(JoinParts *parts) {
  while (parts->split != NULL) {
    drop_split(parts);
  }
  for (uint32_t side = 0; side < JOIN_SIDES; side++) {
    spill_reader_release(&parts->sides[side].reader);
  }
}
