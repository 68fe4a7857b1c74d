/* Memory accounting, errors, arenas and stores. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/spare_pages.h"
#include "vector/store.h"

static void allocate_a_megabyte(void *fixture) {
  context_allocate(((Fixture *)fixture)->context, 1 << 20);
}

static void passing_the_budget_is_a_clear_error(void **state) {
  Fixture *fixture = *state;
  fixture->budget_bytes = 3 << 19;
  assert_true(context_try(fixture->context, allocate_a_megabyte, fixture));
  assert_false(context_try(fixture->context, allocate_a_megabyte, fixture));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_MEMORY);
  assert_non_null(strstr(context_error(fixture->context)->message, "memory budget exceeded"));
}

static int64_t lent_bytes;

static bool lend_up_to_100_mebibytes(void *state, int64_t bytes) {
  (void)state;
  bool has_them = lent_bytes + bytes <= 100 << 20;
  lent_bytes += has_them ? bytes : 0;
  return has_them;
}

static void allocate_50_mebibytes(void *context) {
  context_allocate(context, 50 << 20);
}

static void only_what_passes_the_overcommit_is_borrowed(void **state) {
  (void)state;
  Fixture *fixture = fixture_create();
  Context *context = fixture->context;
  fixture->budget_bytes = 20 << 20;
  fixture->host.borrow = lend_up_to_100_mebibytes;
  assert_false(context_try(context, allocate_50_mebibytes, context));
  context_allow_overcommit(context, 10 << 20);
  context_allocate(context, 34 << 20);
  assert_int_equal(lent_bytes, 0);
  void *large = context_allocate(context, 80 << 20);
  assert_in_range(lent_bytes, 74 << 20, 80 << 20);
  assert_false(context_reserve_ahead(context, 0)); /* so whatever can spill still does */
  assert_false(context_try(context, allocate_50_mebibytes, context));
  context_free(context, large);
  assert_in_range(lent_bytes, 0, 4 << 20);
  assert_true(context_try(context, allocate_50_mebibytes, context));
  fixture_destroy(fixture);
  assert_int_equal(lent_bytes, 0);
}

static void freed_memory_returns_to_the_host(void **state) {
  Fixture *fixture = *state;
  void *large = context_allocate(fixture->context, 100 << 20);
  assert_true(fixture->reserved_bytes >= 100 << 20);
  context_free(fixture->context, large);
  assert_true(fixture->reserved_bytes <= 16 << 20);
  assert_int_equal(context_used_bytes(fixture->context), 0);
  assert_true(context_peak_bytes(fixture->context) >= 100 << 20);
}

static int64_t resident_bytes(void) {
  char sizes[64] = "";
  FILE *file = fopen("/proc/self/statm", "re");
  assert_non_null(fgets(sizes, sizeof sizes, file));
  assert_int_equal(fclose(file), 0);
  return strtol(strchr(sizes, ' '), NULL, 10) * sysconf(_SC_PAGESIZE);
}

static void freed_small_blocks_return_to_the_system(void **state) {
#ifdef __SANITIZE_ADDRESS__
  skip(); /* it keeps freed memory to catch its use */
#endif
  enum {
    BLOCK_BYTES = 64 << 10
  };
  Context *context = ((Fixture *)*state)->context;
  void *blocks[2048];
  for (size_t i = 0; i < COUNT_OF(blocks); i++) {
    blocks[i] = memset(context_allocate(context, BLOCK_BYTES), 1, BLOCK_BYTES);
  }
  int64_t before = resident_bytes();
  /* The last stays, so that malloc cannot merely shorten its heap. */
  for (size_t i = 0; i + 1 < COUNT_OF(blocks); i++) {
    context_free(context, blocks[i]);
  }
  assert_true(before - resident_bytes() > 64 << 20);
}

static void reallocation_keeps_contents_across_sizes(void **state) {
  Fixture *fixture = *state;
  static const size_t sizes[] = {100, 1 << 20, 3 << 20, 9 << 20, 5 << 20, 100};
  uint8_t *memory = memset(context_allocate(fixture->context, 100), 7, 100);
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    memory = context_reallocate(fixture->context, memory, sizes[i]);
    assert_int_equal(memory[0] + memory[99], 14);
    memory[sizes[i] + MEMORY_PADDING - 1] = 1;
  }
}

static void zeroed_memory_is_zero_after_reuse(void **state) {
  Fixture *fixture = *state;
  size_t size = 3 << 20;
  context_free(fixture->context, memset(context_allocate(fixture->context, size), 1, size));
  const uint8_t *zeros = context_allocate_zeroed(fixture->context, size);
  assert_null(memchr(zeros, 1, size));
}

static void count_call(void *calls) {
  *(int *)calls += 1;
}

static int deferred_calls;

static void defer_a_call(void *fixture) {
  context_defer(((Fixture *)fixture)->context, count_call, &deferred_calls);
}

static void a_deferred_call_runs_once_even_if_deferring_fails(void **state) {
  (void)state;
  for (uint64_t failing = 0; failing <= 1; failing++) {
    Fixture *fixture = fixture_create();
    deferred_calls = 0;
    context_fail_allocation(fixture->context, failing);
    assert_int_equal(context_try(fixture->context, defer_a_call, fixture), !failing);
    assert_int_equal(deferred_calls, failing);
    fixture_destroy(fixture);
    assert_int_equal(deferred_calls, 1);
  }
}

static void an_arena_stops_growing_when_its_work_repeats(void **state) {
  Fixture *fixture = *state;
  int64_t settled = 0;
  for (int round = 0; round < 5; round++) {
    arena_reset(&fixture->arena);
    for (size_t size = 1; size < 100000; size *= 3) {
      memset(arena_allocate(&fixture->arena, size), 1, size + MEMORY_PADDING);
    }
    settled = round == 1 ? context_used_bytes(fixture->context) : settled;
  }
  assert_int_equal(context_used_bytes(fixture->context), settled);
}

static void a_store_widens_decimals_and_starts_nulls_when_it_must(void **state) {
  Fixture *fixture = *state;
  Schema schema = SCHEMA(T_DECIMAL(38, 0), T_STRING);
  const char *table = "-1|a string of over twelve bytes;null|;-99999999999999999999999|null;4|b";
  Batch narrow = fixture_batch(fixture, schema, "-1|x");
  Batch widened = fixture_batch(fixture, schema, table);
  assert_int_equal(narrow.columns[0].storage, STORAGE_INT64);
  assert_null(narrow.columns[0].nulls);
  assert_int_equal(widened.columns[0].storage, STORAGE_INT128);
  assert_string_equal(fixture_format(fixture, &widened), table);
}

/* Spare pages come back dirty and in any order, so blocks are soon made of many mappings. */
static void blocks_made_of_spare_pages_behave_as_new_ones(void **state) {
  Fixture *fixture = *state;
  serac_keep_spare_memory(24 << 20);
  uint8_t *blocks[4] = {0};
  size_t sizes[4] = {0};
  for (uint32_t step = 0; step < 120; step++) {
    uint32_t which = step * 7 % 9 % 4;
    size_t size = (size_t)(1 + step * 13 % 11) << 20;
    for (size_t i = 0; i < sizes[which]; i += 4093) {
      assert_int_equal(blocks[which][i], which + 1);
    }
    size_t kept = step % 3 == 0 ? 0 : MIN(size, sizes[which]);
    if (kept == 0) {
      context_free(fixture->context, blocks[which]);
      blocks[which] = context_allocate_zeroed(fixture->context, size);
      assert_null(memchr(blocks[which], (int)(step % 4 + 1), size));
    } else {
      blocks[which] = context_reallocate(fixture->context, blocks[which], size);
    }
    memset(blocks[which] + kept, (int)which + 1, size - kept);
    sizes[which] = size;
    if (step == 90) {
      serac_keep_spare_memory(0);
      assert_false(spare_pages_any());
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(passing_the_budget_is_a_clear_error),
      cmocka_unit_test(only_what_passes_the_overcommit_is_borrowed),
      FIXTURE_TEST(freed_memory_returns_to_the_host),
      FIXTURE_TEST(freed_small_blocks_return_to_the_system),
      FIXTURE_TEST(reallocation_keeps_contents_across_sizes),
      FIXTURE_TEST(zeroed_memory_is_zero_after_reuse),
      FIXTURE_TEST(blocks_made_of_spare_pages_behave_as_new_ones),
      cmocka_unit_test(a_deferred_call_runs_once_even_if_deferring_fails),
      FIXTURE_TEST(an_arena_stops_growing_when_its_work_repeats),
      FIXTURE_TEST(a_store_widens_decimals_and_starts_nulls_when_it_must),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
