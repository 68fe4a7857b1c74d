/* What tasks share, used from several threads at once. `make test-threads` runs this under
 * ThreadSanitizer. */
#include <pthread.h>

#include "expr/key_filter.h"
#include "on_threads.h"
#include "plan.pb-c.h"

enum {
  ROWS = 20000
};

static Serac__Node range_node(Serac__Range *range) {
  Serac__Node node = SERAC__NODE__INIT;
  node.kind_case = SERAC__NODE__KIND_RANGE;
  node.range = range;
  return node;
}

static void queue_range(Fixture *fixture, int64_t count) {
  const int64_t chunk[] = {0, count};
  fixture_add_chunk(fixture, 0, (SeracBytes){(const uint8_t *)chunk, sizeof chunk});
}

/* A plan that joins multiples of a step to a shared table of the multiples of twice that. */
typedef struct {
  SeracPlan *plan;
  SeracShared *table;
} SharedJoin;

static SharedJoin share_join(Fixture *fixture, int64_t step) {
  Serac__Type type = SERAC__TYPE__INIT;
  type.kind = SERAC__TYPE__KIND__LONG;
  Serac__Expression column = SERAC__EXPRESSION__INIT;
  column.type = &type;
  column.kind_case = SERAC__EXPRESSION__KIND_COLUMN;
  Serac__Expression *keys[] = {&column};
  Serac__Range range = SERAC__RANGE__INIT;
  range.step = step * 2;
  Serac__Node source = range_node(&range);
  Serac__Plan plan = SERAC__PLAN__INIT;
  plan.root = &source;
  plan.batch_rows = 1000;
  Serac__SharedBuild build = SERAC__SHARED_BUILD__INIT;
  build.plan = &plan;
  build.n_keys = 1;
  build.keys = keys;
  uint8_t bytes[256];
  SeracError error;
  queue_range(fixture, ROWS);
  SeracShared *table = serac_shared_open(
      (SeracBytes){bytes, serac__shared_build__pack(&build, bytes)}, &fixture->host, &error);
  assert_true(serac_shared_build(table, &error));

  range.step = step;
  Serac__Join join = SERAC__JOIN__INIT;
  join.n_probe_keys = 1;
  join.probe_keys = keys;
  join.has_shared = true;
  join.n_output = 1;
  join.output = (uint32_t[]){1};
  Serac__Node root = SERAC__NODE__INIT;
  root.kind_case = SERAC__NODE__KIND_JOIN;
  root.join = &join;
  root.n_children = 2;
  root.children = (Serac__Node *[]){&source, &source};
  plan.root = &root;
  return (SharedJoin){
      serac_plan_parse((SeracBytes){bytes, serac__plan__pack(&plan, bytes)}, &error), table};
}

static SeracTask *open_task(Fixture *fixture, const SharedJoin *join, int64_t rows) {
  SeracError error;
  queue_range(fixture, rows);
  SeracTask *task =
      serac_task_open(join->plan, &fixture->host, &(const SeracShared *){join->table}, 1, &error);
  assert_non_null(task);
  return task;
}

static void count_matches(Fixture *fixture, const void *join) {
  SeracTask *task = open_task(fixture, join, ROWS);
  SeracError error;
  const struct ArrowArray *batch = NULL;
  int64_t rows = 0;
  while (serac_task_next_batch(task, &batch, &error) && batch != NULL) {
    rows += batch->length;
  }
  serac_task_close(task);
  assert_int_equal(rows, ROWS / 2);
}

static void tasks_share_a_plan_and_a_table(void **state) {
  const int64_t steps[] = {1, 1000003};
  for (size_t i = 0; i < COUNT_OF(steps); i++) {
    SharedJoin join = share_join(*state, steps[i]);
    fixture_run_on_threads(count_matches, &join);
    serac_plan_free(join.plan);
    serac_shared_free(join.table);
  }
}

static void *cancel(void *task) {
  serac_task_cancel(task);
  return NULL;
}

static void another_thread_cancels_an_endless_task(void **state) {
  SharedJoin join = share_join(*state, 1);
  SeracTask *task = open_task(*state, &join, INT64_MAX);
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, cancel, task), 0);
  SeracError error;
  const struct ArrowArray *batch = NULL;
  while (serac_task_next_batch(task, &batch, &error)) {
    assert_non_null(batch);
  }
  assert_int_equal(error.kind, SERAC_ERROR_CANCELLED);
  assert_int_equal(pthread_join(thread, NULL), 0);
  serac_task_close(task);
  serac_plan_free(join.plan);
  serac_shared_free(join.table);
}

static Vector some_strings(Fixture *fixture) {
  return fixture_batch(fixture, SCHEMA(T_STRING), "a;a key that is not inline;c").columns[0];
}

static void test_keys(Fixture *fixture, const void *filter) {
  Vector strings = some_strings(fixture);
  uint8_t *mask = ARENA_NEW(&fixture->arena, uint8_t, 3);
  key_filter_test(filter, &fixture->arena, &strings, 3, mask);
  assert_memory_equal(mask, "\1\1\1", 3);
  assert_int_not_equal(vector_new_dictionary_id(), vector_new_dictionary_id());
}

static void scans_share_a_key_filter(void **state) {
  Fixture *fixture = *state;
  Vector strings = some_strings(fixture);
  fixture_run_on_threads(test_keys, key_filter_build(fixture->context, &strings, 3, SIZE_MAX));
}

int main(void) {
  const struct CMUnitTest tests[] = {FIXTURE_TEST(tasks_share_a_plan_and_a_table),
                                     FIXTURE_TEST(another_thread_cancels_an_endless_task),
                                     FIXTURE_TEST(scans_share_a_key_filter)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
