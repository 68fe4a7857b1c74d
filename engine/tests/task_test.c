/* The public interface, on a plan that returns a row source's one column. */
#include "support.h"

#include "plan.pb-c.h"

static SeracPlan *parse_plan(uint32_t batch_rows) {
  Serac__Type type = SERAC__TYPE__INIT;
  type.kind = SERAC__TYPE__KIND__LONG;
  Serac__Source source = SERAC__SOURCE__INIT;
  source.n_types = 1;
  source.types = (Serac__Type *[]){&type};
  Serac__Node node = SERAC__NODE__INIT;
  node.has_metrics = true;
  node.kind_case = SERAC__NODE__KIND_ROW_SOURCE;
  node.row_source = &source;
  Serac__Plan plan = SERAC__PLAN__INIT;
  plan.root = &node;
  plan.batch_rows = batch_rows;
  plan.has_metric_slots = true;
  plan.metric_slots = 1;
  uint8_t bytes[64];
  SeracError error;
  return serac_plan_parse((SeracBytes){bytes, serac__plan__pack(&plan, bytes)}, &error);
}

static void a_task_returns_arrow_batches_and_metrics(void **state) {
  Fixture *fixture = *state;
  const uint64_t rows[] = {16, 0, 41, 16, 0, 42};
  fixture_add_chunk(fixture, 0, (SeracBytes){(const uint8_t *)rows, sizeof rows});
  SeracPlan *plan = parse_plan(10);
  SeracError error;
  SeracTask *task = serac_task_open(plan, &fixture->host, NULL, 0, &error);
  const struct ArrowArray *batch = NULL;
  assert_true(serac_task_next_batch(task, &batch, &error));
  int64_t reserved_bytes = fixture->reserved_bytes;
  assert_true(serac_task_give_back(task, INT64_MAX, &error));
  assert_in_range(fixture->reserved_bytes, 1, reserved_bytes - 1);
  assert_int_equal(batch->length, 2);
  assert_int_equal(((const int64_t *)batch->children[0]->buffers[1])[1], 42);
  assert_true(serac_task_next_batch(task, &batch, &error));
  assert_null(batch);
  uint32_t slots = 0;
  assert_int_equal(serac_task_metrics(task, &slots)->rows, 2);
  assert_int_equal(slots, 1);
  serac_task_close(task);
  serac_plan_free(plan);
}

static void a_cancelled_task_fails_from_then_on(void **state) {
  Fixture *fixture = *state;
  SeracPlan *plan = parse_plan(10);
  SeracError error;
  SeracTask *task = serac_task_open(plan, &fixture->host, NULL, 0, &error);
  serac_task_cancel(task);
  for (int attempt = 0; attempt < 2; attempt++) {
    const struct ArrowArray *batch = NULL;
    error.kind = SERAC_ERROR_PLAN;
    assert_false(serac_task_next_batch(task, &batch, &error));
    assert_int_equal(error.kind, SERAC_ERROR_CANCELLED);
  }
  serac_task_close(task);
  serac_plan_free(plan);
}

static void bad_plans_and_an_empty_budget_are_errors(void **state) {
  Fixture *fixture = *state;
  SeracError error;
  assert_null(serac_plan_parse((SeracBytes){(const uint8_t *)"\xFF\xFF", 2}, &error));
  assert_int_equal(error.kind, SERAC_ERROR_PLAN);

  SeracPlan *plan = parse_plan(0);
  assert_null(serac_task_open(plan, &fixture->host, NULL, 0, &error));
  assert_non_null(strstr(error.message, "batches of 1 to"));
  fixture->budget_bytes = 0;
  assert_null(serac_task_open(plan, &fixture->host, NULL, 0, &error));
  assert_int_equal(error.kind, SERAC_ERROR_MEMORY);
  serac_plan_free(plan);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(a_task_returns_arrow_batches_and_metrics),
      FIXTURE_TEST(a_cancelled_task_fails_from_then_on),
      FIXTURE_TEST(bad_plans_and_an_empty_budget_are_errors),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
