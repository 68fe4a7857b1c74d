#include "exec/aggregate/spilled_groups.h"

#include "exec/aggregate/saved_states.h"
#include "exec/spill/spill_partitions.h"
#include "vector/batch_bytes.h"

enum {
  STEP_ROWS = 4096,
  STEP_BYTES = 1 << 20,
  LEAST_PARTED_BYTES = 64 << 10,
  /* Keys that are still together after this many partings have one hash. */
  MOST_LEVELS = 8
};

/* What a part has, in the order of loading. */
typedef enum {
  STATES, /* the keys, then a saved state */
  ROWS,
  CONTENTS
} Content;

/* One parting, of all groups or of one part of the parting before. */
typedef struct {
  SpillPartitions *contents[CONTENTS];
  uint32_t next_part;
} Level;

/* The part that is being loaded. */
typedef struct {
  const SpillRun *runs[CONTENTS];
  SpillReader reader;
  Content content; /* of the reader and the block; CONTENTS at the end */
  Batch block;
  uint32_t loaded_rows; /* of the block */
} Part;

struct SpilledGroups {
  const Operator *owner;
  Schema schemas[CONTENTS];
  uint32_t key_count;
  size_t row_bytes; /* as in a GroupTable */
  SavedStates saved;
  Level levels[MOST_LEVELS];
  uint32_t level_count;
  bool is_adding; /* to the last level */
  Part part;
};

SpilledGroups *spilled_groups_create(const Operator *owner, const GroupTable *table, Schema rows) {
  uint32_t key_count = table->spec->keys.count;
  Type *state_types = CONTEXT_NEW(owner->context, Type, key_count + 1);
  memcpy(state_types, rows.types, sizeof(Type) * key_count);
  state_types[key_count].kind = TYPE_BINARY;
  SpilledGroups *self = CONTEXT_NEW(owner->context, SpilledGroups, 1);
  *self = (SpilledGroups){.owner = owner,
                          .schemas = {{state_types, key_count + 1}, rows},
                          .key_count = key_count,
                          .row_bytes = table->row_bytes};
  saved_states_init(&self->saved, owner, table->spec->aggregate_count);
  return self;
}

static void destroy(SpilledGroups *self) {
  saved_states_destroy(&self->saved);
  context_free(self->owner->context, (void *)self->schemas[STATES].types);
  context_free(self->owner->context, self);
}

static Level *last_level(SpilledGroups *self) {
  return &self->levels[self->level_count - 1];
}

static void begin_level(SpilledGroups *self) {
  if (self->level_count == MOST_LEVELS) {
    context_raise(self->owner->context, SERAC_ERROR_MEMORY,
                  "the groups whose keys have one hash do not fit in memory");
  }
  Level level = {0};
  for (Content content = STATES; content < CONTENTS; content++) {
    level.contents[content] =
        spill_partitions_create(self->owner, self->schemas[content], self->level_count);
  }
  self->levels[self->level_count++] = level;
  self->is_adding = true;
}

/* Adds a batch's rows from `first` on, in steps, since each step is copied. */
static void add(SpilledGroups *self, Content content, const Batch *rows, uint32_t first) {
  Arena arena = {.context = self->owner->context};
  if (!self->is_adding) {
    begin_level(self);
  }
  while (first < rows->row_count) {
    context_check_cancelled(arena.context);
    arena_reset(&arena);
    Batch step =
        batch_slice(&arena, rows, first, batch_rows_within(rows, first, STEP_ROWS, STEP_BYTES));
    spill_partitions_add(last_level(self)->contents[content], &step, step.columns, self->key_count);
    first += step.row_count;
  }
  arena_release(&arena);
}

void spilled_groups_add_table(SpilledGroups *self, GroupTable *table) {
  Arena arena = {.context = self->owner->context};
  Batch keys = row_store_batch(&table->grouper.index.keys);
  for (GroupRange groups = {.arena = &arena}; groups.first < keys.row_count;
       groups.first += groups.count) {
    arena_reset(&arena);
    groups.count = group_table_rows_within(table, groups.first, STEP_ROWS, STEP_BYTES);
    Vector *columns = ARENA_NEW(&arena, Vector, self->key_count + 1);
    for (uint32_t i = 0; i < self->key_count; i++) {
      columns[i] = vector_slice(&keys.columns[i], groups.first);
    }
    columns[self->key_count] = saved_states_save(&self->saved, table, groups);
    add(self, STATES, &(Batch){columns, self->key_count + 1, groups.count, NULL}, 0);
  }
  arena_release(&arena);
}

void spilled_groups_add_rows(SpilledGroups *self, Batch rows) {
  add(self, ROWS, &rows, 0);
}

void spilled_groups_flush(SpilledGroups *self) {
  for (Content content = STATES; self->is_adding && content < CONTENTS; content++) {
    spill_partitions_flush(last_level(self)->contents[content]);
  }
}

/* Returns false at the part's end. */
static bool read_block(Part *part) {
  part->loaded_rows = 0;
  while (!spill_reader_next(&part->reader, &part->block)) {
    if (++part->content == CONTENTS) {
      return false;
    }
    part->reader = spill_reader_start(part->runs[part->content]);
  }
  return true;
}

void spilled_groups_add_rest_of_part(SpilledGroups *self) {
  Part *part = &self->part;
  do {
    add(self, part->content, &part->block, part->loaded_rows);
  } while (read_block(part));
}

bool spilled_groups_next_part(SpilledGroups *self) {
  spilled_groups_flush(self);
  self->is_adding = false;
  while (self->level_count > 0) {
    Level *level = last_level(self);
    if (level->next_part == SPILL_PARTITIONS) {
      spill_partitions_free(level->contents[STATES]);
      spill_partitions_free(level->contents[ROWS]);
      self->level_count--;
      continue;
    }
    const SpillRun *states = &level->contents[STATES]->runs[level->next_part];
    const SpillRun *rows = &level->contents[ROWS]->runs[level->next_part++];
    self->part = (Part){.runs = {states, rows}, .reader = spill_reader_start(states)};
    if (read_block(&self->part)) {
      return true;
    }
  }
  destroy(self);
  return false;
}

bool spilled_groups_can_part(const SpilledGroups *self) {
  const SpillRun *const *runs = self->part.runs;
  uint64_t bytes = runs[STATES]->flat_bytes + runs[ROWS]->flat_bytes +
                   (runs[STATES]->row_count + runs[ROWS]->row_count) * self->row_bytes;
  return self->level_count < MOST_LEVELS && bytes >= LEAST_PARTED_BYTES;
}

/* Returns false if the table has no room. */
static bool restore(SpilledGroups *self, GroupTable *table, Arena *arena, const Batch *states) {
  const uint32_t *ids = grouper_assign(&table->grouper, arena, states->columns, states->row_count);
  if (ids != NULL) {
    saved_states_restore(&self->saved, table, ids, &states->columns[self->key_count],
                         states->row_count);
  }
  return ids != NULL;
}

LoadOutcome spilled_groups_load(SpilledGroups *self, GroupTable *table, Arena *arena,
                                uint32_t most_rows) {
  Part *part = &self->part;
  Batch rows = batch_slice(arena, &part->block, part->loaded_rows,
                           MIN(part->block.row_count - part->loaded_rows, most_rows));
  if (part->content == STATES ? !restore(self, table, arena, &rows)
                              : !group_table_add(table, arena, rows.columns, rows.row_count)) {
    return LOAD_HAS_NO_ROOM;
  }
  part->loaded_rows += rows.row_count;
  return part->loaded_rows < part->block.row_count || read_block(part) ? LOAD_GOES_ON
                                                                       : LOAD_FINISHED;
}
