/* Aggregates over tumbling, hopping and cumulating windows of event time.
 *
 * Time is cut into *slices*, of which windows are made, and each is named by its end. A key has
 * accumulators for each slice. The local phase emits those, just when Flink's does, since that
 * decides which rows are late. The others keep them until their last window has closed. */
#include "stream/accumulators.h"
#include "stream/window_timers.h"

#define WINDOW(part, name) SERAC__STREAM_WINDOW__##part##__##name

enum {
  SLICE_STATE = 0,
  TIMER_STATE = 1
};

/* Times and sizes within this cannot overflow. */
static const int64_t FARTHEST_TIME = INT64_MAX / 8;

typedef struct {
  StreamOperator base;
  const Serac__StreamWindow *message;
  Accumulators accumulators;
  Serac__StreamWindow__Kind sharing; /* of slices; tumbling if rows come with their windows */
  Cell *cells;                       /* scratch */
  int64_t watermark;
  WindowTimers timers;
  Buffer due_key;
  int64_t earliest_slice; /* that the local phase holds */
  int64_t next_flush;     /* the watermark at which it looks again */
} WindowAggregate;

static int64_t floor_to(int64_t time, int64_t unit) {
  int64_t rest = time % unit;
  return time - (rest < 0 ? rest + unit : rest);
}

static int64_t window_start(const WindowAggregate *self, int64_t end) {
  int64_t size = self->message->size;
  return self->message->kind == WINDOW(KIND, CUMULATE) ? floor_to(end - 1, size) : end - size;
}

static int64_t last_window_of(const WindowAggregate *self, int64_t slice) {
  switch (self->sharing) {
  case WINDOW(KIND, HOP):
    return slice - self->message->slice + self->message->size;
  case WINDOW(KIND, CUMULATE):
    return window_start(self, slice) + self->message->size;
  default:
    return slice;
  }
}

static bool is_closed(const WindowAggregate *self, int64_t end) {
  return end - 1 <= self->watermark;
}

static bool find_slice(const WindowAggregate *self, BinaryRow row, int64_t *slice) {
  const Serac__StreamWindow *message = self->message;
  int64_t time = (int64_t)load64(field_slot(&self->base.inputs[0], row, message->time_field));
  if (field_is_null(row, message->time_field) || time > FARTHEST_TIME || time < -FARTHEST_TIME) {
    return false;
  }
  bool is_end = message->time != WINDOW(TIME, OF_ROW);
  *slice = is_end ? time : floor_to(time, message->slice) + message->slice;
  return true;
}

static SeracBytes slice_subkey(const int64_t *slice) {
  return (SeracBytes){(const uint8_t *)slice, sizeof *slice};
}

static StateEntry *find_entry(WindowAggregate *self, StateGroup *group, int64_t slice) {
  return state_find(&self->base.state, group, SLICE_STATE, slice_subkey(&slice));
}

static StateEntry *obtain_entry(WindowAggregate *self, StateGroup *group, int64_t slice) {
  StateEntry *latest = group->lists[SLICE_STATE].last;
  return latest != NULL && (int64_t)load64(latest->subkey) == slice
             ? latest
             : state_obtain(&self->base.state, group, SLICE_STATE, slice_subkey(&slice));
}

static void add_row(WindowAggregate *self, StateEntry *entry, BinaryRow row) {
  const Accumulators *accumulators = &self->accumulators;
  Cell *cells = accumulators_open(accumulators, entry);
  if (self->message->phase == WINDOW(PHASE, GLOBAL)) {
    accumulators_read_saved(accumulators, &self->base.inputs[0], row,
                            self->base.keys[0].shape.count, self->cells);
    accumulators_merge(accumulators, cells, self->cells);
    return;
  }
  for (uint32_t i = 0; i < accumulators->count; i++) {
    if (call_takes(accumulators, accumulators->calls[i], row)) {
      cell_apply(accumulators, accumulators->calls[i], &cells[i], row);
    }
  }
}

static bool local_step(StreamOperator *base, StateGroup *group, BinaryRow row) {
  WindowAggregate *self = (WindowAggregate *)base;
  int64_t slice = 0;
  if (!find_slice(self, row, &slice)) {
    return false;
  }
  self->earliest_slice = MIN(self->earliest_slice, slice);
  add_row(self, obtain_entry(self, group, slice), row);
  return true;
}

static void local_flush(StreamOperator *base, __attribute__((unused)) bool forget) {
  WindowAggregate *self = (WindowAggregate *)base;
  size_t count = 0;
  StateEntry *const *entries = state_dirty(&base->state, &count);
  for (size_t i = 0; i < count; i++) {
    RowWriter writer = row_begin(&base->results, &base->output, CHANGE_INSERT);
    row_put_fields(&writer, &base->keys[0].shape, entries[i]->group->key);
    accumulators_put_saved(&self->accumulators, entry_cells(entries[i]), &writer);
    row_put_slot(&writer, load64(entries[i]->subkey));
    row_end(&writer);
    stream_add_result(base);
  }
  state_forget(&base->state);
  self->earliest_slice = INT64_MAX;
}

static void local_advance(StreamOperator *base, int64_t watermark) {
  WindowAggregate *self = (WindowAggregate *)base;
  if (watermark <= self->watermark) {
    return;
  }
  self->watermark = watermark;
  if (watermark >= self->next_flush) {
    if (is_closed(self, self->earliest_slice)) {
      local_flush(base, true);
    }
    int64_t slice = self->message->slice;
    self->next_flush = floor_to(MIN(watermark, FARTHEST_TIME) + 1, slice) + slice - 1;
  }
}

/* A late row still counts in the windows of its slice that are open. */
static bool keyed_step(StreamOperator *base, StateGroup *group, BinaryRow row) {
  WindowAggregate *self = (WindowAggregate *)base;
  int64_t slice = 0;
  if (!find_slice(self, row, &slice)) {
    return false;
  }
  if (is_closed(self, last_window_of(self, slice))) {
    base->late_rows++;
    return true;
  }
  int64_t step = self->message->slice;
  int64_t window = slice;
  if (is_closed(self, slice)) {
    window += floor_to(self->watermark + 1 - slice, step) + step;
    slice = self->sharing == WINDOW(KIND, CUMULATE) ? window_start(self, slice) + step : slice;
  }
  timers_add(&self->timers, window, group->key);
  add_row(self, obtain_entry(self, group, slice), row);
  if (state_is_full(&self->timers.cache)) {
    timers_save(&self->timers);
  }
  return true;
}

static void merge_slice(WindowAggregate *self, Cell *cells, StateGroup *group, int64_t slice,
                        bool is_last_use) {
  StateEntry *entry = find_entry(self, group, slice);
  if (entry != NULL) {
    accumulators_merge(&self->accumulators, cells, entry_cells(entry));
    if (is_last_use) {
      accumulators_release(&self->accumulators, entry_cells(entry));
      state_remove(&self->base.state, entry);
    }
  }
}

/* A cumulating window's first slice takes in each of the later ones. */
static void gather_window(WindowAggregate *self, StateGroup *group, int64_t end) {
  int64_t step = self->message->slice;
  int64_t first = self->sharing == WINDOW(KIND, TUMBLE) ? end : window_start(self, end) + step;
  if (self->sharing != WINDOW(KIND, CUMULATE)) {
    for (int64_t slice = end; slice >= first; slice -= step) {
      merge_slice(self, self->cells, group, slice, slice == first);
    }
    return;
  }
  Cell *total = accumulators_open(&self->accumulators, obtain_entry(self, group, first));
  if (end != first) {
    merge_slice(self, total, group, end, true);
  }
  merge_slice(self, self->cells, group, first, end == last_window_of(self, end));
}

static void write_window(WindowAggregate *self, BinaryRow key, int64_t end) {
  StreamOperator *base = &self->base;
  RowWriter writer = row_begin(&base->results, &base->output, CHANGE_INSERT);
  row_put_fields(&writer, &base->keys[0].shape, key);
  accumulators_put_results(&self->accumulators, self->cells, &writer);
  for (size_t i = 0; i < self->message->n_properties; i++) {
    Serac__StreamWindow__Property property = self->message->properties[i];
    int64_t time = property == WINDOW(PROPERTY, START) ? window_start(self, end)
                                                       : end - (property != WINDOW(PROPERTY, END));
    row_put_slot(&writer, (uint64_t)time);
  }
  row_end(&writer);
  stream_add_result(base);
}

static void close_window(WindowAggregate *self, BinaryRow key, int64_t end) {
  const Serac__StreamAggregates *aggregates = self->message->aggregates;
  StateGroup *group = state_group(&self->base.state, key, state_hash(key));
  accumulators_start(&self->accumulators, self->cells);
  gather_window(self, group, end);
  bool is_empty = aggregates->has_row_counter && self->cells[aggregates->row_counter].count == 0;
  if (!is_empty) {
    write_window(self, key, end);
  }
  if (self->sharing == WINDOW(KIND, HOP) ? !is_empty : end < last_window_of(self, end)) {
    timers_add(&self->timers, end + self->message->slice, key);
  }
  accumulators_release(&self->accumulators, self->cells);
  state_leave(&self->base.state, group);
  if (state_is_full(&self->base.state)) {
    /* The timers stay: the host would not hand back those that this watermark closes. */
    state_save(&self->base.state);
    state_forget(&self->base.state);
  }
}

static void close_windows(WindowAggregate *self, int64_t latest_end) {
  int64_t end = 0;
  while (timers_take(&self->timers, latest_end, &end, &self->due_key)) {
    close_window(self, (BinaryRow){self->due_key.data, self->due_key.size}, end);
  }
}

static void keyed_advance(StreamOperator *base, int64_t watermark) {
  WindowAggregate *self = (WindowAggregate *)base;
  self->watermark = MAX(self->watermark, watermark);
  close_windows(self, MIN(self->watermark, INT64_MAX - 1) + 1);
}

static void keyed_fire(StreamOperator *base, int64_t end, const BinaryRow *keys, uint32_t count) {
  WindowAggregate *self = (WindowAggregate *)base;
  if (end > 2 * FARTHEST_TIME || end < -2 * FARTHEST_TIME) {
    context_raise(base->context, SERAC_ERROR_BLOCK, "a saved window ends outside all time");
  }
  close_windows(self, end - 1);
  for (uint32_t i = 0; i < count; i++) {
    timers_remove(&self->timers, end, keys[i]);
    close_window(self, keys[i], end);
  }
}

static void keyed_save(StreamOperator *base, bool forget) {
  state_save(&base->state);
  timers_save(&((WindowAggregate *)base)->timers);
  if (forget) {
    state_forget(&base->state);
  }
}

static void adopt(void *owner, StateEntry *entry) {
  accumulators_adopt(&((WindowAggregate *)owner)->accumulators, entry);
}

static void encode(void *owner, const StateEntry *entry, Buffer *out) {
  accumulators_encode(&((WindowAggregate *)owner)->accumulators, entry, out);
}

static void check_input(const WindowAggregate *self, const Builder *builder) {
  const Serac__StreamWindow *message = self->message;
  const Shape *input = &self->base.inputs[0];
  builder_require(builder,
                  message->slice > 0 && message->size >= message->slice &&
                      message->size <= FARTHEST_TIME / 2 && message->size % message->slice == 0,
                  "a window of whole slices");
  builder_require(builder,
                  message->time_field < input->count &&
                      (input->slots[message->time_field] == SLOT_MILLIS ||
                       input->slots[message->time_field] == SLOT_LONG),
                  "a time in milliseconds");
  builder_require(builder, message->aggregates->n_distincts == 0, "no distinct aggregates");
  builder_require(builder,
                  message->aggregates->has_row_counter || message->kind != WINDOW(KIND, HOP),
                  "a count of a hopping window's rows");
  for (uint32_t i = 0; i < self->accumulators.count; i++) {
    const StreamCall *call = self->accumulators.calls[i];
    builder_require(builder, !call_is_extreme(call) || !call->retracts, "no retracting extremes");
  }
  const Shape *saved = &self->accumulators.saved;
  uint32_t first = self->base.keys[0].shape.count;
  for (uint32_t i = 0; message->phase == WINDOW(PHASE, GLOBAL) && i < saved->count; i++) {
    builder_require(builder, first + i < input->count && input->slots[first + i] == saved->slots[i],
                    "accumulators after the keys");
  }
}

static void start_local(WindowAggregate *self) {
  StreamOperator *base = &self->base;
  base->step = local_step;
  base->save = local_flush;
  base->advance = local_advance;
  base->state.is_restored = false;
  base->state.is_write_only = true;
  self->earliest_slice = INT64_MAX;
  uint32_t field = 0;
  stream_require_output(base, &field, &base->keys[0].shape);
  stream_require_output(base, &field, &self->accumulators.saved);
  stream_require_last_longs(base, field, 1);
}

static void start_keyed(WindowAggregate *self) {
  StreamOperator *base = &self->base;
  base->step = keyed_step;
  base->save = keyed_save;
  base->advance = keyed_advance;
  base->fire = keyed_fire;
  base->state.limit_bytes /= 2;
  base->state.loads_singly = true;
  base->state.codec.adopt = adopt;
  base->state.codec.encode = encode;
  timers_start(&self->timers, &base->state, TIMER_STATE);
  self->watermark = INT64_MIN;
  self->due_key.context = base->context;
  uint32_t field = 0;
  stream_require_output(base, &field, &base->keys[0].shape);
  accumulators_require_results(&self->accumulators, base, &field);
  stream_require_last_longs(base, field, self->message->n_properties);
}

StreamOperator *stream_window_create(const StreamPlan *plan) {
  const Serac__StreamWindow *message = plan->message->window;
  WindowAggregate *self = stream_operator_create(plan, sizeof *self, 1, 1);
  self->message = message;
  self->accumulators = accumulators_build(plan, &self->base, message->aggregates,
                                          message->phase != WINDOW(PHASE, GLOBAL));
  self->sharing = message->time == WINDOW(TIME, WINDOW_END) ? WINDOW(KIND, TUMBLE) : message->kind;
  self->cells = CONTEXT_NEW(self->base.context, Cell, self->accumulators.count);
  check_input(self, plan->builder);
  if (message->phase == WINDOW(PHASE, LOCAL)) {
    start_local(self);
  } else {
    start_keyed(self);
  }
  return &self->base;
}
