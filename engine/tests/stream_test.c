/* The cache of state must not show: an operator with a tiny one, that is also restarted, gives what
 * one with room for everything does. Flink's tests compare the results with its own. */
#include <stdio.h>

#include "stream_support.h"

enum {
  BATCHES = 60,
  BATCH_ROWS = 40,
  KEYS = 25,
  TINY_CACHE_BYTES = 12 << 10,
  LARGE_CACHE_BYTES = 1 << 30
};

static uint32_t KEY_FIELD = EVENT_KEY;

typedef struct {
  int32_t key;
  int64_t value;
  int64_t time;
} Event;

/* The live rows of an input. */
typedef struct {
  Event events[BATCHES * BATCH_ROWS];
  size_t count;
} Table;

static void draw_batch(Fixture *fixture, Table *table, bool retracts, int64_t time, Buffer *rows) {
  rows->size = 0;
  for (int i = 0; i < BATCH_ROWS; i++) {
    Change change = retracts && table->count > 0 && fixture_random(fixture) % 5 < 2 ? CHANGE_DELETE
                                                                                    : CHANGE_INSERT;
    Event event = {(int32_t)(fixture_random(fixture) % KEYS),
                   (int64_t)(fixture_random(fixture) % 40),
                   time - (int64_t)(fixture_random(fixture) % 30)};
    if (change == CHANGE_DELETE) {
      Event *old = &table->events[fixture_random(fixture) % table->count];
      event = *old;
      *old = table->events[--table->count];
    } else {
      table->events[table->count++] = event;
    }
    write_event(rows, change, event.key, event.value, event.time);
  }
}

/* Returns the checksum of the table that the results leave. */
static uint64_t run(Serac__StreamOperator message, bool retracts, bool is_cramped) {
  static Table tables[2];
  tables[0].count = tables[1].count = 0;
  Fixture *fixture = fixture_create();
  StreamHost host;
  stream_host_start(&host, fixture);
  message.has_cache_bytes = message.has_is_restored = true;
  message.cache_bytes = is_cramped ? TINY_CACHE_BYTES : LARGE_CACHE_BYTES;
  stream_host_open(&host, &message);
  Buffer rows = {.context = fixture->context};
  SeracError error;
  for (uint32_t i = 0; i < BATCHES; i++) {
    uint32_t input = i % (uint32_t)message.n_inputs;
    draw_batch(fixture, &tables[input], retracts, 10 * (int64_t)i, &rows);
    assert_true(stream_host_push(&host, input, (SeracBytes){rows.data, rows.size}, &error));
    if (is_cramped && i % 7 == 6) {
      assert_true(serac_stream_save(host.stream, false, &error));
    }
    if (is_cramped && i == 34) {
      message.is_restored = true;
      stream_host_open(&host, &message);
    }
  }
  assert_int_equal(host.loads > 0, is_cramped);
  assert_true(!is_cramped || serac_stream_held_bytes(host.stream) < 1 << 20);
  uint64_t checksum = stream_host_checksum(&host);
  serac_stream_close(host.stream);
  fixture_destroy(fixture);
  return checksum;
}

static void check_cache_is_hidden(Serac__StreamOperator message, bool retracts) {
  uint64_t expected = run(message, retracts, false);
  assert_int_not_equal(expected, 0);
  assert_int_equal(run(message, retracts, true), expected);
}

static Serac__StreamOperator keyed(size_t input_count, Serac__StreamOperator__KindCase kind,
                                   ProtobufCBinaryData output) {
  static uint8_t slots[] = {EVENT_SLOTS};
  static Serac__StreamInput input = SERAC__STREAM_INPUT__INIT;
  static Serac__StreamInput *inputs[] = {&input, &input};
  input.shape = (ProtobufCBinaryData){sizeof slots, slots};
  input.n_keys = 1;
  input.keys = &KEY_FIELD;
  Serac__StreamOperator message = SERAC__STREAM_OPERATOR__INIT;
  message.n_inputs = input_count;
  message.inputs = inputs;
  message.output = output;
  message.has_sends_before = message.sends_before = true;
  message.kind_case = kind;
  return message;
}

static Serac__StreamAggregate call(Serac__StreamAggregate__Function function, uint32_t field,
                                   Slot slot) {
  Serac__StreamAggregate aggregate = SERAC__STREAM_AGGREGATE__INIT;
  aggregate.function = function;
  aggregate.has_argument = field < EVENT_FIELDS;
  aggregate.argument = field;
  aggregate.value_slot = aggregate.result_slot = slot;
  return aggregate;
}

static void aggregates_with_maps_of_values(__attribute__((unused)) void **state) {
  Serac__StreamAggregate distinct_count =
      call(SERAC__STREAM_AGGREGATE__FUNCTION__COUNT, EVENT_TEXT, SLOT_LONG);
  Serac__StreamAggregate top =
      call(SERAC__STREAM_AGGREGATE__FUNCTION__MAXIMUM, EVENT_TEXT, SLOT_TEXT);
  top.has_retracts = top.retracts = top.has_values_state = true;
  top.values_state = 1;
  Serac__StreamAggregate rows =
      call(SERAC__STREAM_AGGREGATE__FUNCTION__COUNT, EVENT_FIELDS, SLOT_LONG);
  Serac__StreamDistinct distinct = SERAC__STREAM_DISTINCT__INIT;
  distinct.state = 2;
  distinct.n_aggregates = 1;
  distinct.aggregates = (uint32_t[]){0};
  Serac__StreamAggregates aggregates = SERAC__STREAM_AGGREGATES__INIT;
  aggregates.n_calls = aggregates.state_count = 3;
  aggregates.calls = (Serac__StreamAggregate *[]){&distinct_count, &top, &rows};
  aggregates.has_row_counter = true;
  aggregates.result_count = aggregates.row_counter = 2;
  aggregates.n_distincts = 1;
  aggregates.distincts = (Serac__StreamDistinct *[]){&distinct};
  aggregates.accumulators = SHAPE(SLOT_LONG, SLOT_NESTED, SLOT_LONG, SLOT_NESTED);
  Serac__StreamOperator message =
      keyed(1, SERAC__STREAM_OPERATOR__KIND_AGGREGATE, SHAPE(SLOT_INT, SLOT_LONG, SLOT_TEXT));
  message.aggregate = &aggregates;
  check_cache_is_hidden(message, true);
}

static void outer_joins(__attribute__((unused)) void **state) {
  Serac__StreamJoin__Side side = SERAC__STREAM_JOIN__SIDE__INIT;
  side.identity = SERAC__STREAM_JOIN__SIDE__IDENTITY__ROW;
  side.is_outer = true;
  Serac__StreamJoin join = SERAC__STREAM_JOIN__INIT;
  join.n_sides = 2;
  join.sides = (Serac__StreamJoin__Side *[]){&side, &side};
  Serac__StreamOperator message =
      keyed(2, SERAC__STREAM_OPERATOR__KIND_JOIN, SHAPE(EVENT_SLOTS, EVENT_SLOTS));
  message.join = &join;
  check_cache_is_hidden(message, true);
}

static Serac__StreamOperator top_rows(ProtobufCBinaryData output, bool adds_rank) {
  static Serac__StreamSortKey key = SERAC__STREAM_SORT_KEY__INIT;
  static Serac__StreamSortKey *order[] = {&key};
  static Serac__StreamTopN top = SERAC__STREAM_TOP_N__INIT;
  key.field = EVENT_TEXT;
  key.nulls_last = true;
  top.n_order = 1;
  top.order = order;
  top.first_rank = 1;
  top.last_rank = 9;
  top.adds_rank = adds_rank;
  Serac__StreamOperator message = keyed(1, SERAC__STREAM_OPERATOR__KIND_TOP_N, output);
  message.top_n = &top;
  return message;
}

static void top_rows_with_ties(__attribute__((unused)) void **state) {
  check_cache_is_hidden(top_rows(SHAPE(EVENT_SLOTS, SLOT_LONG), true), false);
  check_cache_is_hidden(top_rows(SHAPE(EVENT_SLOTS), false), false);
}

static void kept_rows(__attribute__((unused)) void **state) {
  Serac__StreamKeepRow rule = SERAC__STREAM_KEEP_ROW__INIT;
  rule.rule = SERAC__STREAM_KEEP_ROW__RULE__CHANGELOG;
  Serac__StreamOperator message =
      keyed(1, SERAC__STREAM_OPERATOR__KIND_KEEP_ROW, SHAPE(EVENT_SLOTS));
  message.keep_row = &rule;
  check_cache_is_hidden(message, true);
  message.kind_case = SERAC__STREAM_OPERATOR__KIND_MATERIALIZE;
  message.materialize = &(Serac__StreamMaterialize)SERAC__STREAM_MATERIALIZE__INIT;
  check_cache_is_hidden(message, true);
}

/* Gives rows of key 0 at some times, and returns "count start end;" for each window. */
static const char *windows_of(Serac__StreamOperator message, const int64_t *times, size_t count) {
  static char text[256];
  Fixture *fixture = fixture_create();
  StreamHost host;
  stream_host_start(&host, fixture);
  message.has_cache_bytes = true;
  message.cache_bytes = LARGE_CACHE_BYTES;
  stream_host_open(&host, &message);
  SeracError error;
  for (size_t i = 0; i < count; i++) {
    Buffer rows = {.context = fixture->context};
    write_event(&rows, CHANGE_INSERT, 0, 1, times[i]);
    assert_true(stream_host_push(&host, 0, (SeracBytes){rows.data, rows.size}, &error));
    assert_true(
        serac_stream_advance(host.stream, i + 1 < count ? times[i] - 20 : INT64_MAX, &error));
  }
  Shape shape = shape_of(message.output.data, message.output.len);
  size_t size = 0;
  for (SeracBytes rows = {host.results.data, host.results.size}; rows.size > 0;) {
    BinaryRow row = bytes_take_run(fixture->context, &rows);
    size += (size_t)snprintf(
        text + size, sizeof text - size, "%d %d %d;", (int)field_scalar(&shape, row, 1).number,
        (int)field_scalar(&shape, row, 2).number, (int)field_scalar(&shape, row, 3).number);
  }
  serac_stream_close(host.stream);
  fixture_destroy(fixture);
  return text;
}

static void windows_and_sessions_with_late_rows(__attribute__((unused)) void **state) {
  static const int64_t times[] = {-3, 17, 7, 41, 14, -9};
  Serac__StreamAggregate rows =
      call(SERAC__STREAM_AGGREGATE__FUNCTION__COUNT, EVENT_FIELDS, SLOT_LONG);
  Serac__StreamAggregates aggregates = SERAC__STREAM_AGGREGATES__INIT;
  aggregates.n_calls = aggregates.state_count = aggregates.result_count = 1;
  aggregates.has_row_counter = true;
  aggregates.calls = (Serac__StreamAggregate *[]){&rows};
  aggregates.accumulators = SHAPE(SLOT_LONG);
  Serac__StreamWindow window = SERAC__STREAM_WINDOW__INIT;
  window.aggregates = &aggregates;
  window.phase = SERAC__STREAM_WINDOW__PHASE__SINGLE;
  window.size = 20;
  window.slice = 10;
  window.time_field = EVENT_TIME;
  window.n_properties = 2;
  window.properties = (Serac__StreamWindow__Property[]){SERAC__STREAM_WINDOW__PROPERTY__START,
                                                        SERAC__STREAM_WINDOW__PROPERTY__END};
  Serac__StreamOperator message = keyed(1, SERAC__STREAM_OPERATOR__KIND_WINDOW,
                                        SHAPE(SLOT_INT, SLOT_LONG, SLOT_MILLIS, SLOT_MILLIS));
  message.window = &window;
  window.kind = SERAC__STREAM_WINDOW__KIND__HOP;
  assert_string_equal(windows_of(message, times, COUNT_OF(times)),
                      "1 -20 0;2 -10 10;2 0 20;2 10 30;1 30 50;1 40 60;");
  window.kind = SERAC__STREAM_WINDOW__KIND__CUMULATE;
  assert_string_equal(windows_of(message, times, COUNT_OF(times)),
                      "1 -20 0;1 0 10;2 0 20;1 40 50;1 40 60;");
  Serac__StreamSession session = SERAC__STREAM_SESSION__INIT;
  session.aggregates = &aggregates;
  session.gap = 10;
  session.time_field = EVENT_TIME;
  session.n_properties = window.n_properties;
  session.properties = window.properties;
  message.kind_case = SERAC__STREAM_OPERATOR__KIND_SESSION;
  message.session = &session;
  assert_string_equal(windows_of(message, times, COUNT_OF(times)), "5 -9 27;1 41 51;");
}

static void damaged_rows_are_errors(__attribute__((unused)) void **state) {
  Fixture *fixture = fixture_create();
  StreamHost host;
  stream_host_start(&host, fixture);
  Serac__StreamOperator message = top_rows(SHAPE(EVENT_SLOTS, SLOT_LONG), true);
  message.has_cache_bytes = true;
  message.cache_bytes = LARGE_CACHE_BYTES;
  Buffer rows = {.context = fixture->context};
  int failures = 0;
  for (int i = 0; i < 2000; i++) {
    stream_host_open(&host, &message);
    rows.size = 0;
    write_event(&rows, CHANGE_INSERT, 0, 20, 0);
    write_event(&rows, CHANGE_INSERT, 0, 3, 0);
    rows.data[fixture_random(fixture) % rows.size] = (uint8_t)fixture_random(fixture);
    SeracError error;
    if (!stream_host_push(&host, 0, (SeracBytes){rows.data, rows.size}, &error)) {
      assert_int_equal(error.kind, SERAC_ERROR_BLOCK);
      failures++;
    }
  }
  assert_in_range(failures, 100, 1000);
  serac_stream_close(host.stream);
  fixture_destroy(fixture);
}

static void wide_decimals_take_the_fewest_bytes(__attribute__((unused)) void **state) {
  const Int128 values[] = {
      0, -1, 127, 128, -128, -129, INT64_MIN, (Int128)INT64_MAX + 1, 1 - power_of_ten(38)};
  const size_t sizes[] = {1, 1, 1, 2, 1, 2, 8, 9, 16};
  for (size_t i = 0; i < COUNT_OF(values); i++) {
    uint8_t bytes[sizeof(Int128)];
    assert_int_equal(wide_decimal_write(values[i], bytes), sizes[i]);
    assert_true(wide_decimal_read((SeracBytes){bytes, sizes[i]}) == values[i]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(aggregates_with_maps_of_values),
      cmocka_unit_test(outer_joins),
      cmocka_unit_test(top_rows_with_ties),
      cmocka_unit_test(kept_rows),
      cmocka_unit_test(windows_and_sessions_with_late_rows),
      cmocka_unit_test(damaged_rows_are_errors),
      cmocka_unit_test(wide_decimals_take_the_fewest_bytes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
