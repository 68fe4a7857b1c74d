/* An inner or outer join of two changelogs, which keeps both sides.
 *
 * A batch comes from one side, so the rows of the other stay as they are meanwhile. That lets some
 * rows at a time be paired with all that share their keys, and the condition be tested on those
 * pairs as vectors. Only then are the rows applied, in order. */
#include "stream/row_columns.h"

#define IDENTITY(name) SERAC__STREAM_JOIN__SIDE__IDENTITY__##name

enum {
  MOST_PAIRED_ROWS = 256
};

/* How each value starts. */
typedef struct {
  int32_t copies;
  int32_t matches; /* on an outer side */
} Tally;

typedef struct {
  StreamOperator base;
  const Serac__StreamJoin *message;
  Fields identities[2];
  RowColumns columns;
  ExprList condition; /* one expression or none */
  const bool *condition_columns;
  Arena evaluation;
  Buffer subkey;
  Buffer partners; /* of pointers to entries; NULL for one that the condition rejects */
  uint32_t input;  /* of the batch at hand */
} Join;

/* A row with its part of the partners. */
typedef struct {
  BinaryRow row;
  StateGroup *group;
  size_t first;
  size_t end;
} Paired;

static const BinaryRow NO_ROW = {0};

static Tally *tally_of(const StateEntry *entry) {
  return (Tally *)entry->value;
}

static BinaryRow row_of(const Join *self, const StateEntry *entry) {
  return self->message->sides[entry->state]->identity == IDENTITY(ROW)
             ? entry_subkey(entry)
             : (BinaryRow){entry->value + sizeof(Tally), entry->value_size - sizeof(Tally)};
}

static StateEntry **partners_of(const Join *self) {
  return (StateEntry **)self->partners.data;
}

static size_t partner_count(const Join *self) {
  return self->partners.size / sizeof(StateEntry *);
}

static bool key_can_match(const Join *self, BinaryRow key) {
  for (size_t i = 0; i < self->message->n_strict_keys; i++) {
    if (field_is_null(key, self->message->strict_keys[i])) {
      return false;
    }
  }
  return true;
}

/* The group is pinned by a count, since an earlier row of the same key may leave it empty. */
static bool pair(Join *self, Paired *paired) {
  uint32_t other = 1 - self->input;
  StateGroup *group = paired->group;
  paired->first = partner_count(self);
  if (key_can_match(self, group->key)) {
    if (!state_load_all(&self->base.state, group, other)) {
      return false;
    }
    for (StateEntry *entry = group->lists[other].first; entry != NULL; entry = entry->next) {
      *(StateEntry **)buffer_extend(&self->partners, sizeof(StateEntry *)) = entry;
    }
  }
  paired->end = partner_count(self);
  group->entry_count++;
  return true;
}

/* Tests the pairs from `first` on, the first of which is `owner`'s. Returns the first on which the
 * condition fails, or the end. */
static size_t test_some(Join *self, const Paired *owner, size_t first, uint32_t count) {
  Arena *arena = &self->evaluation;
  arena_reset(arena);
  StateEntry **partners = partners_of(self) + first;
  BinaryRow *own = ARENA_NEW(arena, BinaryRow, count);
  BinaryRow *others = ARENA_NEW(arena, BinaryRow, count);
  for (uint32_t i = 0; i < count; i++) {
    while (owner->end <= first + i) {
      owner++;
    }
    own[i] = owner->row;
    others[i] = row_of(self, partners[i]);
  }
  const BinaryRow *inputs[] = {self->input == 0 ? own : others, self->input == 0 ? others : own};
  uint8_t *failed = arena_allocate_zeroed(arena, count);
  const Vector *met = row_columns_evaluate(arena, &self->columns, self->condition_columns,
                                           self->condition, inputs, count, failed);
  for (uint32_t i = 0; i < count; i++) {
    if (failed[i]) {
      return first + i;
    }
    if (vector_is_null(met, i) || !*(const uint8_t *)vector_value(met, i)) {
      partners[i] = NULL;
    }
  }
  return first + count;
}

/* Returns how many pairs come before the first on which the condition fails. */
static size_t test_pairs(Join *self, const Paired *paired) {
  size_t total = partner_count(self);
  for (size_t first = 0; self->condition.count > 0 && first < total; first += STREAM_BATCH_ROWS) {
    uint32_t count = (uint32_t)MIN(total - first, STREAM_BATCH_ROWS);
    size_t end = test_some(self, paired, first, count);
    if (end < first + count) {
      return end;
    }
  }
  return total;
}

static void add_joined(Join *self, BinaryRow own, BinaryRow other, Change change) {
  StreamOperator *base = &self->base;
  RowWriter writer = row_begin(&base->results, &base->output, change);
  row_put_fields(&writer, &base->inputs[0], self->input == 0 ? own : other);
  row_put_fields(&writer, &base->inputs[1], self->input == 0 ? other : own);
  row_end(&writer);
  stream_add_result(base);
}

/* Returns how many rows it was joined to. */
static int32_t add_matches(Join *self, const Paired *paired, Change change) {
  int32_t matches = 0;
  for (size_t i = paired->first; i < paired->end; i++) {
    const StateEntry *partner = partners_of(self)[i];
    for (int32_t j = 0; partner != NULL && j < tally_of(partner)->copies; j++, matches++) {
      add_joined(self, paired->row, row_of(self, partner), change);
    }
  }
  return matches;
}

/* An outer row stands alone while it has no match. */
static void recount_partners(Join *self, const Paired *paired, int32_t change) {
  for (size_t i = paired->first; i < paired->end; i++) {
    StateEntry *partner = partners_of(self)[i];
    if (partner == NULL) {
      continue;
    }
    Tally *tally = tally_of(partner);
    for (int32_t j = 0; tally->matches == (change < 0) && j < tally->copies; j++) {
      add_joined(self, NO_ROW, row_of(self, partner), change < 0 ? CHANGE_INSERT : CHANGE_DELETE);
    }
    tally->matches += change;
    state_touch(&self->base.state, partner);
  }
}

static SeracBytes subkey_of(Join *self, BinaryRow row) {
  self->subkey.size = 0;
  switch (self->message->sides[self->input]->identity) {
  case IDENTITY(KEY):
    return NO_SUBKEY;
  case IDENTITY(FIELDS):
    return row_write_key(&self->subkey, &self->identities[self->input],
                         &self->base.inputs[self->input], row);
  default:
    return row_change(row) == CHANGE_INSERT ? row
                                            : row_write_copy(&self->subkey, row, CHANGE_INSERT);
  }
}

static void remember(Join *self, StateGroup *group, BinaryRow row, int32_t matches) {
  StateCache *cache = &self->base.state;
  StateEntry *entry = state_obtain(cache, group, self->input, subkey_of(self, row));
  if (self->message->sides[self->input]->identity == IDENTITY(ROW)) {
    state_resize(cache, entry, sizeof(Tally));
    tally_of(entry)->copies++;
  } else {
    uint8_t *copy = state_resize(cache, entry, sizeof(Tally) + row.size) + sizeof(Tally);
    memcpy(copy, row.data, row.size);
    copy[0] = CHANGE_INSERT;
    tally_of(entry)->copies = 1;
  }
  tally_of(entry)->matches = matches;
  state_touch(cache, entry);
}

static void retract(Join *self, StateGroup *group, BinaryRow row) {
  StateCache *cache = &self->base.state;
  StateEntry *entry = state_find(cache, group, self->input, subkey_of(self, row));
  if (entry != NULL && --tally_of(entry)->copies > 0) {
    state_touch(cache, entry);
  } else if (entry != NULL) {
    state_remove(cache, entry);
  }
}

static void apply(Join *self, const Paired *paired) {
  bool is_outer = self->message->sides[self->input]->is_outer;
  bool other_is_outer = self->message->sides[1 - self->input]->is_outer;
  BinaryRow row = paired->row;
  bool retracts = row_retracts(row);
  Change plain = retracts ? CHANGE_DELETE : CHANGE_INSERT;
  if (other_is_outer && !retracts) {
    recount_partners(self, paired, 1);
  }
  bool keeps_change = !is_outer && (retracts || !other_is_outer);
  int32_t matches = add_matches(self, paired, keeps_change ? row_change(row) : plain);
  if (is_outer && matches == 0) {
    add_joined(self, row, NO_ROW, plain);
  }
  if (other_is_outer && retracts) {
    recount_partners(self, paired, -1);
  }
  if (retracts) {
    retract(self, paired->group, row);
  } else {
    remember(self, paired->group, row, matches);
  }
}

/* Processes some rows from `first` on, and returns where it stopped. That is `first` itself only
 * for a row that it cannot process. */
static uint32_t process_some(Join *self, const BinaryRow *rows, const HashedKey *keys,
                             uint32_t first, uint32_t count) {
  StateCache *cache = &self->base.state;
  Paired paired[MOST_PAIRED_ROWS];
  uint32_t paired_count = 0;
  self->partners.size = 0;
  do {
    uint32_t i = first + paired_count;
    paired[paired_count] = (Paired){rows[i], stream_group(&self->base, keys, i, count)};
    if (!pair(self, &paired[paired_count])) {
      state_leave(cache, paired[paired_count].group);
      break;
    }
  } while (++paired_count < MIN(count - first, MOST_PAIRED_ROWS) &&
           partner_count(self) < STREAM_BATCH_ROWS && !state_is_full(cache));
  size_t tested = paired_count == 0 ? 0 : test_pairs(self, paired);
  uint32_t done = 0;
  for (; done < paired_count && paired[done].end <= tested; done++) {
    apply(self, &paired[done]);
  }
  for (uint32_t i = 0; i < paired_count; i++) {
    paired[i].group->entry_count--;
    state_leave(cache, paired[i].group);
  }
  return first + done;
}

static uint32_t join_process(StreamOperator *base, uint32_t input, const BinaryRow *rows,
                             uint32_t count) {
  Join *self = (Join *)base;
  self->input = input;
  const HashedKey *keys = stream_keys(base, input, rows, count);
  for (uint32_t first = 0; first < count;) {
    uint32_t next = process_some(self, rows, keys, first, count);
    if (next == first) {
      return first;
    }
    first = next;
    stream_make_room(base);
  }
  return count;
}

static void adopt(void *owner, StateEntry *entry) {
  const Join *self = owner;
  if (entry->value_size < sizeof(Tally)) {
    context_raise(self->base.context, SERAC_ERROR_BLOCK, "the state of a join lacks its counts");
  }
  row_check(self->base.context, &self->base.inputs[entry->state], row_of(self, entry));
}

StreamOperator *stream_join_create(const StreamPlan *plan) {
  const Builder *builder = plan->builder;
  const Serac__StreamJoin *message = plan->message->join;
  Join *self = stream_operator_create(plan, sizeof *self, 2, 2);
  StreamOperator *base = &self->base;
  builder_require(builder, message->n_sides == 2, "two sides");
  base->process = join_process;
  base->state.codec.adopt = adopt;
  self->message = message;
  self->evaluation.context = base->context;
  self->subkey.context = base->context;
  self->partners.context = base->context;
  uint32_t field = 0;
  for (uint32_t i = 0; i < 2; i++) {
    const Serac__StreamJoin__Side *side = message->sides[i];
    builder_require(builder, side->identity <= IDENTITY(ROW), "a known identity of rows");
    self->identities[i] = fields_of(base->context, &base->inputs[i], side->fields, side->n_fields);
    fields_of(base->context, &base->keys[i].shape, message->strict_keys, message->n_strict_keys);
    stream_require_output(base, &field, &base->inputs[i]);
  }
  stream_require_last_longs(base, field, 0);
  self->columns = row_columns_build(plan, base, message->columns, message->n_columns);
  self->condition = build_expressions(builder, &message->condition, message->condition != NULL,
                                      self->columns.schema);
  builder_require(builder,
                  self->condition.count == 0 || self->condition.items[0]->type.kind == TYPE_BOOLEAN,
                  "a boolean condition");
  self->condition_columns = row_columns_named(base->context, &self->columns, self->condition);
  return base;
}
