/* Aggregates, joins and shared objects, built from their messages. */
#include <pthread.h>

#include "plan/builder.h"
#include "support.h"

enum {
  THREADS = 4
};

static Serac__Type long_type = {.kind = SERAC__TYPE__KIND__LONG};
static Serac__Type string_type = {.kind = SERAC__TYPE__KIND__STRING};
static Serac__Expression number = {
    .type = &long_type, .kind_case = SERAC__EXPRESSION__KIND_COLUMN, .column = 0};
static Serac__Expression text = {
    .type = &string_type, .kind_case = SERAC__EXPRESSION__KIND_COLUMN, .column = 1};
static Serac__Expression *by_number[] = {&number};
static Serac__Expression *by_text[] = {&text};

static Operator *source(Fixture *fixture, const char *table) {
  return fixture_source(fixture, fixture_batch(fixture, SCHEMA(T_LONG, T_STRING), table));
}

static SharedContent share(Fixture *fixture, Serac__SharedBuild__Kind kind,
                           Serac__Expression **keys) {
  Builder builder = {.execution = &fixture->execution, .context = fixture->context};
  Serac__SharedBuild message = {.kind = kind, .n_keys = 1, .keys = keys};
  return build_shared(&builder, &message, source(fixture, "1|a;2|b;3|a;null|null"));
}

/* A join or an aggregate to build, and its rows. */
typedef struct {
  Fixture *fixture;
  SharedContent shared;
  const Serac__Join *join;
  const Serac__Aggregate *aggregate;
  const char *rows;
} Run;

static void build_and_drain(void *argument) {
  Run *run = argument;
  Fixture *fixture = run->fixture;
  Builder builder = {&fixture->execution, fixture->context, &run->shared, .shared_count = 1};
  Operator *input = source(fixture, "7|a;8|c;null|b;9|a");
  Operator *build = source(fixture, "4|c;5|a");
  Operator *root = run->join != NULL ? build_join(&builder, run->join, input, build)
                                     : build_aggregate(&builder, run->aggregate, input);
  run->rows = fixture_drain(fixture, root, true);
}

static void *run_on_thread(void *run) {
  build_and_drain(run);
  return NULL;
}

static void assert_refused(Run run) {
  assert_false(context_try(run.fixture->context, build_and_drain, &run));
  assert_int_equal(context_error(run.fixture->context)->kind, SERAC_ERROR_PLAN);
}

static void threads_probe_one_table_with_their_own_memory(void **state) {
  Fixture *fixture = *state;
  SharedContent shared = share(fixture, SERAC__SHARED_BUILD__KIND__JOIN_TABLE, by_text);
  context_fail_allocation(fixture->context, 1);
  Serac__Join join = {.kind = SERAC__JOIN__KIND__PROBE_OUTER,
                      .has_shared = true,
                      .n_probe_keys = 1,
                      .probe_keys = by_text,
                      .n_output = 2,
                      .output = (uint32_t[]){0, 2}};
  Run runs[THREADS];
  pthread_t threads[THREADS];
  for (uint32_t i = 0; i < THREADS; i++) {
    runs[i] = (Run){.fixture = fixture_create(), .shared = shared, .join = &join};
    assert_int_equal(pthread_create(&threads[i], NULL, run_on_thread, &runs[i]), 0);
  }
  for (uint32_t i = 0; i < THREADS; i++) {
    assert_int_equal(pthread_join(threads[i], NULL), 0);
    assert_string_equal(runs[i].rows, "7|1;7|3;8|null;9|1;9|3;null|2");
    fixture_destroy(runs[i].fixture);
  }
}

static void a_task_without_the_shared_table_builds_its_own(void **state) {
  Serac__Join join = {.has_shared = true,
                      .n_probe_keys = 1,
                      .probe_keys = by_text,
                      .n_build_keys = 1,
                      .build_keys = by_text,
                      .n_output = 2,
                      .output = (uint32_t[]){0, 2}};
  Run run = {.fixture = *state, .join = &join};
  build_and_drain(&run);
  assert_string_equal(run.rows, "7|5;8|4;9|5");
}

static void a_shared_filter_holds_its_keys(void **state) {
  const KeyFilter *filter =
      share(*state, SERAC__SHARED_BUILD__KIND__KEY_FILTER, by_number).key_filter;
  assert_true(key_filter_overlaps(filter, 3, 9));
  assert_false(key_filter_overlaps(filter, -9, 0));
}

static void malformed_joins_are_refused(void **state) {
  Fixture *fixture = *state;
  SharedContent table = share(fixture, SERAC__SHARED_BUILD__KIND__JOIN_TABLE, by_text);
  Serac__Join joins[] = {
      {.n_probe_keys = 0},
      {.kind = SERAC__JOIN__KIND__FULL_OUTER,
       .n_probe_keys = 1,
       .probe_keys = by_text,
       .keeps_order = true},
      {.n_probe_keys = 1, .probe_keys = by_number},
      {.n_probe_keys = 1, .probe_keys = by_text, .condition = &number},
      {.n_probe_keys = 1, .probe_keys = by_text, .n_output = 1, .output = (uint32_t[]){4}},
      {.kind = SERAC__JOIN__KIND__PROBE_SEMI,
       .n_probe_keys = 1,
       .probe_keys = by_text,
       .n_output = 1,
       .output = (uint32_t[]){2}},
      {.n_probe_keys = 1,
       .probe_keys = by_text,
       .n_output = 1,
       .output = (uint32_t[]){UINT32_MAX}}};
  for (uint32_t i = 0; i < COUNT_OF(joins); i++) {
    joins[i].has_shared = true;
    assert_refused((Run){.fixture = fixture, .shared = table, .join = &joins[i]});
  }
  assert_refused(
      (Run){.fixture = fixture, .join = &(Serac__Join){.n_probe_keys = 1, .probe_keys = by_text}});
}

static void aggregates_must_suit_their_arguments(void **state) {
  Serac__Aggregate__Call sum = {
      .function = SERAC__AGGREGATE__CALL__FUNCTION__SUM, .type = &long_type, .argument = &number};
  Serac__Aggregate aggregate = {.n_keys = 1,
                                .keys = by_text,
                                .n_aggregates = 1,
                                .aggregates = (Serac__Aggregate__Call *[]){&sum}};
  Run run = {.fixture = *state, .aggregate = &aggregate};
  build_and_drain(&run);
  assert_string_equal(run.rows, "a|16;b|0;c|8");
  sum.argument = &text;
  assert_refused(run);
  sum.argument = NULL;
  assert_refused(run);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(threads_probe_one_table_with_their_own_memory),
      FIXTURE_TEST(a_shared_filter_holds_its_keys),
      FIXTURE_TEST(a_task_without_the_shared_table_builds_its_own),
      FIXTURE_TEST(malformed_joins_are_refused),
      FIXTURE_TEST(aggregates_must_suit_their_arguments),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
