/* The best rows of each key, in a table that only gains rows.
 *
 * A group has an entry for each sort key, whose value is the rows that tie on it, as they came. Its
 * list is kept in order, and its note counts the rows. Like Flink's, it may hold some past the last
 * rank. */
#include "stream/row_order.h"

typedef struct {
  StreamOperator base;
  const Serac__StreamTopN *message;
  RowOrder order;
  Buffer sort_key;
} TopN;

static const uint8_t *row_end_of(BinaryRow row) {
  return row.data + row.size;
}

static uint32_t count_rows(const StateEntry *entry) {
  uint32_t count = 0;
  for (const uint8_t *next = entry->value; next < entry->value + entry->value_size; count++) {
    next = row_end_of(row_at(next));
  }
  return count;
}

static int compare_to(const TopN *self, BinaryRow row, const StateEntry *entry) {
  return row_order_compare(&self->order, row, row_at(entry->value));
}

/* Moves an entry back past those that it precedes. */
static void settle(const TopN *self, StateEntry *entry) {
  StateEntry *previous = entry->previous;
  while (previous != NULL && compare_to(self, row_at(entry->value), previous) < 0) {
    previous = previous->previous;
  }
  state_move_after(entry, previous);
}

static bool restore_group(TopN *self, StateGroup *group) {
  if (!state_load_all(&self->base.state, group, 0)) {
    return false;
  }
  for (StateEntry *entry = group->lists[0].first, *next; entry != NULL; entry = next) {
    next = entry->next;
    group->note += count_rows(entry);
    settle(self, entry);
  }
  return true;
}

static StateEntry *insert(TopN *self, StateGroup *group, BinaryRow row) {
  StateCache *cache = &self->base.state;
  self->sort_key.size = 0;
  BinaryRow key = row_write_key(&self->sort_key, &self->order.fields, &self->order.shape, row);
  StateEntry *entry = state_obtain(cache, group, 0, key);
  size_t size = entry->value_size;
  memcpy(state_resize(cache, entry, size + SIZE_BYTES + row.size) + size, row.data - SIZE_BYTES,
         SIZE_BYTES + row.size);
  state_touch(cache, entry);
  if (size == 0) {
    settle(self, entry);
  }
  group->note++;
  return entry;
}

static void add_ranked(TopN *self, BinaryRow row, Change change, int64_t rank) {
  if (rank >= self->message->first_rank && rank <= self->message->last_rank &&
      (change != CHANGE_BEFORE || self->base.message->sends_before)) {
    stream_add_copy(&self->base, row, change, self->message->adds_rank ? rank : 0);
  }
}

/* Each later row moves down by one. */
static void shift_ranks(TopN *self, StateGroup *group, StateEntry *entry, BinaryRow row) {
  int64_t last_rank = self->message->last_rank;
  int64_t rank = 0;
  StateEntry *next = group->lists[0].first;
  for (; next != entry->next && rank <= last_rank; next = next->next) {
    rank += count_rows(next);
  }
  for (; next != NULL && rank <= last_rank; next = next->next) {
    const uint8_t *end = next->value + next->value_size;
    for (const uint8_t *place = next->value; place < end && rank <= last_rank; rank++) {
      BinaryRow displaced = row_at(place);
      add_ranked(self, displaced, CHANGE_BEFORE, rank);
      add_ranked(self, row, CHANGE_AFTER, rank);
      row = displaced;
      place = row_end_of(displaced);
    }
  }
  add_ranked(self, row, CHANGE_INSERT, rank);
  while (next != NULL) {
    StateEntry *unranked = next;
    next = next->next;
    group->note -= count_rows(unranked);
    state_remove(&self->base.state, unranked);
  }
}

static void drop_last(TopN *self, StateGroup *group) {
  StateEntry *entry = group->lists[0].last;
  BinaryRow last = row_at(entry->value);
  while (row_end_of(last) < entry->value + entry->value_size) {
    last = row_at(row_end_of(last));
  }
  stream_add_copy(&self->base, last, CHANGE_DELETE, 0);
  group->note--;
  size_t rest = entry->value_size - SIZE_BYTES - last.size;
  if (rest == 0) {
    state_remove(&self->base.state, entry);
  } else {
    state_resize(&self->base.state, entry, rest);
    state_touch(&self->base.state, entry);
  }
}

static bool top_n_step(StreamOperator *base, StateGroup *group, BinaryRow row) {
  TopN *self = (TopN *)base;
  const Serac__StreamTopN *message = self->message;
  if (!row_order_is_certain(&self->order, row) ||
      (group->note == 0 && !restore_group(self, group))) {
    return false;
  }
  if (group->note >= message->last_rank && compare_to(self, row, group->lists[0].last) >= 0) {
    return true;
  }
  StateEntry *entry = insert(self, group, row);
  if (message->adds_rank || message->first_rank > 1) {
    shift_ranks(self, group, entry, row);
    return true;
  }
  if (group->note > message->last_rank) {
    drop_last(self, group);
  }
  stream_add_copy(base, row, CHANGE_INSERT, 0);
  return true;
}

static void adopt(void *owner, StateEntry *entry) {
  const StreamOperator *base = owner;
  SeracBytes rows = entry_value(entry);
  do {
    row_check(base->context, &base->inputs[0], bytes_take_run(base->context, &rows));
  } while (rows.size > 0);
}

StreamOperator *stream_top_n_create(const StreamPlan *plan) {
  const Serac__StreamTopN *message = plan->message->top_n;
  TopN *self = stream_operator_create(plan, sizeof *self, 1, 1);
  StreamOperator *base = &self->base;
  builder_require(plan->builder, message->last_rank >= 1, "at least one rank");
  base->step = top_n_step;
  base->state.codec.adopt = adopt;
  self->message = message;
  self->order = row_order_build(plan->builder, &base->inputs[0], message->order, message->n_order);
  self->sort_key.context = base->context;
  uint32_t field = 0;
  stream_require_output(base, &field, &base->inputs[0]);
  stream_require_last_longs(base, field, message->adds_rank != 0);
  return base;
}
