/* When holders are made to spill, with operators that hold memory and nothing else. */
#include "support.h"

#include "exec/memory.h"

enum {
  MEBIBYTE = 1 << 20,
  BLOCK_BYTES = MEBIBYTE / 2,
  MOST_BLOCKS = 256
};

/* Returns some rows, one at a time, and calls back before each as a source calls its host. */
typedef struct Ticker {
  Operator base;
  uint32_t remaining;
  void (*callback)(struct Ticker *self);
} Ticker;

/* Takes a block for each of its child's rows, and then returns rows for ever. */
typedef struct {
  Operator base;
  Operator *child;
  void *blocks[MOST_BLOCKS];
  uint32_t block_count;
  uint32_t spill_count;
} Hoarder;

static bool ticker_step(Operator *self, Batch *batch) {
  Ticker *ticker = (Ticker *)self;
  if (ticker->callback != NULL) {
    ticker->callback(ticker);
  }
  *batch = (Batch){.row_count = 1};
  return ticker->remaining-- > 0;
}

static bool hoarder_step(Operator *self, Batch *batch) {
  Hoarder *hoarder = (Hoarder *)self;
  while (operator_next(hoarder->child) != NULL) {
    void *block = context_allocate(self->context, BLOCK_BYTES);
    hoarder->blocks[hoarder->block_count++] = block;
  }
  *batch = (Batch){.row_count = 1};
  return true;
}

static size_t hoarded_bytes(void *state) {
  return (size_t)((Hoarder *)state)->block_count * BLOCK_BYTES;
}

static void drop_hoard(void *state) {
  Hoarder *hoarder = state;
  assert_false(hoarder->base.is_lending);
  while (hoarder->block_count > 0) {
    context_free(hoarder->base.context, hoarder->blocks[--hoarder->block_count]);
  }
  hoarder->spill_count++;
}

static Hoarder *hoard(Fixture *fixture, uint32_t mebibytes, void (*callback)(Ticker *)) {
  Execution *execution = &fixture->execution;
  Ticker *ticker = operator_create(execution, sizeof *ticker, (Schema){0}, ticker_step);
  ticker->remaining = mebibytes * (MEBIBYTE / BLOCK_BYTES);
  ticker->callback = callback;
  Hoarder *hoarder = operator_create(execution, sizeof *hoarder, (Schema){0}, hoarder_step);
  hoarder->child = &ticker->base;
  memory_add_holder(execution, (Holder){hoarder, &hoarder->base, hoarded_bytes, drop_hoard});
  return hoarder;
}

static Fixture *limited(void **state, int64_t budget_mebibytes, uint64_t overcommit_mebibytes) {
  Fixture *fixture = *state;
  fixture->budget_bytes = budget_mebibytes * MEBIBYTE;
  context_allow_overcommit(fixture->context, overcommit_mebibytes * MEBIBYTE);
  return fixture;
}

static void an_excess_is_freed_at_the_next_pull(void **state) {
  Fixture *fixture = limited(state, 10, 8);
  Hoarder *hoarder = hoard(fixture, 45, NULL);
  operator_next(&hoarder->base);
  assert_int_equal(hoarder->spill_count, 4);
  assert_int_equal(fixture->execution.spilled_memory_bytes, 40 * MEBIBYTE);
  assert_in_range(context_peak_bytes(fixture->context), 10 * MEBIBYTE, 11 * MEBIBYTE);
}

static void a_task_that_is_granted_nothing_still_writes_large_runs(void **state) {
  Fixture *fixture = limited(state, 0, 64);
  Hoarder *hoarder = hoard(fixture, 36, NULL);
  operator_next(&hoarder->base);
  assert_int_equal(hoarder->spill_count, 4);
  assert_true(memory_has_room(&fixture->execution, MEBIBYTE));
  assert_false(memory_has_room(&fixture->execution, (size_t)8 * MEBIBYTE));
}

static void allocate_twenty_mebibytes(void *fixture) {
  context_allocate(((Fixture *)fixture)->context, (size_t)19 * MEBIBYTE);
}

static void the_overcommit_has_a_limit(void **state) {
  Fixture *fixture = limited(state, 12, 8);
  assert_true(context_try(fixture->context, allocate_twenty_mebibytes, fixture));
  assert_false(context_try(fixture->context, allocate_twenty_mebibytes, fixture));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_MEMORY);
}

static void ask_for_room_at_the_end(Ticker *ticker) {
  if (ticker->remaining == 0) {
    assert_true(memory_has_room(ticker->base.execution, (size_t)15 * MEBIBYTE));
  }
}

static void room_is_made_by_waiting_holders_but_not_by_lending_ones(void **state) {
  Fixture *fixture = limited(state, 20, 8);
  Hoarder *waiting = hoard(fixture, 10, ask_for_room_at_the_end);
  operator_next(&waiting->base);
  assert_int_equal(waiting->spill_count, 1);
  Hoarder *lending = hoard(fixture, 10, NULL);
  operator_next(&lending->base);
  assert_false(memory_has_room(&fixture->execution, (size_t)15 * MEBIBYTE));
  assert_int_equal(lending->spill_count, 0);
}

static void give_back_at_the_end(Ticker *ticker) {
  if (ticker->remaining == 0) {
    memory_give_back(ticker->base.execution, (int64_t)8 * MEBIBYTE);
    assert_true(context_reserved_bytes(ticker->base.context) < MEBIBYTE);
  }
}

static void a_waiting_holder_spills_when_the_host_asks(void **state) {
  Hoarder *hoarder = hoard(limited(state, 20, 8), 10, give_back_at_the_end);
  operator_next(&hoarder->base);
  assert_int_equal(hoarder->spill_count, 1);
}

static void a_lending_holder_gives_on_credit_and_spills_at_its_next_pull(void **state) {
  Fixture *fixture = limited(state, 100, 8);
  Hoarder *hoarder = hoard(fixture, 60, NULL);
  operator_next(&hoarder->base);
  memory_give_back(&fixture->execution, INT64_MAX);
  assert_true(fixture->reserved_bytes < MEBIBYTE);
  assert_int_equal(hoarder->spill_count, 0);
  fixture->budget_bytes = MEBIBYTE;
  context_allocate(fixture->context, MEBIBYTE);
  operator_next(&hoarder->base);
  assert_int_equal(hoarder->spill_count, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(an_excess_is_freed_at_the_next_pull),
      FIXTURE_TEST(a_task_that_is_granted_nothing_still_writes_large_runs),
      FIXTURE_TEST(the_overcommit_has_a_limit),
      FIXTURE_TEST(room_is_made_by_waiting_holders_but_not_by_lending_ones),
      FIXTURE_TEST(a_waiting_holder_spills_when_the_host_asks),
      FIXTURE_TEST(a_lending_holder_gives_on_credit_and_spills_at_its_next_pull),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
