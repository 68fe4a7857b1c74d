#include "stream/window_rows.h"

enum {
  TIMER_STATE = 1
};

void windowed_build(Windowed *self, const StreamPlan *plan, bool reads_rows) {
  const Builder *builder = plan->builder;
  const Shape *input = &self->base.inputs[0];
  self->accumulators = accumulators_build(plan, &self->base, self->aggregates, reads_rows);
  builder_require(builder,
                  self->time_field < input->count &&
                      (input->slots[self->time_field] == SLOT_MILLIS ||
                       input->slots[self->time_field] == SLOT_LONG),
                  "a time in milliseconds");
  builder_require(builder, self->aggregates->n_distincts == 0, "no distinct aggregates");
  for (uint32_t i = 0; i < self->accumulators.count; i++) {
    const StreamCall *call = self->accumulators.calls[i];
    builder_require(builder, !call_is_extreme(call) || !call->retracts, "no retracting extremes");
  }
}

static void adopt(void *owner, StateEntry *entry) {
  accumulators_adopt(&((Windowed *)owner)->accumulators, entry);
}

static void encode(void *owner, const StateEntry *entry, Buffer *out) {
  accumulators_encode(&((Windowed *)owner)->accumulators, entry, out);
}

void windowed_keep_state(Windowed *self) {
  StreamOperator *base = &self->base;
  base->state.limit_bytes /= 2;
  base->state.codec.adopt = adopt;
  base->state.codec.encode = encode;
  timers_start(&self->timers, &base->state, TIMER_STATE);
  self->watermark = INT64_MIN;
  self->due_key.context = base->context;
  uint32_t field = 0;
  stream_require_output(base, &field, &base->keys[0].shape);
  accumulators_require_results(&self->accumulators, base, &field);
  stream_require_last_longs(base, field, self->property_count);
}

bool windowed_time(const Windowed *self, BinaryRow row, int64_t *time) {
  *time = (int64_t)load64(field_slot(&self->base.inputs[0], row, self->time_field));
  return !field_is_null(row, self->time_field) && *time <= FARTHEST_TIME && *time >= -FARTHEST_TIME;
}

void windowed_add_row(const Windowed *self, Cell *cells, BinaryRow row) {
  const Accumulators *accumulators = &self->accumulators;
  for (uint32_t i = 0; i < accumulators->count; i++) {
    if (call_takes(accumulators, accumulators->calls[i], row)) {
      cell_apply(accumulators, accumulators->calls[i], &cells[i], row);
    }
  }
}

bool windowed_add_result(Windowed *self, BinaryRow key, const Cell *cells, int64_t start,
                         int64_t end) {
  if (self->aggregates->has_row_counter && cells[self->aggregates->row_counter].count == 0) {
    return false;
  }
  StreamOperator *base = &self->base;
  RowWriter writer = row_begin(&base->results, &base->output, CHANGE_INSERT);
  row_put_fields(&writer, &base->keys[0].shape, key);
  accumulators_put_results(&self->accumulators, cells, &writer);
  for (size_t i = 0; i < self->property_count; i++) {
    bool is_start = self->properties[i] == SERAC__STREAM_WINDOW__PROPERTY__START;
    bool is_end = self->properties[i] == SERAC__STREAM_WINDOW__PROPERTY__END;
    row_put_slot(&writer, (uint64_t)(is_start ? start : end - !is_end));
  }
  row_end(&writer);
  stream_add_result(base);
  return true;
}

/* The timers stay even if the state goes: the host would not hand back those that are due now. */
static void close_one(Windowed *self, BinaryRow key, int64_t end, WindowCloser *close) {
  StateCache *cache = &self->base.state;
  StateGroup *group = state_group(cache, key, state_hash(key));
  close(self, group, end);
  state_leave(cache, group);
  if (state_is_full(cache)) {
    state_save(cache);
    state_forget(cache);
  }
}

static void close_until(Windowed *self, int64_t latest_end, WindowCloser *close) {
  int64_t end = 0;
  while (timers_take(&self->timers, latest_end, &end, &self->due_key)) {
    close_one(self, (BinaryRow){self->due_key.data, self->due_key.size}, end, close);
  }
}

void windowed_advance(Windowed *self, int64_t watermark, WindowCloser *close) {
  self->watermark = MAX(self->watermark, watermark);
  close_until(self, MIN(self->watermark, INT64_MAX - 1) + 1, close);
}

void windowed_fire(Windowed *self, int64_t end, const BinaryRow *keys, uint32_t count,
                   WindowCloser *close) {
  if (end > 2 * FARTHEST_TIME || end < -2 * FARTHEST_TIME) {
    context_raise(self->base.context, SERAC_ERROR_BLOCK, "a saved window ends outside all time");
  }
  close_until(self, end - 1, close);
  for (uint32_t i = 0; i < count; i++) {
    timers_remove(&self->timers, end, keys[i]);
    close_one(self, keys[i], end, close);
  }
}
