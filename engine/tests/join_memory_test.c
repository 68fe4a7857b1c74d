/* Joins that are much larger than their budget, and rows that are very wide. */
#include "exec/join/repeated_keys.h"
#include "exec/memory.h"
#include "join_case.h"
#include "vector/batch_bytes.h"

enum {
  BUDGET = 16 << 20,
  OVERCOMMIT = 8 << 20,
  ROWS = 300000,
  TEXT_BYTES = 300 /* so a side is six times the budget */
};

/* Rows of a key, their number, and a text that starts with that number. Keys are the numbers, but
 * for 0 in every `heavy_step`-th row. */
typedef struct {
  Operator base;
  int64_t next;
  int64_t count;
  int64_t heavy_step;
  uint32_t text_bytes;
} Counter;

static bool counter_step(Operator *base, Batch *batch) {
  Counter *self = (Counter *)base;
  uint32_t count = (uint32_t)MIN(self->count - self->next, self->text_bytes < 1000 ? 1024 : 2);
  int64_t *keys = ARENA_NEW(&base->scratch, int64_t, count);
  int64_t *numbers = ARENA_NEW(&base->scratch, int64_t, count);
  StringView *texts = ARENA_NEW(&base->scratch, StringView, count);
  for (uint32_t i = 0; i < count; i++) {
    numbers[i] = self->next++;
    keys[i] = numbers[i] % self->heavy_step == 0 ? 0 : numbers[i];
    uint8_t *text = arena_allocate_zeroed(&base->scratch, self->text_bytes);
    texts[i] = string_view(memcpy(text, &numbers[i], sizeof *numbers), self->text_bytes);
  }
  Vector *columns = ARENA_NEW(&base->scratch, Vector, 3);
  columns[0] = vector_flat(T_LONG, keys, NULL);
  columns[1] = vector_flat(T_LONG, numbers, NULL);
  columns[2] = vector_flat(T_STRING, texts, NULL);
  *batch = (Batch){columns, 3, count, NULL};
  return count > 0;
}

static Operator *counter(Fixture *fixture, int64_t count, int64_t heavy_step, uint32_t text_bytes) {
  static const Type types[] = {{.kind = TYPE_LONG}, {.kind = TYPE_LONG}, {.kind = TYPE_STRING}};
  Counter *self =
      operator_create(&fixture->execution, sizeof *self, (Schema){types, 3}, counter_step);
  self->count = count;
  self->heavy_step = heavy_step;
  self->text_bytes = text_bytes;
  return &self->base;
}

/* Returns the probe row's number, then the build row's number and text. */
static JoinSpec counter_join(Fixture *fixture, JoinKind kind, Operator *probe, Operator *build) {
  static const uint32_t output[] = {1, 4, 5};
  JoinSpec spec = join_on_first(fixture, kind, probe, build, 1);
  spec.output = output;
  spec.output_count = COUNT_OF(output);
  return spec;
}

typedef struct {
  int64_t rows;
  int64_t sums[2];  /* of the two numbers */
  int64_t descents; /* of the first */
  int64_t latest;
} Totals;

static void add_batch(Totals *totals, const Batch *batch) {
  assert_true(batch->row_count == 1 || batch_bytes(batch, 0, batch->row_count) <= BATCH_MAX_BYTES);
  for (uint32_t i = 0; i < batch->row_count; i++) {
    uint32_t row = batch->selection == NULL ? i : batch->selection[i];
    int64_t numbers[2] = {0};
    for (uint32_t side = 0; side < 2; side++) {
      if (!vector_is_null(&batch->columns[side], row)) {
        numbers[side] = *(const int64_t *)vector_value(&batch->columns[side], row);
      }
      totals->sums[side] += numbers[side];
    }
    SeracBytes text = vector_value_bytes(&batch->columns[2], row);
    assert_true(text.data == NULL || (int64_t)load64(text.data) == numbers[1]);
    totals->descents += numbers[0] < totals->latest;
    totals->latest = numbers[0];
  }
  totals->rows += batch->row_count;
}

static Totals add_rest(Totals totals, Operator *join) {
  for (const Batch *batch = operator_next(join); batch != NULL; batch = operator_next(join)) {
    add_batch(&totals, batch);
  }
  return totals;
}

static int64_t sum_below(int64_t count) {
  return count * (count - 1) / 2;
}

static Totals run_within_budget(Fixture *fixture, JoinSpec spec) {
  fixture->budget_bytes = BUDGET;
  context_allow_overcommit(fixture->context, OVERCOMMIT);
  Totals totals = add_rest((Totals){0}, join_create(spec));
  assert_in_range(context_peak_bytes(fixture->context), 1, BUDGET + BUDGET / 2 + OVERCOMMIT);
  return totals;
}

static void a_join_six_times_its_budget_keeps_its_order(void **state) {
  Fixture *fixture = *state;
  JoinSpec spec = counter_join(fixture, JOIN_INNER, counter(fixture, ROWS, ROWS, TEXT_BYTES),
                               counter(fixture, ROWS, ROWS, TEXT_BYTES));
  spec.keeps_order = true;
  Totals totals = run_within_budget(fixture, spec);
  assert_int_equal(totals.rows, ROWS);
  assert_int_equal(totals.sums[1], sum_below(ROWS));
  assert_int_equal(totals.descents, 0);
  assert_int_not_equal(fixture->spilled_bytes, 0);
}

static void half_the_build_rows_may_share_a_key(void **state) {
  Fixture *fixture = *state;
  JoinSpec spec = counter_join(fixture, JOIN_FULL_OUTER, counter(fixture, 1000, ROWS, 8),
                               counter(fixture, ROWS, 2, TEXT_BYTES));
  Totals totals = run_within_budget(fixture, spec);
  assert_int_equal(totals.rows, ROWS + 499); /* the even probe rows but 0 are alone */
  assert_int_equal(totals.sums[0], sum_below(1000));
  assert_int_equal(totals.sums[1], sum_below(ROWS));
  assert_int_not_equal(fixture->spilled_bytes, 0);
}

static void a_join_without_keys_may_exceed_its_budget(void **state) {
  Fixture *fixture = *state;
  JoinSpec spec = counter_join(fixture, JOIN_PROBE_OUTER, counter(fixture, 3, ROWS, 8),
                               counter(fixture, ROWS, ROWS, TEXT_BYTES));
  spec.probe_keys.count = spec.build_keys.count = 0;
  spec.condition = binary_call(fixture, "less", T_BOOLEAN, expr_column(fixture->context, T_LONG, 4),
                               expr_column(fixture->context, T_LONG, 1));
  Totals totals = run_within_budget(fixture, spec);
  assert_int_equal(totals.rows, 4); /* 0 and null, 1 and 0, 2 and 0, 2 and 1 */
  assert_int_equal(totals.sums[0], 5);
  assert_int_not_equal(fixture->spilled_bytes, 0);
}

static void the_table_is_given_back_in_the_middle_of_the_probe(void **state) {
  Fixture *fixture = *state;
  context_allow_overcommit(fixture->context, OVERCOMMIT);
  Operator *join =
      join_create(counter_join(fixture, JOIN_BUILD_OUTER, counter(fixture, ROWS / 4, ROWS, 8),
                               counter(fixture, ROWS / 2, ROWS, TEXT_BYTES)));
  Totals totals = {0};
  add_batch(&totals, operator_next(join));
  assert_true(fixture->spilled_bytes == 0 && fixture->reserved_bytes > (int64_t)2 * BUDGET);
  fixture->budget_bytes = BUDGET;
  memory_give_back(&fixture->execution, fixture->reserved_bytes - BUDGET);
  add_batch(&totals, operator_next(join));
  assert_in_range(context_used_bytes(fixture->context), 1, BUDGET);
  totals = add_rest(totals, join);
  assert_int_equal(totals.rows, ROWS / 2);
  assert_int_equal(totals.sums[0], sum_below(ROWS / 4));
  assert_int_equal(totals.sums[1], sum_below(ROWS / 2));
}

/* The condition copies both texts of each pair. */
static void repeated_long_strings_come_in_small_batches(void **state) {
  Fixture *fixture = *state;
  Context *context = fixture->context;
  JoinSpec spec = counter_join(fixture, JOIN_INNER, counter(fixture, 2, 1, 1 << 20),
                               counter(fixture, 20, 1, 1 << 20));
  spec.output = (const uint32_t[]){1, 4, 5, 2};
  spec.output_count = 4;
  Expr *text = expr_column(context, T_STRING, 2);
  Expr *both = binary_call(fixture, "concat", T_STRING, text, expr_column(context, T_STRING, 5));
  spec.condition = binary_call(fixture, "less", T_BOOLEAN, text, both);
  Totals totals = add_rest((Totals){0}, join_create(spec));
  assert_int_equal(totals.rows, 40);
  assert_int_equal(totals.sums[1], 2 * sum_below(20));
  assert_in_range(context_peak_bytes(context), 1, 64 << 20); /* all the copies would be 80 MiB */
}

static void thousands_of_columns_come_in_small_batches(void **state) {
  enum {
    COLUMNS = 2000,
    SIDE_ROWS = 40
  };
  Fixture *fixture = *state;
  Vector numbers = pool_create(fixture, T_LONG, SIDE_ROWS, SPREAD_DENSE);
  Vector *columns = CONTEXT_NEW(fixture->context, Vector, COLUMNS / 2);
  uint32_t *output = fill_ascending(CONTEXT_NEW(fixture->context, uint32_t, COLUMNS), 0, COLUMNS);
  for (uint32_t i = 0; i < COLUMNS / 2; i++) {
    columns[i] = numbers;
  }
  Batch side = {columns, COLUMNS / 2, SIDE_ROWS, NULL};
  for (size_t threshold = 0; threshold < 2; threshold++) {
    fixture->execution.spill_threshold = threshold;
    JoinSpec spec = join_on_first(fixture, JOIN_INNER, fixture_source(fixture, side),
                                  fixture_source(fixture, side), 0);
    spec.output = output;
    spec.output_count = COLUMNS;
    Operator *join = join_create(spec);
    for (const Batch *batch = operator_next(join); batch != NULL; batch = operator_next(join)) {
      assert_in_range(batch_bytes(batch, 0, batch->row_count), 1, BATCH_MAX_BYTES);
    }
    assert_int_equal(join->metrics->rows, SIDE_ROWS * SIDE_ROWS);
    assert_int_equal(fixture->spilled_bytes > 0, threshold);
  }
}

/* Both sides have the key 0 in every other row, and the left side's rows are counted. */
static int64_t count_with_a_frequent_key(Fixture *fixture, JoinKind kind, bool has_condition) {
  JoinSpec spec = join_on_first(fixture, kind, counter(fixture, ROWS, 2, sizeof(int64_t)),
                                counter(fixture, ROWS, 2, sizeof(int64_t)), 1);
  if (has_condition) {
    spec.condition =
        binary_call(fixture, "less", T_BOOLEAN,
                    expr_column(fixture->context, T_LONG, join_filters_probe(kind) ? 4 : 1),
                    expr_column(fixture->context, T_LONG, join_filters_probe(kind) ? 1 : 4));
  }
  Operator *join = join_create(spec);
  int64_t count = 0;
  for (const Batch *batch = operator_next(join); batch != NULL; batch = operator_next(join)) {
    count += batch->row_count;
  }
  return count;
}

/* Row 0 is less than the key's others. All pairs would be twenty billion. */
static void a_semi_join_leaves_a_row_at_its_first_match(void **state) {
  Fixture *fixture = *state;
  assert_int_equal(count_with_a_frequent_key(fixture, JOIN_PROBE_SEMI, true), ROWS / 2 - 1);
  assert_int_equal(count_with_a_frequent_key(fixture, JOIN_BUILD_SEMI, true), ROWS / 2 - 1);
  assert_int_equal(count_with_a_frequent_key(fixture, JOIN_BUILD_ANTI, true), ROWS / 2 + 1);
}

static void a_spilled_semi_join_drops_repeated_keys(void **state) {
  Fixture *fixture = *state;
  fixture->execution.spill_threshold = 1 << 20;
  assert_int_equal(count_with_a_frequent_key(fixture, JOIN_PROBE_SEMI, false), ROWS);
  assert_int_equal(count_with_a_frequent_key(fixture, JOIN_BUILD_SEMI, false), ROWS);
  assert_true(fixture->spilled_bytes > 0);

  Batch rows = fixture_batch(fixture, SCHEMA(T_INT), "1;null;1;2;null;1;2");
  KeptColumns kept =
      kept_columns_create(fixture->context, SCHEMA(T_INT),
                          (ExprList){(Expr *[]){expr_column(fixture->context, T_INT, 0)}, 1}, NULL);
  Batch thinned = without_repeated_keys(&fixture->arena, &kept, &rows);
  assert_string_equal(fixture_format(fixture, &thinned), "1;null;2;null");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(a_semi_join_leaves_a_row_at_its_first_match),
      FIXTURE_TEST(a_spilled_semi_join_drops_repeated_keys),
      FIXTURE_TEST(a_join_six_times_its_budget_keeps_its_order),
      FIXTURE_TEST(half_the_build_rows_may_share_a_key),
      FIXTURE_TEST(a_join_without_keys_may_exceed_its_budget),
      FIXTURE_TEST(the_table_is_given_back_in_the_middle_of_the_probe),
      FIXTURE_TEST(repeated_long_strings_come_in_small_batches),
      FIXTURE_TEST(thousands_of_columns_come_in_small_batches),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
