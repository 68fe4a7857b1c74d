/* Whenever an aggregate spills, it returns bit for bit what it would have otherwise. */
#include "aggregate_case.h"
#include "exec/aggregate/cardinality.h"
#include "exec/aggregate/group_store.h"
#include "varied_rows.h"

/* The columns after the keys. */
enum {
  ANY,
  RANK,
  REAL,
  INTEGER,
  DECIMAL
};

static const Type BINARY = {.kind = TYPE_BINARY};

typedef struct {
  DrawnRows rows;
  AggregateSpec spec;
  AggregateCall aggregates[32];
} FullCase;

static Expr *value_column(Fixture *fixture, const FullCase *test, uint32_t column) {
  column += test->spec.keys.count;
  return expr_column(fixture->context, test->rows.pools[column].type, column);
}

/* The result has the argument's type, until the caller changes it. */
static AggregateCall *add(Fixture *fixture, FullCase *test, AggregateFunction function,
                          uint32_t column) {
  Expr *argument = value_column(fixture, test, column);
  AggregateCall *aggregate = &test->aggregates[test->spec.aggregate_count++];
  *aggregate = (AggregateCall){.function = function,
                               .type = function >= AGGREGATE_LIST ? BINARY : argument->type,
                               .argument = argument,
                               .value_type = argument->type,
                               .relative_error = 0.1};
  return aggregate;
}

static AggregateCall *add_pair(Fixture *fixture, FullCase *test, AggregateFunction function,
                               uint32_t first, uint32_t second) {
  AggregateCall *aggregate = add(fixture, test, function, first);
  aggregate->others = (ExprList){CONTEXT_NEW(fixture->context, Expr *, 1), 1};
  aggregate->others.items[0] = value_column(fixture, test, second);
  return aggregate;
}

static void add_every_aggregate(Fixture *fixture, FullCase *test) {
  add(fixture, test, AGGREGATE_COUNT, ANY)->type = T_LONG;
  add(fixture, test, AGGREGATE_SUM, REAL);
  add(fixture, test, AGGREGATE_SUM, INTEGER);
  add(fixture, test, AGGREGATE_SUM, INTEGER)->mode = EVAL_TRY;
  add(fixture, test, AGGREGATE_SUM, DECIMAL);
  add(fixture, test, AGGREGATE_SUM, DECIMAL)->checks_at_end = true;
  for (AggregateFunction function = AGGREGATE_MIN; function <= AGGREGATE_LAST; function++) {
    add_pair(fixture, test, function, ANY, RANK);
    if (function != AGGREGATE_MIN_BY && function != AGGREGATE_MAX_BY) {
      add(fixture, test, function, ANY);
    }
  }
  for (AggregateFunction function = AGGREGATE_BIT_AND; function <= AGGREGATE_BIT_XOR; function++) {
    add(fixture, test, function, INTEGER);
  }
  add(fixture, test, AGGREGATE_MOMENTS, REAL)->extra_columns = 4;
  add_pair(fixture, test, AGGREGATE_CO_MOMENTS, REAL, REAL)->extra_columns = 5;
  for (AggregateFunction function = AGGREGATE_LIST; function <= AGGREGATE_QUANTILES; function++) {
    add(fixture, test, function, function <= AGGREGATE_MODE ? ANY : REAL);
  }
  AggregateCall *sketch = add(fixture, test, AGGREGATE_CARDINALITY, INTEGER);
  sketch->type = T_LONG;
  sketch->index_bits = LEAST_INDEX_BITS;
  sketch->extra_columns = sketch_words(LEAST_INDEX_BITS) - 1;
}

/* Strings, whose states have pieces, come most often. */
static Vector any_pool(Fixture *fixture) {
  return random_below(fixture, 2) ? pool_create(fixture, T_STRING, 50, SPREAD_SPARSE)
                                  : pool_random(fixture, 50);
}

/* Their sum depends on their order. */
static Vector inexact_reals(Fixture *fixture) {
  Vector pool = pool_create(fixture, T_DOUBLE, 500, SPREAD_DENSE);
  for (uint32_t i = 0; i < pool.entry_count; i++) {
    ((double *)pool.values)[i] *= i % 5 == 0 ? 1e9 / 7 : 0.1;
  }
  return pool;
}

static FullCase *full_case(Fixture *fixture, uint32_t row_count, uint32_t key_values) {
  Case drawn = {.rows.row_count = row_count, .key_count = 1 + random_below(fixture, 2)};
  Type key = random_below(fixture, 2) ? T_LONG : T_STRING;
  Spread spread = (Spread)random_below(fixture, SPREAD_COUNT);
  add_random_column(fixture, &drawn, pool_create(fixture, key, key_values, spread));
  if (drawn.key_count == 2) {
    add_random_column(fixture, &drawn, pool_random(fixture, 3));
  }
  add_random_column(fixture, &drawn, any_pool(fixture));
  add_random_column(fixture, &drawn, any_pool(fixture));
  add_random_column(fixture, &drawn, inexact_reals(fixture));
  add_random_column(fixture, &drawn, pool_create(fixture, T_LONG, 40, spread));
  add_random_column(fixture, &drawn, pool_create(fixture, T_DECIMAL(38, 0), 40, spread));
  FullCase *test = CONTEXT_NEW(fixture->context, FullCase, 1);
  test->rows = drawn.rows;
  test->spec.keys =
      first_columns(fixture, drawn_source(fixture, &test->rows)->schema, drawn.key_count);
  test->spec.aggregates = test->aggregates;
  add_every_aggregate(fixture, test);
  return test;
}

static Operator *aggregate_of(Fixture *fixture, const FullCase *test) {
  return aggregate_create(drawn_source(fixture, &test->rows), test->spec);
}

static void assert_as_unspilled(Fixture *fixture, const FullCase *test, Batch groups) {
  static const SortOrder orders[2];
  assert_null(fixture->spill_files);
  fixture->execution.spill_threshold = 0;
  uint64_t spilled_bytes = fixture->spilled_bytes;
  Batch expected = varied_collect(aggregate_of(fixture, test));
  assert_int_equal(fixture->spilled_bytes, spilled_bytes);
  SortKeys keys = {test->spec.keys, orders};
  varied_assert_equal(varied_sorted(fixture, &keys, groups),
                      varied_sorted(fixture, &keys, expected));
}

static void every_aggregate_survives_spilling(void **state) {
  (void)state;
  static const uint32_t key_values[] = {6, 40, 3000};
  for (uint64_t seed = 0; seed < 36; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed << 32;
    randomize_execution(fixture);
    fixture->execution.spill_threshold = seed % 2 ? 1 : 30000;
    FullCase *test = full_case(fixture, 2000, key_values[seed % 3]);
    Operator *aggregate = aggregate_of(fixture, test);
    assert_as_unspilled(fixture, test, varied_collect(aggregate));
    assert_true(aggregate->metrics->spilled_bytes > 0);
    fixture_destroy(fixture);
  }
}

/* Lists of hundreds of kilobytes are spilled apart from their keys. */
static void large_states_survive_spilling(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 3; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed << 32;
    fixture->execution.spill_threshold = 1 << 20;
    FullCase *test = full_case(fixture, 100000, 2);
    Operator *aggregate = aggregate_of(fixture, test);
    assert_as_unspilled(fixture, test, varied_collect(aggregate));
    assert_true(aggregate->metrics->spilled_bytes > 0);
    fixture_destroy(fixture);
  }
}

/* The moments at which a store can be spilled. */
typedef enum {
  WHILE_ADDING,
  WHILE_PARTITIONING,
  WHILE_RETURNING_PARTITIONS,
  WHILE_RETURNING,
  WHILE_LOADING,
  MOMENTS
} Moment;

typedef struct {
  Fixture *fixture;
  GroupStore store;
  uint32_t rarity; /* of spills, while rows are added */
  size_t waiting_bytes;
  uint32_t *spills; /* by moment */
} Driver;

static void spill_perhaps(Driver *driver, uint32_t rarity) {
  GroupStore *store = &driver->store;
  if (random_below(driver->fixture, rarity) > 0 || group_store_spillable_bytes(store) == 0) {
    return;
  }
  if (store->partitions != NULL) {
    driver->spills[store->returning == NULL ? WHILE_PARTITIONING : WHILE_RETURNING_PARTITIONS]++;
  } else if (store->is_loading || store->returning != NULL) {
    driver->spills[store->is_loading ? WHILE_LOADING : WHILE_RETURNING]++;
  } else {
    driver->spills[WHILE_ADDING]++;
  }
  group_store_spill(store);
  assert_int_equal(group_store_spillable_bytes(store), 0);
}

static void add_rows(Driver *driver, Operator *source, ExprList columns) {
  GroupStore *store = &driver->store;
  Arena *arena = &store->owner->scratch;
  for (const Batch *batch = operator_next(source); batch != NULL; batch = operator_next(source)) {
    arena_reset(arena);
    const Vector *values = expr_evaluate_list(columns, arena, batch);
    if (!group_store_uses_table(store)) {
      group_store_set_aside(store, values, batch->row_count);
    } else if (group_table_add(&store->table, arena, values, batch->row_count) != NULL &&
               driver->waiting_bytes > 0 && source->metrics->rows > 300) {
      store->partitions =
          partitions_create(source->execution, &store->table, store->rows, driver->waiting_bytes);
    }
    spill_perhaps(driver, driver->rarity);
  }
  group_store_close(store);
}

static Batch drive(Driver *driver, const FullCase *test) {
  Fixture *fixture = driver->fixture;
  ExprList columns = {CONTEXT_NEW(fixture->context, Expr *, 64), test->spec.keys.count};
  memcpy(columns.items, test->spec.keys.items, sizeof(Expr *) * columns.count);
  for (uint32_t i = 0; i < test->spec.aggregate_count; i++) {
    columns.items[columns.count++] = test->aggregates[i].argument;
    if (test->aggregates[i].others.count > 0) {
      columns.items[columns.count++] = test->aggregates[i].others.items[0];
    }
  }
  Type *types = CONTEXT_NEW(fixture->context, Type, columns.count);
  for (uint32_t i = 0; i < columns.count; i++) {
    types[i] = columns.items[i]->type;
  }
  Operator *owner = aggregate_of(fixture, test);
  group_store_init(&driver->store, owner, &test->spec, (Schema){types, columns.count});
  add_rows(driver, drawn_source(fixture, &test->rows), columns);
  RowStore groups;
  row_store_init(&groups, fixture->context, owner->schema);
  for (Batch batch = {0}; group_store_next(&driver->store, &batch); batch = (Batch){0}) {
    if (batch.row_count > 0) {
      row_store_append(&groups, &batch);
    }
    arena_reset(&owner->scratch);
    spill_perhaps(driver, 12);
  }
  return row_store_batch(&groups);
}

static void a_store_can_spill_at_any_moment(void **state) {
  (void)state;
  static const size_t waiting_bytes[] = {0, 200000, SIZE_MAX};
  uint32_t spills[MOMENTS] = {0};
  for (uint64_t seed = 0; seed < 24; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed << 36;
    fixture->execution.batch_rows = 100;
    FullCase *test = full_case(fixture, 3000, 1000);
    Driver driver = {.fixture = fixture,
                     .rarity = seed % 2 ? 20 : UINT32_MAX,
                     .waiting_bytes = waiting_bytes[seed % 3],
                     .spills = spills};
    assert_as_unspilled(fixture, test, drive(&driver, test));
    fixture_destroy(fixture);
  }
  for (Moment moment = WHILE_ADDING; moment < MOMENTS; moment++) {
    assert_true(spills[moment] >= 3);
  }
}

/* A threshold says that there is no room, but no holder is listed for it to spill. */
static void partitions_stop_grouping_when_memory_is_short(void **state) {
  Fixture *fixture = *state;
  fixture->execution.batch_rows = 100;
  FullCase *test = full_case(fixture, 3000, 1000);
  uint32_t spills[MOMENTS] = {0};
  Driver driver = {
      .fixture = fixture, .rarity = UINT32_MAX, .waiting_bytes = 200000, .spills = spills};
  fixture->execution.spill_threshold = 40000;
  assert_as_unspilled(fixture, test, drive(&driver, test));
  assert_int_equal(spills[WHILE_RETURNING_PARTITIONS], 0);
  assert_true(fixture->spilled_bytes > 0);
}

static void a_partial_aggregate_flushes_instead(void **state) {
  Fixture *fixture = *state;
  context_allow_overcommit(fixture->context, 1 << 20);
  fixture->execution.batch_rows = 64;
  fixture->execution.spill_threshold = 1;
  Case test = {.rows.row_count = 2000, .key_count = 1};
  drawn_add_column(fixture, &test.rows, pool_create(fixture, T_INT, 20, SPREAD_DENSE), ORDER_RANDOM,
                   true);
  add_random_aggregates(fixture, &test, true);
  Operator *partial = aggregate_case(fixture, &test, true, true);
  check_groups(fixture, &test, merge_partial(fixture, &test, partial));
  assert_true(partial->metrics->rows > 400);
  assert_int_equal(partial->metrics->spilled_bytes, 0);
}

static void partial_quantiles_spill_and_keep_their_answer(void **state) {
  Fixture *fixture = *state;
  FullCase *test = full_case(fixture, 5000, 20);
  test->spec.partial = true;
  fixture->execution.spill_threshold = 1;
  assert_as_unspilled(fixture, test, varied_collect(aggregate_of(fixture, test)));
  assert_true(fixture->spilled_bytes > 0);
}

static void drain(void *source) {
  while (operator_next(source) != NULL) {
  }
}

static void a_sum_overflows_with_the_same_operands(void **state) {
  Fixture *fixture = *state;
  fixture->execution.batch_rows = 2;
  fixture->execution.spill_threshold = 1;
  Schema schema = SCHEMA(T_INT, T_LONG);
  Batch rows = fixture_batch(fixture, schema, "1|9223372036854775800;2|5;1|8;1|-100");
  AggregateCall sum = {.function = AGGREGATE_SUM,
                       .type = T_LONG,
                       .argument = expr_column(fixture->context, T_LONG, 1),
                       .mode = EVAL_ANSI};
  AggregateSpec spec = {first_columns(fixture, schema, 1), &sum, 1, false, false};
  assert_false(
      context_try(fixture->context, drain, aggregate_create(fixture_source(fixture, rows), spec)));
  assert_true(fixture->spilled_bytes > 0);
  const SeracError *error = context_error(fixture->context);
  assert_int_equal(error->kind, SERAC_ERROR_VALUE);
  assert_int_equal(load64(error->operands[0].data), 9223372036854775800);
  assert_int_equal(load64(error->operands[1].data), 8);
}

/* Lists a few long strings by keys of which some share a part, so that every path is taken. */
static Operator *small_spilling_aggregate(Fixture *fixture) {
  enum {
    ROWS = 24,
    STRING_BYTES = 70000
  };
  int64_t *keys = ARENA_NEW(&fixture->arena, int64_t, ROWS);
  StringView *strings = ARENA_NEW(&fixture->arena, StringView, ROWS);
  const uint8_t *bytes = arena_allocate_zeroed(&fixture->arena, STRING_BYTES);
  for (uint32_t i = 0; i < ROWS; i++) {
    keys[i] = i % (ROWS / 2);
    strings[i] = string_view(bytes, i % 3 == 0 ? STRING_BYTES : 20);
  }
  Vector columns[] = {vector_flat(T_LONG, keys, NULL), vector_flat(T_STRING, strings, NULL)};
  Vector *kept = memcpy(ARENA_NEW(&fixture->arena, Vector, 2), columns, sizeof columns);
  Operator *source = fixture_source(fixture, (Batch){kept, 2, ROWS, NULL});
  AggregateCall *list = CONTEXT_NEW(fixture->context, AggregateCall, 1);
  *list = (AggregateCall){.function = AGGREGATE_LIST,
                          .type = BINARY,
                          .argument = expr_column(fixture->context, T_STRING, 1),
                          .value_type = T_STRING};
  fixture->execution.batch_rows = ROWS / 2;
  fixture->execution.spill_threshold = 1;
  return aggregate_create(
      source, (AggregateSpec){first_columns(fixture, source->schema, 1), list, 1, false, false});
}

static void run_small_case(void *argument) {
  Fixture *fixture = argument;
  Operator *aggregate = small_spilling_aggregate(fixture);
  drain(aggregate);
  assert_int_equal(aggregate->metrics->rows, 12);
  assert_true(fixture->execution.spill_file_count >= 5); /* two levels, and the large pieces */
  assert_null(fixture->spill_files);
}

static void every_failure_is_a_clean_error(void **state) {
  (void)state;
  fixture_fail_each_allocation(run_small_case);
  fixture_fail_each_call(run_small_case);
}

static SeracHost sound_host;
static uint32_t reads_until_damage;

static bool read_with_damage(void *state, uint32_t file, uint64_t offset, size_t size,
                             uint8_t *destination) {
  bool success = sound_host.spill_read(state, file, offset, size, destination);
  destination[size / 2] ^= --reads_until_damage == 0;
  return success;
}

static void every_damaged_read_is_noticed(void **state) {
  (void)state;
  bool passed = false;
  for (uint32_t nth = 1; !passed; nth++) {
    Fixture *fixture = fixture_create();
    sound_host = fixture->host;
    fixture->host.spill_read = read_with_damage;
    reads_until_damage = nth;
    passed = context_try(fixture->context, run_small_case, fixture);
    assert_true(passed == (reads_until_damage > 0));
    assert_true(passed ? nth > 1 : context_error(fixture->context)->kind == SERAC_ERROR_FILE);
    fixture_destroy(fixture);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_aggregate_survives_spilling),
      cmocka_unit_test(large_states_survive_spilling),
      cmocka_unit_test(a_store_can_spill_at_any_moment),
      FIXTURE_TEST(partitions_stop_grouping_when_memory_is_short),
      FIXTURE_TEST(a_partial_aggregate_flushes_instead),
      FIXTURE_TEST(partial_quantiles_spill_and_keep_their_answer),
      FIXTURE_TEST(a_sum_overflows_with_the_same_operands),
      cmocka_unit_test(every_failure_is_a_clean_error),
      cmocka_unit_test(every_damaged_read_is_noticed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
