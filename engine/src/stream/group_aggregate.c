/* GROUP BY over a changelog. Each row updates its group, and the group's result if that changes.
 *
 * Beside the accumulators, a group may have *value maps*: one for each field with distinct
 * aggregates, and one for each extreme that retracts. Their subkey is a row of the value alone. */
#include "stream/accumulators.h"

enum {
  ACCUMULATOR_STATE = 0,
  MOST_DISTINCT_BITS = 64
};

typedef struct {
  uint32_t field;
  Shape subkey;
  size_t value_bytes;
} ValueMap;

typedef struct {
  StreamOperator base;
  const Serac__StreamAggregates *message;
  Accumulators accumulators;
  ValueMap *maps;    /* by state */
  bool *is_distinct; /* by call */
  bool retracts;
  bool always_changes; /* with every row */
  Buffer subkey;
} GroupAggregate;

static StateEntry *value_entry(GroupAggregate *self, StateGroup *group, uint32_t state,
                               BinaryRow row) {
  const ValueMap *map = &self->maps[state];
  self->subkey.size = 0;
  RowWriter writer = row_begin(&self->subkey, &map->subkey, CHANGE_INSERT);
  row_put_field(&writer, &self->base.inputs[0], row, map->field);
  StateEntry *entry = state_obtain(&self->base.state, group, state, row_end(&writer));
  if (entry->value_size == 0) {
    state_resize(&self->base.state, entry, map->value_bytes);
  }
  return entry;
}

static Scalar mapped_value(const GroupAggregate *self, const StateEntry *entry) {
  return field_scalar(&self->maps[entry->state].subkey, entry_subkey(entry), 0);
}

static void find_extreme(GroupAggregate *self, const StreamCall *call, Cell *cell,
                         const StateGroup *group) {
  Cell best = {0};
  for (StateEntry *entry = group->lists[call->values_state].first; entry != NULL;
       entry = entry->next) {
    Scalar value = mapped_value(self, entry);
    if (cell_is_beaten(call, &best, value)) {
      best = (Cell){.value = value, .has_value = true};
    }
  }
  cell_assign(&self->accumulators, call, cell, best.has_value ? &best.value : NULL);
  cell->count = best.has_value ? cell->count : 0;
}

static bool holds(const StreamCall *call, const Cell *cell, Scalar value) {
  return cell->has_value && scalar_compare((Slot)call->value_slot, value, cell->value) == 0;
}

/* The cell counts the values that occur. A retraction may come before its row. */
static void apply_to_extreme(GroupAggregate *self, const StreamCall *call, Cell *cell,
                             StateGroup *group, BinaryRow row) {
  Scalar value = field_scalar(&self->base.inputs[0], row, call->argument);
  StateEntry *entry = value_entry(self, group, call->values_state, row);
  int64_t occurrences = *(int64_t *)entry->value += row_retracts(row) ? -1 : 1;
  state_touch(&self->base.state, entry);
  if (occurrences == 0) {
    state_remove(&self->base.state, entry);
  }
  if (!row_retracts(row)) {
    if (cell->count == 0 || cell_is_beaten(call, cell, value)) {
      cell_assign(&self->accumulators, call, cell, &value);
    }
    cell->count += occurrences == 1;
  } else if (occurrences == 0 && --cell->count == 0) {
    cell_assign(&self->accumulators, call, cell, NULL);
  } else if (occurrences == 0 && holds(call, cell, value)) {
    find_extreme(self, call, cell, group);
  }
}

static void apply(GroupAggregate *self, uint32_t number, Cell *cells, StateGroup *group,
                  BinaryRow row) {
  const StreamCall *call = self->accumulators.calls[number];
  if (!call->has_values_state) {
    cell_apply(&self->accumulators, call, &cells[number], row);
  } else if (!field_is_null(row, call->argument)) {
    apply_to_extreme(self, call, &cells[number], group, row);
  }
}

/* Returns whether the value has just come or gone for one aggregate of a distinct's. */
static bool note_occurrence(GroupAggregate *self, StateEntry *entry, size_t place, BinaryRow row) {
  int64_t *words = (int64_t *)entry->value;
  if (self->retracts) {
    state_touch(&self->base.state, entry);
    return row_retracts(row) ? --words[place] == 0 : ++words[place] == 1;
  }
  if ((uint64_t)words[0] >> place & 1) {
    return false;
  }
  words[0] |= (int64_t)(1ULL << place);
  state_touch(&self->base.state, entry);
  return true;
}

static void apply_distinct(GroupAggregate *self, const Serac__StreamDistinct *distinct, Cell *cells,
                           StateGroup *group, BinaryRow row) {
  StateEntry *entry = NULL;
  for (size_t i = 0; i < distinct->n_aggregates; i++) {
    uint32_t number = distinct->aggregates[i];
    if (call_takes(&self->accumulators, self->accumulators.calls[number], row)) {
      entry = entry != NULL ? entry : value_entry(self, group, distinct->state, row);
      if (note_occurrence(self, entry, i, row)) {
        apply(self, number, cells, group, row);
      }
    }
  }
  bool is_empty = entry != NULL && self->retracts;
  for (size_t i = 0; is_empty && i < distinct->n_aggregates; i++) {
    is_empty = ((const int64_t *)entry->value)[i] == 0;
  }
  if (is_empty) {
    state_remove(&self->base.state, entry);
  }
}

static void update(GroupAggregate *self, Cell *cells, StateGroup *group, BinaryRow row) {
  for (uint32_t i = 0; i < self->accumulators.count; i++) {
    if (!self->is_distinct[i] &&
        call_takes(&self->accumulators, self->accumulators.calls[i], row)) {
      apply(self, i, cells, group, row);
    }
  }
  for (size_t i = 0; i < self->message->n_distincts; i++) {
    apply_distinct(self, self->message->distincts[i], cells, group, row);
  }
}

/* Loads the value maps that the row will make the operator go through. `cells` may be NULL. */
static bool prepare_maps(GroupAggregate *self, const Cell *cells, StateGroup *group,
                         BinaryRow row) {
  const Shape *input = &self->base.inputs[0];
  bool may_end = self->retracts && cells != NULL &&
                 cells[self->message->row_counter].count == (row_retracts(row) ? 1 : -1);
  for (uint32_t state = 1; state < self->base.state.state_count; state++) {
    if (field_is_odd_real(input, row, self->maps[state].field) ||
        (may_end && !state_load_all(&self->base.state, group, state))) {
      return false;
    }
  }
  for (uint32_t i = 0; cells != NULL && row_retracts(row) && i < self->accumulators.count; i++) {
    const StreamCall *call = self->accumulators.calls[i];
    if (call->has_values_state && !field_is_null(row, call->argument) &&
        holds(call, &cells[i], field_scalar(input, row, call->argument)) &&
        !state_load_all(&self->base.state, group, call->values_state)) {
      return false;
    }
  }
  return true;
}

static void remove_group(GroupAggregate *self, StateGroup *group, Cell *cells) {
  accumulators_release(&self->accumulators, cells);
  for (uint32_t state = 0; state < self->base.state.state_count; state++) {
    while (group->lists[state].first != NULL) {
      state_remove(&self->base.state, group->lists[state].first);
    }
  }
}

static BinaryRow write_result(GroupAggregate *self, const StateGroup *group, const Cell *cells,
                              Change change) {
  RowWriter writer = row_begin(&self->base.results, &self->base.output, change);
  row_put_fields(&writer, &self->base.keys[0].shape, group->key);
  accumulators_put_results(&self->accumulators, cells, &writer);
  return row_end(&writer);
}

/* The old result is written first, to be compared, and is then kept, dropped or overwritten. */
static void update_result(GroupAggregate *self, StateGroup *group, Cell *cells, BinaryRow row) {
  StreamOperator *base = &self->base;
  Buffer *results = &base->results;
  size_t start = results->size;
  bool compares = !self->always_changes && !base->message->has_ttl;
  bool has_old = compares || self->retracts || base->message->sends_before;
  if (has_old) {
    write_result(self, group, cells, CHANGE_BEFORE);
  }
  update(self, cells, group, row);
  if (self->retracts && cells[self->message->row_counter].count == 0) {
    results->data[start + SIZE_BYTES] = CHANGE_DELETE;
    remove_group(self, group, cells);
    stream_add_result(base);
    return;
  }
  BinaryRow result = write_result(self, group, cells, CHANGE_AFTER);
  if (compares && rows_have_same_fields(row_at(results->data + start), result)) {
    results->size = start;
    return;
  }
  if (base->message->sends_before) {
    base->result_count++;
  } else if (has_old) {
    memmove(results->data + start, result.data - SIZE_BYTES, SIZE_BYTES + result.size);
    results->size = start + SIZE_BYTES + result.size;
  }
  stream_add_result(base);
}

static bool aggregate_step(StreamOperator *base, StateGroup *group, BinaryRow row) {
  GroupAggregate *self = (GroupAggregate *)base;
  StateEntry *entry = state_find(&base->state, group, ACCUMULATOR_STATE, NO_SUBKEY);
  if (entry == NULL && row_retracts(row)) {
    return true;
  }
  if ((row_retracts(row) && !self->retracts) ||
      !prepare_maps(self, entry == NULL ? NULL : entry_cells(entry), group, row)) {
    return false;
  }
  if (entry != NULL) {
    update_result(self, group, accumulators_open(&self->accumulators, entry), row);
    return true;
  }
  entry = state_obtain(&base->state, group, ACCUMULATOR_STATE, NO_SUBKEY);
  Cell *cells = accumulators_open(&self->accumulators, entry);
  update(self, cells, group, row);
  write_result(self, group, cells, CHANGE_INSERT);
  stream_add_result(base);
  return true;
}

static void adopt(void *owner, StateEntry *entry) {
  GroupAggregate *self = owner;
  if (entry->state == ACCUMULATOR_STATE) {
    accumulators_adopt(&self->accumulators, entry);
    return;
  }
  const ValueMap *map = &self->maps[entry->state];
  row_check(self->base.context, &map->subkey, entry_subkey(entry));
  if (entry->value_size != map->value_bytes) {
    context_raise(self->base.context, SERAC_ERROR_BLOCK,
                  "the state of an aggregate does not have the planned counts");
  }
}

static void encode(void *owner, const StateEntry *entry, Buffer *out) {
  if (entry->state == ACCUMULATOR_STATE) {
    accumulators_encode(&((GroupAggregate *)owner)->accumulators, entry, out);
  } else {
    buffer_append_run(out, entry_value(entry));
  }
}

static void add_map(GroupAggregate *self, const Builder *builder, uint32_t state,
                    const StreamCall *call, size_t words) {
  builder_require(builder,
                  state > ACCUMULATOR_STATE && state < self->base.state.state_count &&
                      self->maps[state].value_bytes == 0 && call->has_argument,
                  "a state of its own for each map of values");
  self->maps[state] =
      (ValueMap){call->argument, shape_of(&self->base.inputs[0].slots[call->argument], 1),
                 sizeof(int64_t) * words};
}

static void build_maps(GroupAggregate *self, const Builder *builder) {
  const Serac__StreamAggregates *message = self->message;
  self->maps = CONTEXT_NEW(builder->context, ValueMap, message->state_count);
  self->is_distinct = CONTEXT_NEW(builder->context, bool, message->n_calls);
  for (size_t i = 0; i < message->n_distincts; i++) {
    const Serac__StreamDistinct *distinct = message->distincts[i];
    builder_require(builder,
                    distinct->n_aggregates >= 1 && distinct->n_aggregates <= MOST_DISTINCT_BITS,
                    "up to 64 distinct aggregates of a field");
    for (size_t j = 0; j < distinct->n_aggregates; j++) {
      builder_require(builder, distinct->aggregates[j] < message->n_calls, "a listed aggregate");
      self->is_distinct[distinct->aggregates[j]] = true;
    }
    add_map(self, builder, distinct->state, message->calls[distinct->aggregates[0]],
            self->retracts ? distinct->n_aggregates : 1);
  }
  for (size_t i = 0; i < message->n_calls; i++) {
    const StreamCall *call = message->calls[i];
    builder_require(builder, call->has_values_state == (call_is_extreme(call) && call->retracts),
                    "a map of values for each extreme that retracts");
    if (call->has_values_state) {
      add_map(self, builder, call->values_state, call, 1);
    }
    self->always_changes |= i < message->result_count && !call->has_argument && !call->has_filter;
  }
}

StreamOperator *stream_aggregate_create(const StreamPlan *plan) {
  const Serac__StreamAggregates *message = plan->message->aggregate;
  builder_require(plan->builder, message->state_count >= 1, "a state for the accumulators");
  GroupAggregate *self = stream_operator_create(plan, sizeof *self, 1, message->state_count);
  self->base.step = aggregate_step;
  self->base.state.codec.adopt = adopt;
  self->base.state.codec.encode = encode;
  self->message = message;
  self->accumulators = accumulators_build(plan, &self->base, message, true);
  self->retracts = message->has_row_counter;
  self->subkey.context = self->base.context;
  build_maps(self, plan->builder);
  uint32_t field = 0;
  stream_require_output(&self->base, &field, &self->base.keys[0].shape);
  accumulators_require_results(&self->accumulators, &self->base, &field);
  stream_require_last_longs(&self->base, field, 0);
  return &self->base;
}
