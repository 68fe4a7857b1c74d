/* Joins with spilling forced at any moment, and with their files failing. */
#include "exec/row_wise.h"
#include "join_case.h"

/* Passes batches on, and sets the spill threshold before one of its pulls. */
typedef struct {
  Operator base;
  Operator *input;
  uint32_t pulls_left;
  size_t threshold;
} Trigger;

static bool trigger_step(Operator *base, Batch *batch) {
  Trigger *self = (Trigger *)base;
  if (self->pulls_left-- == 0) {
    base->execution->spill_threshold = self->threshold;
  }
  const Batch *next = operator_relay(base, self->input);
  if (next != NULL) {
    *batch = *next;
  }
  return next != NULL;
}

static Operator *trigger(Operator *input, uint32_t pulls, size_t threshold) {
  Trigger *self = operator_create(input->execution, sizeof *self, input->schema, trigger_step);
  self->input = input;
  self->pulls_left = pulls;
  self->threshold = threshold;
  return &self->base;
}

typedef enum {
  WHILE_BUILDING,
  WHILE_PROBING,
  WHILE_RETURNING,
  MOMENT_COUNT
} Moment;

static Operator *spilling_join(JoinSpec spec, Moment moment, uint32_t pulls, size_t threshold) {
  if (moment == WHILE_BUILDING) {
    spec.build = trigger(spec.build, pulls, threshold);
  } else if (moment == WHILE_PROBING) {
    spec.probe = trigger(spec.probe, pulls, threshold);
  }
  Operator *join = join_create(spec);
  return moment == WHILE_RETURNING ? trigger(join, pulls, threshold) : join;
}

/* Out of order, a join that fails may also return rows from beyond the failure. */
static bool is_right(JoinAnswer actual, JoinAnswer expected, bool keeps_order) {
  return actual.fails == expected.fails &&
         (expected.fails && !keeps_order ? actual.row_count >= expected.row_count
                                         : strcmp(actual.rows, expected.rows) == 0);
}

/* Returns whether it spilled. */
static bool check_random_case(uint32_t seed, JoinKind kind, Moment moment) {
  static const uint32_t batch_sizes[] = {2, 3, 7, 30};
  static const size_t thresholds[] = {1, 1, 300, 1000};
  Fixture *fixture = fixture_create();
  fixture->random = (uint64_t)seed << 32;
  randomize_execution(fixture);
  fixture->execution.batch_rows = batch_sizes[random_below(fixture, COUNT_OF(batch_sizes))];
  JoinCase test = join_case_random(fixture, kind);
  test.shared = false;
  test.probe.row_count = MIN(test.probe.row_count, test.key_count == 0 ? 20 : 100);
  JoinSpec spec = join_case_spec(fixture, &test);
  spec.keeps_order = !join_marks_build(kind) && random_below(fixture, 2);
  bool in_order = spec.keeps_order || (join_filters_build(kind) && test.key_count == 0);
  uint32_t pulls = random_below(fixture, 4);
  Operator *join = spilling_join(spec, moment, pulls, thresholds[random_below(fixture, 4)]);
  JoinAnswer expected = join_case_expected(fixture, &test, join->schema, !in_order);
  if (!is_right(join_answer(fixture, join, !in_order), expected, spec.keeps_order)) {
    fail_msg("wrong rows with seed %u", seed);
  }
  assert_true(expected.fails || fixture->spill_files == NULL);
  bool has_spilled = fixture->spilled_bytes > 0;
  fixture_destroy(fixture);
  return has_spilled;
}

static void random_cases_match_the_reference_whenever_they_spill(void **state) {
  enum {
    ROUNDS = 40
  };
  (void)state;
  uint32_t seed = 0;
  for (JoinKind kind = JOIN_INNER; kind <= JOIN_PROBE_SINGLE; kind++) {
    for (Moment moment = WHILE_BUILDING; moment < MOMENT_COUNT; moment++) {
      uint32_t spilled = 0;
      for (uint32_t round = 0; round < ROUNDS; round++) {
        spilled += check_random_case(seed++, kind, moment);
      }
      assert_in_range(spilled, 3, ROUNDS);
    }
  }
}

static void a_probe_side_that_fails_does_so_after_the_rows_before_it(void **state) {
  Fixture *fixture = *state;
  fixture->execution.batch_rows = 2;
  fixture->execution.spill_threshold = 1;
  Schema schema = SCHEMA(T_LONG, T_LONG);
  Operator *rows = fixture_source(fixture, fixture_batch(fixture, schema, "8|2;9|3;4|4;5|0;6|3"));
  Expr **columns = first_columns(fixture, schema, 2).items;
  Expr *share = binary_call(fixture, "quotient", T_LONG, columns[0], columns[1]);
  Operator *build = fixture_source(fixture, fixture_batch(fixture, SCHEMA(T_LONG), "1;2;4;4"));
  JoinSpec spec = join_on_first(fixture, JOIN_PROBE_OUTER,
                                project_create(rows, (ExprList){&share, 1}), build, 1);
  spec.output = (const uint32_t[]){0, 1};
  spec.output_count = 2;
  spec.keeps_order = true;
  Operator *join = join_create(spec);
  JoinAnswer answer = join_answer(fixture, join, false);
  assert_string_equal(answer.rows, "4|4;4|4;3|null;1|1");
  assert_true(answer.fails);
  assert_int_not_equal(fixture->spilled_bytes, 0);
  assert_int_equal(join->metrics->spilled_bytes, fixture->spilled_bytes);
}

/* Read in chunks, they would take a pass over the probe rows for each batch of build rows. */
static void null_keys_do_not_gather_in_one_part(void **state) {
  enum {
    ROWS = 2000
  };
  Fixture *fixture = *state;
  fixture->execution.batch_rows = 20;
  fixture->execution.spill_threshold = 1;
  Vector null = vector_constant(&fixture->arena, T_LONG, (SeracBytes){0});
  Batch nulls = {&null, 1, ROWS, NULL};
  JoinSpec spec = join_on_first(fixture, JOIN_FULL_OUTER, fixture_source(fixture, nulls),
                                fixture_source(fixture, nulls), 1);
  assert_int_equal(join_answer(fixture, join_create(spec), false).row_count, 2 * ROWS);
  assert_in_range(fixture->spilled_bytes, 1, ROWS * 20); /* a pass writes a byte for each row */
}

/* Key 1 needs chunks, and the table is given up in the middle of the probe. */
static void run_spilling_joins(void *argument) {
  Fixture *fixture = argument;
  fixture->execution.batch_rows = 2;
  Schema schema = SCHEMA(T_INT, T_STRING);
  const JoinKind kinds[] = {JOIN_FULL_OUTER, JOIN_PROBE_ANTI};
  for (uint32_t i = 0; i < COUNT_OF(kinds); i++) {
    Batch probe = fixture_batch(fixture, schema, "1|a;2|b;1|a string that is long;4|d;null|e");
    Batch build = fixture_batch(fixture, schema, "1|f;1|g;1|another long string;2|i;3|j");
    JoinSpec spec = join_on_first(fixture, kinds[i], fixture_source(fixture, probe),
                                  fixture_source(fixture, build), 1);
    spec.output = (const uint32_t[]){1, 3};
    spec.keeps_order = kinds[i] == JOIN_PROBE_ANTI;
    spec.output_count = spec.keeps_order ? 1 : 2;
    fixture->execution.spill_threshold = 0;
    uint64_t spilled_before = fixture->spilled_bytes;
    JoinAnswer answer = join_answer(fixture, spilling_join(spec, WHILE_PROBING, 1, 1), false);
    assert_int_equal(answer.row_count, spec.keeps_order ? 2 : 10);
    assert_true(fixture->spilled_bytes > spilled_before);
  }
}

static void every_failed_allocation_read_or_write_is_a_clean_error(void **state) {
  (void)state;
  fixture_fail_each_allocation(run_spilling_joins);
  fixture_fail_each_call(run_spilling_joins);
}

static void build_shared_table(void *argument) {
  Fixture *fixture = argument;
  Operator *rows = fixture_source(fixture, fixture_batch(fixture, SCHEMA(T_LONG), "1;2;3"));
  join_table_build(rows, first_columns(fixture, rows->schema, 1), (JoinBounds){0});
}

static void a_shared_table_is_refused_at_the_threshold(void **state) {
  Fixture *fixture = *state;
  fixture->execution.spill_threshold = 100;
  assert_true(context_try(fixture->context, build_shared_table, fixture));
  fixture->execution.spill_threshold = 10;
  assert_false(context_try(fixture->context, build_shared_table, fixture));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_MEMORY);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_cases_match_the_reference_whenever_they_spill),
      FIXTURE_TEST(a_probe_side_that_fails_does_so_after_the_rows_before_it),
      FIXTURE_TEST(null_keys_do_not_gather_in_one_part),
      cmocka_unit_test(every_failed_allocation_read_or_write_is_a_clean_error),
      FIXTURE_TEST(a_shared_table_is_refused_at_the_threshold),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
