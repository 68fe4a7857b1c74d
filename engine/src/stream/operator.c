#include "stream/operator.h"

enum {
  RESULT_BYTES = 192 << 10, /* well under half of G1's smallest region */
  LOOKAHEAD = 6
};

static int64_t grant(__attribute__((unused)) void *state, int64_t bytes) {
  return bytes;
}

static void take_back(__attribute__((unused)) void *state, __attribute__((unused)) int64_t bytes) {
}

const SeracHost UNBUDGETED_HOST = {.reserve = grant, .release = take_back};

HashedKey *stream_keys(StreamOperator *self, uint32_t input, const BinaryRow *rows,
                       uint32_t count) {
  self->key_rows.size = 0;
  for (uint32_t i = 0; i < count; i++) {
    row_write_key(&self->key_rows, &self->keys[input], &self->inputs[input], rows[i]);
  }
  HashedKey *keys = ARENA_NEW(&self->scratch, HashedKey, count);
  const uint8_t *next = self->key_rows.data;
  for (uint32_t i = 0; i < count; i++) {
    BinaryRow key = row_at(next);
    keys[i] = (HashedKey){key, state_hash(key)};
    next = key.data + key.size;
  }
  return keys;
}

StateGroup *stream_group(StreamOperator *self, const HashedKey *keys, uint32_t i, uint32_t count) {
  const PointerIndex *groups = &self->state.groups;
  if (i + 2 * LOOKAHEAD < count) {
    __builtin_prefetch(&groups->slots[keys[i + 2 * LOOKAHEAD].hash & groups->mask]);
    __builtin_prefetch(groups->slots[keys[i + LOOKAHEAD].hash & groups->mask].item);
  }
  return state_group(&self->state, keys[i].row, keys[i].hash);
}

void stream_make_room(StreamOperator *self) {
  if (state_is_full(&self->state)) {
    self->save(self, true);
  }
}

static uint32_t process_keyed(StreamOperator *self, uint32_t input, const BinaryRow *rows,
                              uint32_t count) {
  const HashedKey *keys = stream_keys(self, input, rows, count);
  for (uint32_t i = 0; i < count; i++) {
    StateGroup *group = stream_group(self, keys, i, count);
    bool is_done = self->step(self, group, rows[i]);
    state_leave(&self->state, group);
    if (!is_done) {
      return i;
    }
    stream_make_room(self);
  }
  return count;
}

static void save_state(StreamOperator *self, bool forget) {
  state_save(&self->state);
  if (forget) {
    state_forget(&self->state);
  }
}

void *stream_operator_create(const StreamPlan *plan, size_t size, uint32_t input_count,
                             uint32_t state_count) {
  const Serac__StreamOperator *message = plan->message;
  Context *context = plan->builder->context;
  builder_require(plan->builder, message->n_inputs == input_count, "the operator's inputs");
  builder_require(plan->builder, state_count <= UINT16_MAX, "fewer states");
  StreamOperator *self = context_allocate_zeroed(context, size);
  *self =
      (StreamOperator){.message = message,
                       .host = plan->host,
                       .context = context,
                       .output = shape_checked(context, message->output.data, message->output.len),
                       .scratch = {.context = context},
                       .key_rows = {.context = context},
                       .results = {.context = context},
                       .state = {.context = context,
                                 .host = plan->host,
                                 .state_count = state_count,
                                 .limit_bytes = message->cache_bytes,
                                 .is_restored = message->is_restored,
                                 .codec = {.owner = self}},
                       .process = process_keyed,
                       .save = save_state};
  state_start(&self->state);
  for (uint32_t i = 0; i < input_count; i++) {
    const Serac__StreamInput *input = message->inputs[i];
    self->inputs[i] = shape_checked(context, input->shape.data, input->shape.len);
    self->keys[i] = fields_of(context, &self->inputs[i], input->keys, input->n_keys);
  }
  return self;
}

static void require_output(const StreamOperator *self, bool condition) {
  if (!condition) {
    context_raise(self->context, SERAC_ERROR_PLAN,
                  "malformed plan: expected the fields that the operator gives");
  }
}

void stream_require_output(const StreamOperator *self, uint32_t *field, const Shape *part) {
  for (uint32_t i = 0; i < part->count; i++, ++*field) {
    require_output(self,
                   *field < self->output.count && self->output.slots[*field] == part->slots[i]);
  }
}

void stream_require_last_longs(const StreamOperator *self, uint32_t field, size_t count) {
  require_output(self, field + count == self->output.count);
  for (; field < self->output.count; field++) {
    Slot slot = (Slot)self->output.slots[field];
    require_output(self, slot == SLOT_LONG || slot == SLOT_MILLIS);
  }
}

void stream_add_result(StreamOperator *self) {
  if (++self->result_count >= STREAM_BATCH_ROWS || self->results.size >= RESULT_BYTES) {
    stream_emit(self);
  }
}

void stream_add_copy(StreamOperator *self, BinaryRow row, Change change, int64_t rank) {
  if (rank == 0) {
    row_write_copy(&self->results, row, change);
  } else {
    RowWriter writer = row_begin(&self->results, &self->output, change);
    row_put_fields(&writer, &self->inputs[0], row);
    row_put_slot(&writer, (uint64_t)rank);
    row_end(&writer);
  }
  stream_add_result(self);
}

void stream_emit(StreamOperator *self) {
  SeracBytes rows = {self->results.data, self->results.size};
  if (self->result_count > 0 && !self->host->emit(self->host->state, rows, self->result_count)) {
    context_raise(self->context, SERAC_ERROR_HOST, "the host could not take rows");
  }
  self->results.size = 0;
  self->result_count = 0;
}
