#include "stream/accumulators.h"

#define FUNCTION(name) SERAC__STREAM_AGGREGATE__FUNCTION__##name

enum {
  MOST_ADDED_SCALE = 6,
  EXTREME_FIELDS = 3 /* of one that retracts: the value, the count, and a place for its map */
};

static bool saves_value(const StreamCall *call) {
  return call->function != FUNCTION(COUNT);
}

static bool saves_nested_row(const StreamCall *call) {
  return call_is_extreme(call) && call->retracts;
}

static bool saves_count(const StreamCall *call) {
  return call->function == FUNCTION(COUNT) || call->function == FUNCTION(AVERAGE) ||
         (call->function == FUNCTION(SUM) && call->retracts);
}

static bool slots_add_up(Slot argument, Slot sum) {
  if (sum == SLOT_WIDE_DECIMAL) {
    return argument == SLOT_DECIMAL || argument == SLOT_WIDE_DECIMAL;
  }
  return argument <= sum && sum <= SLOT_DOUBLE && slot_is_real(argument) == slot_is_real(sum);
}

static void check_arguments(const Builder *builder, const StreamCall *call, const Shape *input) {
  builder_require(builder,
                  (call->has_argument ? call->argument < input->count : !saves_value(call)) &&
                      (!call->has_filter || call->filter < input->count),
                  "an aggregate of the input's fields");
  if (saves_value(call)) {
    Slot argument = (Slot)input->slots[call->argument];
    builder_require(builder,
                    call_is_extreme(call) ? argument == call->value_slot
                                          : slots_add_up(argument, (Slot)call->value_slot),
                    "an aggregate with its argument's type");
  }
}

static void check_saved(const Builder *builder, const Shape *saved, uint32_t *field, Slot slot) {
  builder_require(builder, *field < saved->count && saved->slots[(*field)++] == slot,
                  "the accumulators that the aggregates have");
}

Accumulators accumulators_build(const StreamPlan *plan, StreamOperator *owner,
                                const Serac__StreamAggregates *message, bool reads_rows) {
  const Builder *builder = plan->builder;
  Shape saved =
      shape_checked(owner->context, message->accumulators.data, message->accumulators.len);
  builder_require(builder,
                  message->result_count <= message->n_calls &&
                      (!message->has_row_counter || message->row_counter < message->n_calls),
                  "aggregates that exist");
  uint32_t field = 0;
  for (size_t i = 0; i < message->n_calls; i++) {
    const StreamCall *call = message->calls[i];
    builder_require(builder,
                    call->function <= FUNCTION(MAXIMUM) && call->value_slot < SLOT_NESTED &&
                        call->added_scale <= MOST_ADDED_SCALE &&
                        (call->function == FUNCTION(AVERAGE)
                             ? slots_add_up((Slot)call->result_slot, (Slot)call->value_slot)
                             : call->result_slot == call->value_slot),
                    "a known aggregate");
    if (reads_rows) {
      check_arguments(builder, call, &owner->inputs[0]);
    }
    if (saves_value(call)) {
      check_saved(builder, &saved, &field,
                  saves_nested_row(call) ? SLOT_NESTED : (Slot)call->value_slot);
    }
    if (saves_count(call)) {
      check_saved(builder, &saved, &field, SLOT_LONG);
    }
  }
  builder_require(builder, field + message->n_distincts == saved.count, "no other accumulators");
  return (Accumulators){
      message->calls, (uint32_t)message->n_calls, message->result_count, owner->inputs[0], saved,
      &owner->state,  {.context = owner->context}};
}

void accumulators_require_results(const Accumulators *self, const StreamOperator *owner,
                                  uint32_t *field) {
  for (uint32_t i = 0; i < self->result_count; i++) {
    uint8_t slot = (uint8_t)self->calls[i]->result_slot;
    Shape result = shape_of(&slot, 1);
    stream_require_output(owner, field, &result);
  }
}

static bool starts_at_zero(const StreamCall *call) {
  return call->function == FUNCTION(SUM_OR_ZERO) || call->function == FUNCTION(AVERAGE);
}

void accumulators_start(const Accumulators *self, Cell *cells) {
  for (uint32_t i = 0; i < self->count; i++) {
    cells[i] = (Cell){.has_value = starts_at_zero(self->calls[i])};
  }
}

/* The value is never empty, even without calls, so that it tells a new entry. */
static size_t cells_bytes(const Accumulators *self) {
  return MAX(sizeof(Cell) * self->count, 1);
}

Cell *accumulators_open(const Accumulators *self, StateEntry *entry) {
  if (entry->value_size == 0) {
    accumulators_start(self, (Cell *)state_resize(self->cache, entry, cells_bytes(self)));
  }
  state_touch(self->cache, entry);
  return entry_cells(entry);
}

void cell_assign(const Accumulators *self, const StreamCall *call, Cell *cell,
                 const Scalar *value) {
  Cell old = *cell;
  cell->has_value = value != NULL;
  cell->value = value == NULL ? (Scalar){0} : *value;
  if (call->value_slot != SLOT_TEXT) {
    return;
  }
  if (value != NULL) {
    SeracBytes text = value->text;
    cell->value.text.data =
        memcpy(recycler_allocate(&self->cache->recycler, text.size), text.data, text.size);
  }
  if (old.has_value) {
    recycler_free(&self->cache->recycler, (void *)old.value.text.data, old.value.text.size);
  }
}

void accumulators_release(const Accumulators *self, Cell *cells) {
  for (uint32_t i = 0; i < self->count; i++) {
    cell_assign(self, self->calls[i], &cells[i], NULL);
  }
}

bool cell_is_beaten(const StreamCall *call, const Cell *cell, Scalar value) {
  if (!cell->has_value) {
    return true;
  }
  int order = scalar_compare((Slot)call->value_slot, value, cell->value);
  return call->function == FUNCTION(MAXIMUM) ? order > 0 : order < 0;
}

/* Integers wrap when they are put in a row. A decimal that overflows is null, from which a plain
 * sum starts again. */
ALWAYS_INLINE void add_to_sum(const StreamCall *call, Cell *cell, Scalar value, bool subtracts) {
  if (!cell->has_value) {
    if (starts_at_zero(call)) {
      return;
    }
    cell->has_value = true;
    cell->value = subtracts ? (Scalar){0} : value;
    if (!subtracts) {
      return;
    }
  }
  if (slot_is_real((Slot)call->value_slot)) {
    double sum = subtracts ? cell->value.real - value.real : cell->value.real + value.real;
    cell->value.real = call->value_slot == SLOT_FLOAT ? (float)sum : sum;
    return;
  }
  __int128 sum = 0;
  bool wraps =
      __builtin_add_overflow(cell->value.number, subtracts ? -value.number : value.number, &sum);
  cell->value.number = sum;
  if (call->value_slot == SLOT_WIDE_DECIMAL) {
    Int128 limit = power_of_ten(DECIMAL_MAX_PRECISION);
    cell->has_value = !wraps && sum < limit && sum > -limit;
  }
}

void cell_apply(const Accumulators *self, const StreamCall *call, Cell *cell, BinaryRow row) {
  if (call->has_argument && field_is_null(row, call->argument)) {
    return;
  }
  bool retracts = row_retracts(row);
  cell->count += retracts ? -1 : 1;
  if (!saves_value(call)) {
    return;
  }
  Scalar value = field_scalar(&self->input, row, call->argument);
  if (!call_is_extreme(call)) {
    add_to_sum(call, cell, value, retracts);
  } else if (!retracts && cell_is_beaten(call, cell, value)) {
    cell_assign(self, call, cell, &value);
  }
}

void accumulators_merge(const Accumulators *self, Cell *cells, const Cell *others) {
  for (uint32_t i = 0; i < self->count; i++) {
    const StreamCall *call = self->calls[i];
    cells[i].count += others[i].count;
    if (!others[i].has_value) {
      cells[i].has_value &= !starts_at_zero(call);
    } else if (!call_is_extreme(call)) {
      add_to_sum(call, &cells[i], others[i].value, false);
    } else if (cell_is_beaten(call, &cells[i], others[i].value)) {
      cell_assign(self, call, &cells[i], &others[i].value);
    }
  }
}

/* Flink rounds twice: to 38 digits, and then to the scale. Returns false on overflow. */
static bool divide_decimal(Int128 sum, int64_t count, uint32_t added_scale, Int128 *result) {
  Int128 dividend = sum < 0 ? -sum : sum;
  Int128 divisor = count < 0 ? -(Int128)count : count;
  if (dividend / divisor >= power_of_ten(DECIMAL_MAX_PRECISION - added_scale)) {
    return false;
  }
  Int128 rest = dividend % divisor * power_of_ten(added_scale);
  Int128 quotient = dividend / divisor * power_of_ten(added_scale) + rest / divisor;
  Int128 below_half = divisor - 2 * (rest % divisor);
  uint32_t spare_digits = DECIMAL_INT64_PRECISION + 1;
  while (quotient >= power_of_ten(DECIMAL_MAX_PRECISION - spare_digits)) {
    spare_digits--;
  }
  quotient += below_half <= (spare_digits == 0 ? 0 : divisor / power_of_ten(spare_digits));
  *result = (sum < 0) == (count < 0) ? quotient : -quotient;
  return quotient < power_of_ten(DECIMAL_MAX_PRECISION);
}

static bool average(const StreamCall *call, const Cell *cell, Scalar *result) {
  if (cell->count == 0 || !cell->has_value) {
    return false;
  }
  if (call->value_slot == SLOT_WIDE_DECIMAL) {
    return divide_decimal(cell->value.number, cell->count, call->added_scale, &result->number);
  }
  int64_t sum = (int64_t)cell->value.number;
  *result = call->value_slot == SLOT_DOUBLE
                ? (Scalar){.real = cell->value.real / (double)cell->count}
                : (Scalar){.number = cell->count == -1 ? -(Int128)sum : sum / cell->count};
  return true;
}

static void put_optional(RowWriter *writer, bool is_present, Scalar value) {
  if (is_present) {
    row_put_scalar(writer, value);
  } else {
    row_put_null(writer);
  }
}

void accumulators_put_results(const Accumulators *self, const Cell *cells, RowWriter *writer) {
  for (uint32_t i = 0; i < self->result_count; i++) {
    const StreamCall *call = self->calls[i];
    const Cell *cell = &cells[i];
    if (call->function == FUNCTION(COUNT)) {
      row_put_slot(writer, (uint64_t)cell->count);
    } else if (call->function == FUNCTION(AVERAGE)) {
      Scalar mean = {0};
      bool is_present = average(call, cell, &mean);
      put_optional(writer, is_present, mean);
    } else {
      bool is_empty =
          saves_nested_row(call) ? cell->count <= 0 : saves_count(call) && cell->count == 0;
      put_optional(writer, cell->has_value && !is_empty, cell->value);
    }
  }
}

static void put_nested_extreme(Accumulators *self, const StreamCall *call, const Cell *cell,
                               RowWriter *writer) {
  uint8_t slots[EXTREME_FIELDS] = {(uint8_t)call->value_slot, SLOT_LONG, SLOT_NESTED};
  Shape shape = shape_of(slots, EXTREME_FIELDS);
  self->scratch.size = 0;
  RowWriter nested = row_begin(&self->scratch, &shape, CHANGE_INSERT);
  put_optional(&nested, cell->has_value, cell->value);
  row_put_slot(&nested, (uint64_t)cell->count);
  row_put_null(&nested);
  row_put_scalar(writer, (Scalar){.text = row_end(&nested)});
}

void accumulators_put_saved(Accumulators *self, const Cell *cells, RowWriter *writer) {
  uint32_t end = writer->field + self->saved.count;
  for (uint32_t i = 0; i < self->count; i++) {
    const StreamCall *call = self->calls[i];
    if (saves_nested_row(call)) {
      put_nested_extreme(self, call, &cells[i], writer);
    } else if (saves_value(call)) {
      put_optional(writer, cells[i].has_value, cells[i].value);
    }
    if (saves_count(call)) {
      row_put_slot(writer, (uint64_t)cells[i].count);
    }
  }
  while (writer->field < end) {
    row_put_null(writer); /* distinct values are in states of their own */
  }
}

static void read_value(const Shape *shape, BinaryRow row, uint32_t field, Cell *cell) {
  cell->has_value = !field_is_null(row, field);
  if (cell->has_value) {
    cell->value = field_scalar(shape, row, field);
  }
}

void accumulators_read_saved(const Accumulators *self, const Shape *shape, BinaryRow row,
                             uint32_t field, Cell *cells) {
  for (uint32_t i = 0; i < self->count; i++) {
    const StreamCall *call = self->calls[i];
    cells[i] = (Cell){0};
    if (saves_nested_row(call) && !field_is_null(row, field)) {
      uint8_t slots[EXTREME_FIELDS] = {(uint8_t)call->value_slot, SLOT_LONG, SLOT_NESTED};
      Shape nested_shape = shape_of(slots, EXTREME_FIELDS);
      BinaryRow nested = field_bytes(shape, row, field);
      row_check(self->cache->context, &nested_shape, nested);
      read_value(&nested_shape, nested, 0, &cells[i]);
      cells[i].count = (int64_t)load64(field_slot(&nested_shape, nested, 1));
    } else if (saves_value(call)) {
      read_value(shape, row, field, &cells[i]);
    }
    field += saves_value(call);
    if (saves_count(call)) {
      cells[i].count = (int64_t)load64(field_slot(shape, row, field++));
    }
  }
}

void accumulators_adopt(Accumulators *self, StateEntry *entry) {
  self->scratch.size = 0;
  buffer_append(&self->scratch, entry->value, entry->value_size);
  BinaryRow row = {self->scratch.data, self->scratch.size};
  row_check(self->cache->context, &self->saved, row);
  Cell *cells = (Cell *)state_resize(self->cache, entry, cells_bytes(self));
  accumulators_read_saved(self, &self->saved, row, 0, cells);
  for (uint32_t i = 0; i < self->count; i++) {
    Cell borrowed = cells[i];
    cells[i].has_value = false;
    cell_assign(self, self->calls[i], &cells[i], borrowed.has_value ? &borrowed.value : NULL);
  }
}

void accumulators_encode(Accumulators *self, const StateEntry *entry, Buffer *out) {
  RowWriter writer = row_begin(out, &self->saved, CHANGE_INSERT);
  accumulators_put_saved(self, entry_cells(entry), &writer);
  row_end(&writer);
}
