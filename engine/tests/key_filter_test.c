#include "drawn_rows.h"
#include "expr/key_filter.h"
#include "vector/store.h"

/* A filter on random draws from a pool, and which of the pool's values it holds. */
typedef struct {
  Vector pool;
  bool *present;
  KeyFilter *filter;
} Case;

static Case random_filter(Fixture *fixture, Vector pool, uint32_t count) {
  DrawnRows rows = {.row_count = count};
  drawn_add_column(fixture, &rows, pool, ORDER_RANDOM, true);
  bool *present = CONTEXT_NEW(fixture->context, bool, pool.entry_count);
  ColumnStore store;
  column_store_init(&store, fixture->context, pool.type);
  for (uint32_t i = 0; i < count; i++) {
    Vector value = drawn_value(&rows, 0, i);
    column_store_append(&store, &value, NULL, 1);
    if (rows.draws[0][i] != DRAWN_NULL) {
      present[rows.draws[0][i]] = true;
    }
  }
  Vector keys = column_store_vector(&store);
  KeyFilter *filter = key_filter_build(fixture->context, &keys, count, SIZE_MAX);
  column_store_release(&store);
  return (Case){pool, present, filter};
}

/* Checks that every key passes and no null does. Returns how many other values passed. */
static uint32_t count_false_positives(Fixture *fixture, Case test, Order order) {
  DrawnRows rows = {.row_count = 2000};
  drawn_add_column(fixture, &rows, test.pool, order, true);
  Operator *source = drawn_source(fixture, &rows);
  const int32_t *draw = rows.draws[0];
  uint32_t false_positives = 0;
  for (const Batch *batch = operator_next(source); batch != NULL; batch = operator_next(source)) {
    Vector keys = batch_column(&fixture->arena, batch, 0);
    uint8_t *mask = ARENA_NEW(&fixture->arena, uint8_t, batch->row_count);
    key_filter_test(test.filter, &fixture->arena, &keys, batch->row_count, mask);
    for (uint32_t i = 0; i < batch->row_count; i++, draw++) {
      if (*draw == DRAWN_NULL || test.present[*draw]) {
        assert_int_equal(mask[i], *draw != DRAWN_NULL);
      } else {
        false_positives += mask[i];
      }
    }
  }
  return false_positives;
}

static void keys_pass_and_few_others_do(void **state) {
  Fixture *fixture = *state;
  const Type types[] = {T_BOOLEAN, T_INT, T_LONG, T_DECIMAL(18, 2), T_STRING};
  for (uint32_t round = 0; round < 90; round++) {
    randomize_execution(fixture);
    Type type = types[round % 5];
    Spread spread = (Spread)(round % SPREAD_COUNT);
    uint32_t size = round % 2 ? 40 : 9000;
    Case test = random_filter(fixture, pool_create(fixture, type, size, spread), size / 2);
    bool exact = spread == SPREAD_DENSE && type.kind != TYPE_STRING;
    Order order = (Order)random_below(fixture, ORDER_COUNT);
    assert_in_range(
        count_false_positives(fixture, test, order == ORDER_SKEWED ? ORDER_RUNS : order), 0,
        exact ? 0 : 60);
  }
}

static void bounds_overlap_where_keys_lie(void **state) {
  Fixture *fixture = *state;
  for (Spread spread = SPREAD_DENSE; spread < SPREAD_COUNT; spread++) {
    Case test = random_filter(fixture, pool_create(fixture, T_LONG, 5000, spread), 60);
    uint32_t ruled_out = 0;
    for (int32_t first = 0; first < 5000; first++) {
      int32_t last = first + (int32_t)random_below(fixture, 100);
      last = MIN(last, 4999);
      bool expected = memchr(test.present + first, 1, (size_t)last - first + 1) != NULL;
      bool actual = key_filter_overlaps(test.filter, (int64_t)pool_integer(&test.pool, first),
                                        (int64_t)pool_integer(&test.pool, last));
      assert_true(spread == SPREAD_DENSE ? actual == expected : actual >= expected);
      ruled_out += !actual;
    }
    assert_true(ruled_out > 1000);
    assert_true(key_filter_overlaps(test.filter, INT64_MIN, INT64_MAX));
  }
}

static void a_filter_of_nulls_is_empty(void **state) {
  Fixture *fixture = *state;
  Batch nulls = fixture_batch(fixture, SCHEMA(T_LONG, T_STRING), "null|null;0|");
  for (uint32_t i = 0; i < 6; i++) {
    const Vector *keys = &nulls.columns[i % 2];
    KeyFilter *filter = key_filter_build(fixture->context, keys, i / 2, SIZE_MAX);
    uint8_t mask[2 + MEMORY_PADDING];
    key_filter_test(filter, &fixture->arena, keys, 2, mask);
    bool has_key = i / 2 == 2;
    assert_int_equal(mask[1], has_key);
    assert_int_equal(key_filter_is_empty(filter), !has_key);
    assert_int_equal(key_filter_overlaps(filter, INT64_MIN, INT64_MAX), has_key);
  }
}

static void a_filter_keeps_to_its_limit_and_still_passes_every_key(void **state) {
  enum {
    KEYS = 200000,
    LIMIT = 128 << 10
  };
  Fixture *fixture = *state;
  int64_t *values = CONTEXT_NEW(fixture->context, int64_t, KEYS);
  for (int64_t i = 0; i < KEYS; i++) {
    values[i] = i * 100;
  }
  Vector keys = vector_flat(T_LONG, values, NULL);
  int64_t before = context_used_bytes(fixture->context);
  KeyFilter *filter = key_filter_build(fixture->context, &keys, KEYS, LIMIT);
  assert_in_range(context_used_bytes(fixture->context) - before, LIMIT / 2, LIMIT + (33 << 10));
  uint8_t *mask = CONTEXT_NEW(fixture->context, uint8_t, KEYS);
  key_filter_test(filter, &fixture->arena, &keys, KEYS, mask);
  assert_null(memchr(mask, 0, KEYS));
}

static void build_and_test(void *fixture) {
  Case test = random_filter(fixture, pool_create(fixture, T_LONG, 100, SPREAD_LIMITS), 50);
  count_false_positives(fixture, test, ORDER_RANDOM);
}

static void every_failed_allocation_is_a_clean_error(void **state) {
  (void)state;
  fixture_fail_each_allocation(build_and_test);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(keys_pass_and_few_others_do),
      FIXTURE_TEST(bounds_overlap_where_keys_lie),
      FIXTURE_TEST(a_filter_of_nulls_is_empty),
      FIXTURE_TEST(a_filter_keeps_to_its_limit_and_still_passes_every_key),
      cmocka_unit_test(every_failed_allocation_is_a_clean_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
