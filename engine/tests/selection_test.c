/* Selection vectors from masks, on the vector path and the portable one. */
#include "support.h"

#include "base/cpu.h"
#include "vector/selection.h"

enum {
  MOST_ROWS = 100
};

static void check_case(Fixture *fixture, uint32_t count, uint32_t density, bool in_place) {
  uint8_t mask[MOST_ROWS];
  uint32_t rows[MOST_ROWS];
  uint32_t expected[MOST_ROWS];
  uint32_t wanted = 0;
  for (uint32_t i = 0; i < count; i++) {
    mask[i] = fixture_random(fixture) % 4 < density;
    rows[i] = 3 * i + 1;
    if (mask[i]) {
      expected[wanted++] = in_place ? rows[i] : i;
    }
  }
  assert_int_equal(selection_from_mask(mask, in_place ? rows : NULL, count, rows), wanted);
  assert_memory_equal(rows, expected, sizeof(uint32_t) * wanted);
}

static void every_length_and_density_selects_the_marked_rows(void **state) {
  for (int simd = 0; simd <= 1; simd++) {
    cpu_allow_simd(simd);
    for (uint32_t count = 0; count <= MOST_ROWS; count++) {
      for (uint32_t density = 0; density <= 4; density++) {
        check_case(*state, count, density, false);
        check_case(*state, count, density, true);
      }
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(every_length_and_density_selects_the_marked_rows),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
