#include "long_inputs.h"

#include "vector/batch_bytes.h"
#include "vector/store.h"

typedef struct {
  Operator base;
  LongInput size;
  uint32_t position;
} Source;

static bool source_step(Operator *self, Batch *batch) {
  Source *source = (Source *)self;
  uint32_t text_bytes = source->size.text_bytes;
  uint32_t count = 1 + (1 << 20) / (text_bytes + 8 * self->schema.count);
  count = MIN(MIN(count, self->execution->batch_rows), source->size.row_count - source->position);
  int64_t *numbers = ARENA_NEW(&self->scratch, int64_t, count);
  int64_t *keys = ARENA_NEW(&self->scratch, int64_t, count);
  StringView *texts = ARENA_NEW(&self->scratch, StringView, count);
  uint8_t *bytes = arena_allocate_zeroed(&self->scratch, (size_t)text_bytes * count);
  for (uint32_t i = 0; i < count; i++, bytes += text_bytes) {
    numbers[i] = source->position++;
    keys[i] = long_input_key(numbers[i]);
    texts[i] = string_view(memcpy(bytes, &numbers[i], sizeof *numbers), text_bytes);
  }
  Vector *columns = ARENA_NEW(&self->scratch, Vector, self->schema.count);
  for (uint32_t i = 0; i < self->schema.count; i++) {
    columns[i] = vector_flat(T_LONG, i == LONG_INPUT_KEY ? keys : numbers, NULL);
  }
  columns[LONG_INPUT_TEXT] = vector_flat(T_STRING, texts, NULL);
  *batch = (Batch){columns, self->schema.count, count, NULL};
  return count > 0;
}

Operator *long_input_source(Fixture *fixture, LongInput size) {
  uint32_t count = LONG_INPUT_COLUMNS + size.extra_columns;
  Type *types = ARENA_NEW(&fixture->arena, Type, count);
  for (uint32_t i = 0; i < count; i++) {
    types[i] = i == LONG_INPUT_TEXT ? T_STRING : T_LONG;
  }
  Source *source =
      operator_create(&fixture->execution, sizeof *source, (Schema){types, count}, source_step);
  source->size = size;
  return &source->base;
}

int64_t long_input_check_row(const Batch *batch, uint32_t row, LongInput size) {
  row = batch->selection == NULL ? row : batch->selection[row];
  uint64_t number = load64(vector_value(&batch->columns[LONG_INPUT_NUMBER], row));
  int64_t key = (int64_t)load64(vector_value(&batch->columns[LONG_INPUT_KEY], row));
  SeracBytes text = vector_value_bytes(&batch->columns[LONG_INPUT_TEXT], row);
  bool agrees = key == long_input_key((int64_t)number) && text.size == size.text_bytes &&
                load64(text.data) == number;
  for (uint32_t i = 0; i < size.extra_columns; i++) {
    agrees &= load64(vector_value(&batch->columns[LONG_INPUT_COLUMNS + i], row)) == number;
  }
  assert_true(agrees);
  return (int64_t)number;
}

const Batch *next_bounded_batch(Operator *source) {
  const Batch *batch = operator_next(source);
  if (batch != NULL && batch->row_count > 1) {
    assert_in_range(batch_bytes(batch, 0, batch->row_count), 0, BATCH_MAX_BYTES);
  }
  return batch;
}

void limit_memory(Fixture *fixture, int64_t bytes) {
  context_trim(fixture->context);
  fixture->budget_bytes = bytes;
  context_allow_overcommit(fixture->context, (uint64_t)bytes);
}

void assert_spilled_and_tidy(const Fixture *fixture) {
  assert_true(fixture->spilled_bytes > 0);
  assert_null(fixture->spill_files);
  assert_in_range(context_used_bytes(fixture->context), 0, 4 << 20);
}

Batch collect_spilling_at(Operator *source, uint32_t nth) {
  RowStore store;
  row_store_init(&store, source->context, source->schema);
  for (uint32_t pulls = 0;; pulls++) {
    source->execution->spill_threshold = pulls == nth;
    const Batch *batch = next_bounded_batch(source);
    if (batch == NULL) {
      source->execution->spill_threshold = 0;
      return row_store_batch(&store);
    }
    assert_in_range(batch->row_count, 1, source->execution->batch_rows);
    row_store_append(&store, batch);
  }
}

static struct {
  SeracHost host;
  int64_t calls_left;
} cancelling;

static void count_call(const Fixture *fixture) {
  if (--cancelling.calls_left == 0) {
    context_cancel(fixture->context);
  }
}

static bool cancelling_write(void *state, uint32_t file, SeracBytes bytes) {
  count_call(state);
  return cancelling.host.spill_write(state, file, bytes);
}

static bool cancelling_read(void *state, uint32_t file, uint64_t offset, size_t size,
                            uint8_t *destination) {
  count_call(state);
  return cancelling.host.spill_read(state, file, offset, size, destination);
}

void cancel_at_each_spill_call(void (*body)(void *fixture)) {
  bool passed = false;
  for (int64_t nth = 1; !passed; nth++) {
    Fixture *fixture = fixture_create();
    cancelling.host = fixture->host;
    cancelling.calls_left = nth;
    fixture->host.spill_write = cancelling_write;
    fixture->host.spill_read = cancelling_read;
    passed = context_try(fixture->context, body, fixture);
    if (passed) {
      assert_true(nth > 1 && cancelling.calls_left > 0);
    } else {
      assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_CANCELLED);
      assert_int_equal(cancelling.calls_left, 0);
    }
    fixture_destroy(fixture);
  }
}
