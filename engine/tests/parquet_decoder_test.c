/* The decoders alone, on widths and patterns that small files do not reach. */
#include "parquet/hybrid.h"
#include "parquet/pick.h"
#include "scan_table.h"

enum {
  COUNT = 3000
};

/* About `share` in a hundred of the next `span` values. */
static Pick random_pick(Fixture *fixture, uint32_t span, uint32_t share) {
  uint32_t *positions = ARENA_NEW(&fixture->arena, uint32_t, span);
  uint32_t count = 0;
  for (uint32_t i = 0; i < span; i++) {
    positions[count] = i;
    count += random_below(fixture, 100) < share;
  }
  return (Pick){span, positions, count, false};
}

static void check_runs(Fixture *fixture, Hybrid *hybrid, const uint64_t *expected) {
  uint32_t *found = ARENA_NEW(&fixture->arena, uint32_t, COUNT);
  for (uint32_t start = 0, span = 0; start < COUNT; start += span) {
    span = random_below(fixture, 200);
    span = MIN(span, COUNT - start);
    bool all = random_below(fixture, 2) == 0;
    Pick pick = random_pick(fixture, span, all ? 100 : 20);
    if (all) {
      hybrid_read(hybrid, span, found);
    } else {
      hybrid_pick(hybrid, span, pick.positions, pick.count, found);
    }
    for (uint32_t i = 0; i < pick.count; i++) {
      assert_int_equal(found[i], expected[start + pick.positions[i]]);
    }
  }
}

static void runs_of_every_width_are_read_and_picked(void **state) {
  Fixture *fixture = *state;
  Source source = {.context = fixture->context, .location = "runs"};
  for (uint32_t width = 0; width <= 32; width++) {
    uint64_t values[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
      bool repeated = i % 150 > 110;
      values[i] = repeated ? values[i - 1] : fixture_random(fixture) % ((uint64_t)1 << width);
    }
    Buffer runs = {.context = fixture->context};
    put_hybrid(&runs, values, COUNT, width);
    Hybrid hybrid = hybrid_start(&source, (SeracBytes){runs.data, runs.size}, width);
    check_runs(fixture, &hybrid, values);
  }
}

static void read_one_more(void *hybrid) {
  uint32_t values[32];
  hybrid_read(hybrid, 1, values);
}

static void a_cut_run_gives_the_values_that_it_has(void **state) {
  Fixture *fixture = *state;
  Source source = {.context = fixture->context, .location = "runs"};
  const uint8_t runs[3 + MEMORY_PADDING] = {3, 0x88, 0xC6}; /* 0 to 7 in three bits, less a byte */
  Hybrid hybrid = hybrid_start(&source, (SeracBytes){runs, 3}, 3);
  uint32_t values[32];
  hybrid_read(&hybrid, 5, values);
  assert_memory_equal(values, ((uint32_t[]){0, 1, 2, 3, 4}), 5 * sizeof *values);
  assert_false(context_try(fixture->context, read_one_more, &hybrid));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_FILE);
}

static void picks_of_any_density_copy_the_right_values(void **state) {
  Fixture *fixture = *state;
  static const size_t widths[] = {1, 4, 8, 16};
  uint8_t *values = ARENA_NEW(&fixture->arena, uint8_t, COUNT * 16);
  for (size_t i = 0; i < (size_t)COUNT * 16; i++) {
    values[i] = (uint8_t)fixture_random(fixture);
  }
  for (uint32_t share = 0; share <= 100; share += 2) {
    Pick pick = random_pick(fixture, COUNT, share);
    for (const size_t *width = widths; width < widths + COUNT_OF(widths); width++) {
      const uint8_t *picked = pick_values(pick, &fixture->arena, *width, values);
      for (size_t i = 0; i < pick.count; i++) {
        assert_memory_equal(picked + i * *width, values + pick.positions[i] * *width, *width);
      }
    }
  }
  const uint32_t with_repeats[] = {0,  0,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11,
                                   12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23};
  Pick pick = {24, with_repeats, 24, true};
  assert_memory_equal((const uint8_t *)pick_values(pick, &fixture->arena, 4, values) + 4, values,
                      4);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(runs_of_every_width_are_read_and_picked),
      FIXTURE_TEST(a_cut_run_gives_the_values_that_it_has),
      FIXTURE_TEST(picks_of_any_density_copy_the_right_values),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
