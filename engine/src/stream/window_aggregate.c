/* Aggregates over tumbling, hopping and cumulating windows of event time.
 *
 * Time is cut into *slices*, of which windows are made, and each is named by its end. A key has
 * accumulators for each slice. The local phase emits those, just when Flink's does, since that
 * decides which rows are late. The others keep them until their last window has closed. */
#include "stream/window_rows.h"

#define WINDOW(part, name) SERAC__STREAM_WINDOW__##part##__##name

enum {
  SLICE_STATE = 0
};

typedef struct {
  Windowed windowed;
  const Serac__StreamWindow *message;
  Serac__StreamWindow__Kind sharing; /* of slices; tumbling if rows come with their windows */
  Cell *cells;                       /* scratch */
  int64_t earliest_slice;            /* that the local phase holds */
  int64_t next_flush;                /* the watermark at which it looks again */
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

static bool find_slice(const WindowAggregate *self, BinaryRow row, int64_t *slice) {
  if (!windowed_time(&self->windowed, row, slice)) {
    return false;
  }
  if (self->message->time == WINDOW(TIME, OF_ROW)) {
    *slice = floor_to(*slice, self->message->slice) + self->message->slice;
  }
  return true;
}

static SeracBytes slice_subkey(const int64_t *slice) {
  return (SeracBytes){(const uint8_t *)slice, sizeof *slice};
}

static StateEntry *find_entry(WindowAggregate *self, StateGroup *group, int64_t slice) {
  return state_find(&self->windowed.base.state, group, SLICE_STATE, slice_subkey(&slice));
}

static StateEntry *obtain_entry(WindowAggregate *self, StateGroup *group, int64_t slice) {
  StateEntry *latest = group->lists[SLICE_STATE].last;
  return latest != NULL && (int64_t)load64(latest->subkey) == slice
             ? latest
             : state_obtain(&self->windowed.base.state, group, SLICE_STATE, slice_subkey(&slice));
}

static void add_row(WindowAggregate *self, StateEntry *entry, BinaryRow row) {
  const Accumulators *accumulators = &self->windowed.accumulators;
  Cell *cells = accumulators_open(accumulators, entry);
  if (self->message->phase == WINDOW(PHASE, GLOBAL)) {
    accumulators_read_saved(accumulators, &self->windowed.base.inputs[0], row,
                            self->windowed.base.keys[0].shape.count, self->cells);
    accumulators_merge(accumulators, cells, self->cells);
  } else {
    windowed_add_row(&self->windowed, cells, row);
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
    accumulators_put_saved(&self->windowed.accumulators, entry_cells(entries[i]), &writer);
    row_put_slot(&writer, load64(entries[i]->subkey));
    row_end(&writer);
    stream_add_result(base);
  }
  state_forget(&base->state);
  self->earliest_slice = INT64_MAX;
}

static void local_advance(StreamOperator *base, int64_t watermark) {
  WindowAggregate *self = (WindowAggregate *)base;
  if (watermark <= self->windowed.watermark) {
    return;
  }
  self->windowed.watermark = watermark;
  if (watermark >= self->next_flush) {
    if (windowed_is_closed(&self->windowed, self->earliest_slice)) {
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
  if (windowed_is_closed(&self->windowed, last_window_of(self, slice))) {
    base->late_rows++;
    return true;
  }
  int64_t step = self->message->slice;
  int64_t window = slice;
  if (windowed_is_closed(&self->windowed, slice)) {
    window += floor_to(self->windowed.watermark + 1 - slice, step) + step;
    slice = self->sharing == WINDOW(KIND, CUMULATE) ? window_start(self, slice) + step : slice;
  }
  timers_add(&self->windowed.timers, window, group->key);
  add_row(self, obtain_entry(self, group, slice), row);
  if (state_is_full(&self->windowed.timers.cache)) {
    timers_save(&self->windowed.timers);
  }
  return true;
}

static void merge_slice(WindowAggregate *self, Cell *cells, StateGroup *group, int64_t slice,
                        bool is_last_use) {
  StateEntry *entry = find_entry(self, group, slice);
  if (entry != NULL) {
    accumulators_merge(&self->windowed.accumulators, cells, entry_cells(entry));
    if (is_last_use) {
      accumulators_release(&self->windowed.accumulators, entry_cells(entry));
      state_remove(&self->windowed.base.state, entry);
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
  Cell *total = accumulators_open(&self->windowed.accumulators, obtain_entry(self, group, first));
  if (end != first) {
    merge_slice(self, total, group, end, true);
  }
  merge_slice(self, self->cells, group, first, end == last_window_of(self, end));
}

static void close_window(Windowed *windowed, StateGroup *group, int64_t end) {
  WindowAggregate *self = (WindowAggregate *)windowed;
  accumulators_start(&windowed->accumulators, self->cells);
  gather_window(self, group, end);
  bool has_rows =
      windowed_add_result(windowed, group->key, self->cells, window_start(self, end), end);
  if (self->sharing == WINDOW(KIND, HOP) ? has_rows : end < last_window_of(self, end)) {
    timers_add(&windowed->timers, end + self->message->slice, group->key);
  }
  accumulators_release(&windowed->accumulators, self->cells);
}

static void keyed_advance(StreamOperator *base, int64_t watermark) {
  windowed_advance((Windowed *)base, watermark, close_window);
}

static void keyed_fire(StreamOperator *base, int64_t end, const BinaryRow *keys, uint32_t count) {
  windowed_fire((Windowed *)base, end, keys, count, close_window);
}

static void keyed_save(StreamOperator *base, bool forget) {
  state_save(&base->state);
  timers_save(&((Windowed *)base)->timers);
  if (forget) {
    state_forget(&base->state);
  }
}

static void check_window(const WindowAggregate *self, const Builder *builder) {
  const Serac__StreamWindow *message = self->message;
  const Shape *input = &self->windowed.base.inputs[0];
  builder_require(builder,
                  message->slice > 0 && message->size >= message->slice &&
                      message->size <= FARTHEST_TIME / 2 && message->size % message->slice == 0,
                  "a window of whole slices");
  builder_require(builder,
                  message->aggregates->has_row_counter || message->kind != WINDOW(KIND, HOP),
                  "a count of a hopping window's rows");
  const Shape *saved = &self->windowed.accumulators.saved;
  uint32_t first = self->windowed.base.keys[0].shape.count;
  for (uint32_t i = 0; message->phase == WINDOW(PHASE, GLOBAL) && i < saved->count; i++) {
    builder_require(builder, first + i < input->count && input->slots[first + i] == saved->slots[i],
                    "accumulators after the keys");
  }
}

static void start_local(WindowAggregate *self) {
  StreamOperator *base = &self->windowed.base;
  base->step = local_step;
  base->save = local_flush;
  base->advance = local_advance;
  base->state.is_restored = false;
  base->state.is_write_only = true;
  self->earliest_slice = INT64_MAX;
  uint32_t field = 0;
  stream_require_output(base, &field, &base->keys[0].shape);
  stream_require_output(base, &field, &self->windowed.accumulators.saved);
  stream_require_last_longs(base, field, 1);
}

static void start_keyed(Windowed *windowed) {
  StreamOperator *base = &windowed->base;
  base->step = keyed_step;
  base->save = keyed_save;
  base->advance = keyed_advance;
  base->fire = keyed_fire;
  base->state.loads_singly = true;
  windowed_keep_state(windowed);
}

StreamOperator *stream_window_create(const StreamPlan *plan) {
  const Serac__StreamWindow *message = plan->message->window;
  WindowAggregate *self = stream_operator_create(plan, sizeof *self, 1, 1);
  Windowed *windowed = &self->windowed;
  windowed->aggregates = message->aggregates;
  windowed->time_field = message->time_field;
  windowed->properties = message->properties;
  windowed->property_count = message->n_properties;
  windowed_build(windowed, plan, message->phase != WINDOW(PHASE, GLOBAL));
  self->message = message;
  self->sharing = message->time == WINDOW(TIME, WINDOW_END) ? WINDOW(KIND, TUMBLE) : message->kind;
  self->cells = CONTEXT_NEW(windowed->base.context, Cell, windowed->accumulators.count);
  check_window(self, plan->builder);
  if (message->phase == WINDOW(PHASE, LOCAL)) {
    start_local(self);
  } else {
    start_keyed(windowed);
  }
  return &windowed->base;
}
