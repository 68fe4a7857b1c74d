/* Makes upserts for a sink whose key is not its input's, so that a key's changes may come out of
 * order. A key's value is its live rows, of which the sink has the last. */
#include "stream/operator.h"

typedef struct {
  StreamOperator base;
  Fields identity;
  Buffer rows; /* the next value */
} Materialize;

static bool fields_match(const Shape *shape, BinaryRow left, BinaryRow right, uint32_t field) {
  if (field_is_null(left, field) || field_is_null(right, field)) {
    return field_is_null(left, field) == field_is_null(right, field);
  }
  return scalar_compare((Slot)shape->slots[field], field_scalar(shape, left, field),
                        field_scalar(shape, right, field)) == 0;
}

static bool rows_match(const Materialize *self, BinaryRow left, BinaryRow right) {
  for (uint32_t i = 0; i < self->identity.shape.count; i++) {
    if (!fields_match(&self->base.inputs[0], left, right, self->identity.fields[i])) {
      return false;
    }
  }
  return self->identity.shape.count > 0 || rows_have_same_fields(left, right);
}

/* Copies the live rows, but replaces or drops the first that matches. Returns whether one did, and
 * sets whether it was the last. */
static bool rewrite(Materialize *self, SeracBytes live, BinaryRow row, bool *was_last) {
  bool searches = row_retracts(row) || self->identity.shape.count > 0;
  bool is_found = false;
  self->rows.size = 0;
  while (live.size > 0) {
    BinaryRow old = bytes_take_run(self->base.context, &live);
    if (!searches || is_found || !rows_match(self, old, row)) {
      buffer_append_run(&self->rows, old);
      continue;
    }
    is_found = true;
    *was_last = live.size == 0;
    if (!row_retracts(row)) {
      buffer_append_run(&self->rows, row);
    }
  }
  return is_found;
}

static BinaryRow last_row(const Buffer *rows) {
  BinaryRow last = row_at(rows->data);
  while (last.data + last.size < rows->data + rows->size) {
    last = row_at(last.data + last.size);
  }
  return last;
}

static bool materialize_step(StreamOperator *base, StateGroup *group, BinaryRow row) {
  Materialize *self = (Materialize *)base;
  for (uint32_t i = 0; i < self->identity.shape.count; i++) {
    if (field_is_odd_real(&base->inputs[0], row, self->identity.fields[i])) {
      return false;
    }
  }
  StateEntry *entry = state_find(&base->state, group, 0, NO_SUBKEY);
  bool was_last = false;
  bool is_found =
      rewrite(self, entry == NULL ? (SeracBytes){0} : entry_value(entry), row, &was_last);
  if (!row_retracts(row)) {
    if (!is_found) {
      buffer_append_run(&self->rows, row);
    }
    stream_add_copy(base, row, entry == NULL ? CHANGE_INSERT : CHANGE_AFTER, 0);
  } else if (!is_found) {
    return true;
  } else if (self->rows.size == 0) {
    stream_add_copy(base, row, CHANGE_DELETE, 0);
    state_remove(&base->state, entry);
    return true;
  } else if (was_last) {
    stream_add_copy(base, last_row(&self->rows), CHANGE_AFTER, 0);
  }
  state_set(&base->state, state_obtain(&base->state, group, 0, NO_SUBKEY),
            (SeracBytes){self->rows.data, self->rows.size});
  return true;
}

static void adopt(void *owner, StateEntry *entry) {
  const StreamOperator *base = owner;
  for (SeracBytes rows = entry_value(entry); rows.size > 0;) {
    row_check(base->context, &base->inputs[0], bytes_take_run(base->context, &rows));
  }
}

StreamOperator *stream_materialize_create(const StreamPlan *plan) {
  const Serac__StreamMaterialize *message = plan->message->materialize;
  Materialize *self = stream_operator_create(plan, sizeof *self, 1, 1);
  StreamOperator *base = &self->base;
  base->step = materialize_step;
  base->state.codec.adopt = adopt;
  self->identity =
      fields_of(base->context, &base->inputs[0], message->identity, message->n_identity);
  self->rows.context = base->context;
  uint32_t field = 0;
  stream_require_output(base, &field, &base->inputs[0]);
  stream_require_last_longs(base, field, 0);
  return base;
}
