/* Keeps one row for each key: deduplication, the top one, and making a changelog of upserts. */
#include "stream/row_order.h"

#define RULE(name) SERAC__STREAM_KEEP_ROW__RULE__##name

typedef struct {
  StreamOperator base;
  const Serac__StreamKeepRow *message;
  RowOrder order;
} KeepRow;

static bool replaces(const KeepRow *self, BinaryRow row, BinaryRow kept) {
  switch (self->message->rule) {
  case RULE(FIRST):
    return false;
  case RULE(LEAST):
    return row_order_compare(&self->order, row, kept) < 0;
  case RULE(GREATEST):
    return row_order_compare(&self->order, row, kept) >= 0;
  default:
    return self->base.message->has_ttl || !rows_have_same_fields(row, kept) ||
           (row_change(row) != CHANGE_INSERT && !self->message->skips_same_updates);
  }
}

static void keep(KeepRow *self, StateEntry *entry, BinaryRow row, Change change) {
  stream_add_copy(&self->base, row, change, self->message->adds_rank);
  if (self->message->rule != RULE(FIRST)) {
    state_set(&self->base.state, entry, row);
    entry->value[0] = CHANGE_INSERT;
  }
}

static bool keep_row_step(StreamOperator *base, StateGroup *group, BinaryRow row) {
  KeepRow *self = (KeepRow *)base;
  const Serac__StreamKeepRow *message = self->message;
  bool takes_changes = message->rule == RULE(CHANGELOG) || message->rule == RULE(LEAST);
  if ((row_change(row) != CHANGE_INSERT && !takes_changes) ||
      !row_order_is_certain(&self->order, row)) {
    return false;
  }
  StateEntry *entry = state_find(&base->state, group, 0, NO_SUBKEY);
  if (message->rule == RULE(CHANGELOG) && row_retracts(row)) {
    if (entry != NULL) {
      stream_add_copy(base, entry_value(entry), CHANGE_DELETE, 0);
      state_remove(&base->state, entry);
    }
  } else if (entry == NULL) {
    keep(self, state_obtain(&base->state, group, 0, NO_SUBKEY), row,
         message->hides_inserts ? CHANGE_AFTER : CHANGE_INSERT);
  } else if (replaces(self, row, entry_value(entry))) {
    if (base->message->sends_before) {
      stream_add_copy(base, entry_value(entry), CHANGE_BEFORE, message->adds_rank);
    }
    keep(self, entry, row, CHANGE_AFTER);
  }
  return true;
}

static void adopt(void *owner, StateEntry *entry) {
  const KeepRow *self = owner;
  if (self->message->rule != RULE(FIRST)) {
    row_check(self->base.context, &self->base.inputs[0], entry_value(entry));
  }
}

StreamOperator *stream_keep_row_create(const StreamPlan *plan) {
  const Serac__StreamKeepRow *message = plan->message->keep_row;
  KeepRow *self = stream_operator_create(plan, sizeof *self, 1, 1);
  StreamOperator *base = &self->base;
  base->step = keep_row_step;
  base->state.codec.adopt = adopt;
  self->message = message;
  self->order = row_order_build(plan->builder, &base->inputs[0], message->order, message->n_order);
  uint32_t field = 0;
  stream_require_output(base, &field, &base->inputs[0]);
  stream_require_last_longs(base, field, message->adds_rank != 0);
  return base;
}
