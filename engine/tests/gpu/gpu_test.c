/* The differential tests over the stand-in driver, and what only a stand-in can be made to do. */
#include "differential.h"
#include "gpu/device_slot.h"
#include "gpu/gpu.h"
#include "on_threads.h"
#include "sample.h"
#include "stand_in.h"

static const SampleLayout SNAPPY = {.codec = CODEC_SNAPPY};
static const Query JOIN = {.joins = {{JOIN_INNER, "(cast:long $1)", "$2"}},
                           .keys = "$17",
                           .aggregates = "(count) (sum $7)"};

static void snappy_had_its_own_kernel(void **state) {
  (void)state;
  assert_true(stand_in.snappy_pages > 0);
  assert_non_null(strstr(gpu_decompression_note(), "own kernel"));
}

static void a_task_uses_the_device_that_it_was_given(void **state) {
  Sample *sample = sample_create(*state, SNAPPY);
  sample_compare(sample, &JOIN, (Placement){.device = 1}, SAMPLE_ROWS, NULL);
  assert_int_equal(stand_in.latest_device, 1);
  sample_compare(sample, &JOIN, (Placement){.device = UNASSIGNED}, 0, "no GPU is assigned");
  sample_compare(sample, &JOIN, (Placement){.device = STAND_IN_DEVICES}, 0, "INVALID_DEVICE");
  sample_compare(sample, &JOIN, (Placement){.device = 9999}, 0, "past the limit");
}

static void a_device_is_found_by_its_uuid(void **state) {
  Sample *sample = sample_create(*state, SNAPPY);
  Placement instance = {.address = "MIG-abababab-abab-abab-abab-ababababab05"};
  sample_compare(sample, &JOIN, instance, SAMPLE_ROWS, NULL);
  assert_int_equal(stand_in.latest_device, 5);
  Placement whole = {.address = "GPU-ABABABAB-ABAB-ABAB-ABAB-ABABABABAB01"};
  sample_compare(sample, &JOIN, whole, SAMPLE_ROWS, NULL);
  assert_int_equal(stand_in.latest_device, 1);
  Placement hidden = {.address = "MIG-abababab-abab-abab-abab-ababababab55"};
  sample_compare(sample, &JOIN, hidden, 0, "ab55, is not among the 8");
  sample_compare(sample, &JOIN, (Placement){.address = "0:1"}, 0, "address '0:1'");
}

static void small_inputs_stay_on_the_cpu(void **state) {
  sample_compare(sample_create(*state, SNAPPY), &JOIN,
                 (Placement){.min_rows = SAMPLE_GROUP_ROWS + 1}, 0, "too small");
}

static void tasks_past_the_limit_stay_on_the_cpu(void **state) {
  Sample *sample = sample_create(*state, SNAPPY);
  char reason[REASON_BYTES] = "";
  DeviceSlot *slot = slot_take(device_open(0, reason), 1, reason);
  sample_compare(sample, &JOIN, (Placement){.tasks = 1}, 0, "its limit of 1");
  slot_leave(slot);
  sample_compare(sample, &JOIN, (Placement){.tasks = 1}, SAMPLE_ROWS, NULL);
}

static void a_device_that_miscounts_is_never_used(void **state) {
  Sample *sample = sample_create(*state, SNAPPY);
  stand_in.miscounts = true;
  sample_compare(sample, &JOIN, (Placement){.device = 2}, 0, "failed its self-check");
  stand_in.miscounts = false;
  sample_compare(sample, &JOIN, (Placement){.device = 2}, 0, "failed its self-check");
}

static void a_full_device_is_used_once_it_has_room(void **state) {
  Sample *sample = sample_create(*state, SNAPPY);
  stand_in.most_bytes = stand_in.held_bytes + (9 << 20);
  sample_compare(sample, &JOIN, (Placement){.device = 3}, 0, "out of memory");
  stand_in.most_bytes = 0;
  sample_compare(sample, &JOIN, (Placement){.device = 3}, SAMPLE_ROWS, NULL);
}

/* Returns how many rows the device took, or -1 if the task failed for lack of memory. */
static int64_t run_and_compare(Fixture *task, const Sample *sample, const char *expected) {
  QueryResult result = query_run(task, &JOIN, &sample->input, (Placement){.tasks = 4});
  if (result.has_failed) {
    assert_non_null(strstr(result.rows, "memory"));
    return -1;
  }
  assert_string_equal(result.rows, expected);
  return result.scan.gpu_rows;
}

static const char *expected_rows(Sample *sample) {
  query_share(sample->fixture, &JOIN, sample->built, &sample->input);
  return query_run(sample->fixture, &JOIN, &sample->input, (Placement){.device = ON_CPU}).rows;
}

static void any_call_of_the_driver_may_fail(void **state) {
  Sample *sample = sample_create(*state, SNAPPY);
  const char *expected = expected_rows(sample);
  uint32_t seen = 0; /* a bit for each number of row groups that the device took */
  for (uint64_t nth = 1; stand_in.calls_until_failure == 0; nth++) {
    stand_in.calls_until_failure = nth;
    Fixture *task = fixture_create();
    int64_t rows = run_and_compare(task, sample, expected);
    assert_true(rows >= 0);
    seen |= 1U << rows / SAMPLE_GROUP_ROWS;
    fixture_destroy(task);
  }
  stand_in.calls_until_failure = 0;
  assert_int_equal(seen, 15);
}

static void a_small_budget_leaks_no_slot(void **state) {
  Sample *sample = sample_create(*state, SNAPPY);
  const char *expected = expected_rows(sample);
  char reason[REASON_BYTES] = "";
  const Device *device = device_open(0, reason);
  for (int64_t rows = 0, budget = 1 << 20; rows < SAMPLE_ROWS; budget += 1 << 15) {
    Fixture *task = fixture_create();
    arena_allocate(&task->arena, 1 << 17);
    arena_reset(&task->arena);
    task->budget_bytes = budget;
    rows = run_and_compare(task, sample, expected);
    fixture_destroy(task);
    assert_int_equal(device->taken_slots, 0);
    assert_null(device->tables);
  }
}

typedef struct {
  const Sample *sample;
  const char *expected;
} Race;

static void run_on_a_thread(Fixture *task, const void *shared) {
  const Race *race = shared;
  assert_int_equal(run_and_compare(task, race->sample, race->expected), SAMPLE_ROWS);
}

static void tasks_share_a_device_and_its_tables(void **state) {
  Sample *sample = sample_create(*state, SNAPPY);
  Race race = {sample, expected_rows(sample)};
  for (int i = 0; i < 5; i++) {
    fixture_run_on_threads(run_on_a_thread, &race);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(snappy_had_its_own_kernel),
                                     FIXTURE_TEST(a_task_uses_the_device_that_it_was_given),
                                     FIXTURE_TEST(a_device_is_found_by_its_uuid),
                                     FIXTURE_TEST(small_inputs_stay_on_the_cpu),
                                     FIXTURE_TEST(tasks_past_the_limit_stay_on_the_cpu),
                                     FIXTURE_TEST(a_device_that_miscounts_is_never_used),
                                     FIXTURE_TEST(a_full_device_is_used_once_it_has_room),
                                     FIXTURE_TEST(any_call_of_the_driver_may_fail),
                                     FIXTURE_TEST(a_small_budget_leaks_no_slot),
                                     FIXTURE_TEST(tasks_share_a_device_and_its_tables)};
  return run_differential_tests() || cmocka_run_group_tests(tests, NULL, NULL);
}
