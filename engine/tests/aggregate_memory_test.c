/* Aggregates of far more than their budget, of very large rows, and ones that are cancelled. */
#include "exec/aggregate/aggregate.h"
#include "exec/memory.h"
#include "support.h"
#include "vector/batch_bytes.h"
#include "vector/packed.h"

enum {
  BUDGET = 32 << 20,
  OVERCOMMIT = 8 << 20,
  MOST_USED = BUDGET + BUDGET / 2 + OVERCOMMIT
};

/* The columns that are generated. */
enum {
  NUMBER,
  TEXT /* starts with the number */
};

static const Type GENERATED[] = {{.kind = TYPE_LONG}, {.kind = TYPE_STRING}};
static const Type TEXTS = {.kind = TYPE_ARRAY, .child_count = 1, .children = &GENERATED[TEXT]};

/* Goes through the numbers below `distinct` a few times, with no memory to speak of. */
typedef struct {
  uint32_t distinct;
  uint32_t rounds;
  uint32_t stride; /* from one number to the next; it has no factor in common with `distinct` */
  int64_t spacing; /* each number is multiplied by this */
  uint32_t text_bytes;
} Series;

typedef struct {
  Operator base;
  Series series;
  uint64_t position;
} Generator;

static bool generate(Operator *base, Batch *batch) {
  Generator *self = (Generator *)base;
  Series series = self->series;
  uint32_t count = MIN(base->execution->batch_rows, 1 + (1 << 20) / (series.text_bytes + 1));
  count = (uint32_t)MIN(count, (uint64_t)series.distinct * series.rounds - self->position);
  int64_t *numbers = ARENA_NEW(&base->scratch, int64_t, count);
  StringView *texts = arena_allocate_zeroed(&base->scratch, sizeof(StringView) * count);
  for (uint32_t i = 0; i < count; i++) {
    numbers[i] = (int64_t)(self->position++ * series.stride % series.distinct) * series.spacing;
    if (series.text_bytes > 0) {
      uint8_t *bytes = arena_allocate_zeroed(&base->scratch, series.text_bytes);
      texts[i] = string_view(memcpy(bytes, &numbers[i], sizeof *numbers), series.text_bytes);
    }
  }
  Vector *columns = ARENA_NEW(&base->scratch, Vector, 2);
  columns[NUMBER] = vector_flat(T_LONG, numbers, NULL);
  columns[TEXT] = vector_flat(T_STRING, texts, NULL);
  *batch = (Batch){columns, 2, count, NULL};
  return count > 0;
}

static Expr *column(Fixture *fixture, uint32_t number) {
  return expr_column(fixture->context, GENERATED[number], number);
}

static Operator *aggregate_series(Fixture *fixture, Series series, uint32_t key,
                                  AggregateSpec spec) {
  Generator *source =
      operator_create(&fixture->execution, sizeof *source, (Schema){GENERATED, 2}, generate);
  source->series = series;
  spec.keys = (ExprList){CONTEXT_NEW(fixture->context, Expr *, 1), 1};
  spec.keys.items[0] = column(fixture, key);
  return aggregate_create(&source->base, spec);
}

static Operator *count_series(Fixture *fixture, Series series, uint32_t key, bool partial) {
  static const AggregateCall count = {.function = AGGREGATE_COUNT, .type.kind = TYPE_LONG};
  return aggregate_series(fixture, series, key, (AggregateSpec){{0}, &count, 1, partial, false});
}

static void limit_memory(Fixture *fixture) {
  fixture->budget_bytes = BUDGET;
  context_allow_overcommit(fixture->context, OVERCOMMIT);
}

static const Batch *next_bounded(Operator *aggregate) {
  const Batch *batch = operator_next(aggregate);
  if (batch != NULL && batch->row_count > 1) {
    assert_in_range(batch_bytes(batch, 0, batch->row_count), 1, BATCH_MAX_BYTES * 9 / 8);
  }
  return batch;
}

/* The number that a generated value of either column stands for. */
static uint32_t number_of(Series series, const Vector *values, uint32_t row) {
  return (uint32_t)(load64(vector_value_bytes(values, row).data) / (uint64_t)series.spacing);
}

/* Checks that each number's counts add up to the rounds. */
static void check_counts(Operator *aggregate, Series series) {
  uint8_t *counts = test_calloc(series.distinct, 1);
  for (const Batch *batch; (batch = next_bounded(aggregate)) != NULL;) {
    for (uint32_t row = 0; row < batch->row_count; row++) {
      uint64_t count = load64(vector_value(&batch->columns[1], row));
      assert_in_range(count, 1, series.rounds);
      counts[number_of(series, &batch->columns[0], row)] += count;
    }
  }
  for (uint32_t i = 0; i < series.distinct; i++) {
    assert_int_equal(counts[i], series.rounds);
  }
  test_free(counts);
}

static void check_spilled_counts(Series series, uint32_t key, bool partitioning) {
  Fixture *fixture = fixture_create();
  limit_memory(fixture);
  fixture->execution.tables.partitioning = partitioning;
  Operator *aggregate = count_series(fixture, series, key, false);
  check_counts(aggregate, series);
  assert_int_equal(aggregate->metrics->rows, series.distinct);
  assert_true(aggregate->metrics->spilled_bytes > 0);
  assert_in_range(context_peak_bytes(fixture->context), BUDGET / 2, MOST_USED);
  assert_in_range(context_used_bytes(fixture->context), 0, 1 << 20);
  assert_null(fixture->spill_files);
  fixture_destroy(fixture);
}

static void long_keys_stay_within_the_budget(void **state) {
  (void)state;
  check_spilled_counts((Series){30011, 2, 7919, 1, 3000}, TEXT, true);
}

static void partitions_stay_within_the_budget(void **state) {
  (void)state;
  check_spilled_counts((Series){1000003, 2, 7919, 1000003, 24}, TEXT, true);
}

/* Keys that span over 32 bits take 16 bytes a slot, so one doubling would pass the overcommit. */
static void an_index_asks_before_it_doubles(void **state) {
  (void)state;
  check_spilled_counts((Series){1200007, 1, 7919, 1000000007, 0}, NUMBER, false);
}

/* The first round ascends and needs no index, until the second begins. */
static void an_index_asks_before_it_is_first_made(void **state) {
  (void)state;
  check_spilled_counts((Series){1100009, 2, 1, 1000000007, 0}, NUMBER, false);
}

static void a_partial_aggregate_stays_within_the_budget(void **state) {
  Fixture *fixture = *state;
  limit_memory(fixture);
  Series series = {20011, 2, 7919, 1, 3000};
  Operator *partial = count_series(fixture, series, TEXT, true);
  check_counts(partial, series);
  assert_in_range(context_peak_bytes(fixture->context), 1, MOST_USED);
  assert_int_equal(fixture->spilled_bytes, 0);
}

static void finished_groups_make_way_for_their_reader(void **state) {
  Fixture *fixture = *state;
  Series series = {10007, 1, 7919, 1, 3000};
  Operator *aggregate = count_series(fixture, series, TEXT, false);
  assert_non_null(operator_next(aggregate));
  assert_true(context_used_bytes(fixture->context) > 30000000);
  assert_int_equal(fixture->spilled_bytes, 0);
  limit_memory(fixture);
  fixture->budget_bytes = BUDGET / 2;
  memory_give_back(&fixture->execution, 30000000);
  assert_non_null(operator_next(aggregate));
  assert_in_range(context_used_bytes(fixture->context), 1, BUDGET / 4);
  while (operator_next(aggregate) != NULL) {
  }
  assert_int_equal(aggregate->metrics->rows, series.distinct);
}

static void megabyte_keys_come_in_small_batches(void **state) {
  Fixture *fixture = *state;
  Series series = {23, 2, 7, 1, 2 << 20};
  check_counts(count_series(fixture, series, TEXT, false), series);
  assert_int_equal(fixture->spilled_bytes, 0);
  check_spilled_counts(series, TEXT, true);
}

static void check_megabyte_lists(Fixture *fixture) {
  Series series = {23, 30, 7, 1, 70000};
  AggregateCall list = {.function = AGGREGATE_LIST,
                        .type = TEXTS,
                        .argument = column(fixture, TEXT),
                        .finishes = true,
                        .value_type = T_STRING};
  Operator *aggregate =
      aggregate_series(fixture, series, NUMBER, (AggregateSpec){{0}, &list, 1, false, false});
  for (const Batch *batch; (batch = next_bounded(aggregate)) != NULL;) {
    Elements texts = unpack_elements(&fixture->arena, &batch->columns[1], batch->row_count);
    assert_int_equal(texts.offsets[batch->row_count], batch->row_count * series.rounds);
    for (uint32_t i = 0; i < batch->row_count * series.rounds; i++) {
      assert_int_equal(number_of(series, &texts.values, i),
                       number_of(series, &batch->columns[0], i / series.rounds));
    }
  }
  assert_int_equal(aggregate->metrics->rows, series.distinct);
}

static void megabyte_lists_come_in_small_batches(void **state) {
  check_megabyte_lists(*state);
}

static void megabyte_lists_spill(void **state) {
  Fixture *fixture = *state;
  limit_memory(fixture);
  check_megabyte_lists(fixture);
  assert_true(fixture->spilled_bytes > 0);
}

/* One batch of the input would make 64 MB of groups. */
static void thousands_of_aggregates_spill(void **state) {
  enum {
    AGGREGATES = 2000
  };
  Fixture *fixture = *state;
  limit_memory(fixture);
  fixture->execution.batch_rows = 4096;
  AggregateCall *sums = CONTEXT_NEW(fixture->context, AggregateCall, AGGREGATES);
  for (uint32_t i = 0; i < AGGREGATES; i++) {
    sums[i] =
        (AggregateCall){.function = AGGREGATE_SUM, .type = T_LONG, .argument = column(fixture, 0)};
  }
  Series series = {4001, 2, 7, 1, 0};
  Operator *aggregate = aggregate_series(fixture, series, NUMBER,
                                         (AggregateSpec){{0}, sums, AGGREGATES, false, false});
  for (const Batch *batch; (batch = next_bounded(aggregate)) != NULL;) {
    for (uint32_t row = 0; row < batch->row_count; row++) {
      assert_int_equal(number_of(series, &batch->columns[1 + row % AGGREGATES], row),
                       number_of(series, &batch->columns[0], row) * series.rounds);
    }
  }
  assert_int_equal(aggregate->metrics->rows, series.distinct);
  assert_true(fixture->spilled_bytes > 0);
}

static SeracHost plain_host;
static uint32_t writes;

static bool write_and_cancel(void *state, uint32_t file, SeracBytes bytes) {
  context_cancel(((Fixture *)state)->context);
  writes++;
  return plain_host.spill_write(state, file, bytes);
}

static void pull(void *source) {
  operator_next(source);
}

static void a_spill_stops_when_cancelled(void **state) {
  Fixture *fixture = *state;
  limit_memory(fixture);
  plain_host = fixture->host;
  fixture->host.spill_write = write_and_cancel;
  Operator *aggregate = count_series(fixture, (Series){30011, 1, 7, 1, 3000}, TEXT, false);
  assert_false(context_try(fixture->context, pull, aggregate));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_CANCELLED);
  assert_int_equal(writes, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(long_keys_stay_within_the_budget),
      cmocka_unit_test(partitions_stay_within_the_budget),
      cmocka_unit_test(an_index_asks_before_it_doubles),
      cmocka_unit_test(an_index_asks_before_it_is_first_made),
      FIXTURE_TEST(a_partial_aggregate_stays_within_the_budget),
      FIXTURE_TEST(finished_groups_make_way_for_their_reader),
      FIXTURE_TEST(megabyte_keys_come_in_small_batches),
      FIXTURE_TEST(megabyte_lists_come_in_small_batches),
      FIXTURE_TEST(megabyte_lists_spill),
      FIXTURE_TEST(thousands_of_aggregates_spill),
      FIXTURE_TEST(a_spill_stops_when_cancelled),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
