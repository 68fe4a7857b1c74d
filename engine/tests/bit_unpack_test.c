#include "base/bit_unpack.h"
#include "base/cpu.h"
#include "support.h"

static uint32_t read_bit_by_bit(const uint8_t *packed, uint32_t width, uint32_t position) {
  uint32_t value = 0;
  for (uint32_t i = 0; i < width; i++) {
    uint32_t bit = position * width + i;
    value |= (uint32_t)(packed[bit / 8] >> bit % 8 & 1) << i;
  }
  return value;
}

static void check(Fixture *fixture, uint32_t width, uint32_t count) {
  size_t size = (width * count + 7) / 8;
  uint8_t *packed = context_allocate(fixture->context, size);
  for (size_t i = 0; i < size; i++) {
    packed[i] = (uint8_t)fixture_random(fixture);
  }
  size_t written = round_up(count, 8);
  for (int simd = 0; simd < 2; simd++) {
    uint32_t *values = CONTEXT_NEW(fixture->context, uint32_t, written + 1);
    values[written] = 12345;
    cpu_allow_simd(simd);
    bit_unpack(packed, width, count, values);
    for (uint32_t i = 0; i < count; i++) {
      assert_int_equal(values[i], read_bit_by_bit(packed, width, i));
    }
    assert_int_equal(values[written], 12345);
  }
}

static void both_paths_unpack_every_width(void **state) {
  static const uint32_t counts[] = {0, 1, 7, 8, 9, 63, 504, 1001};
  for (uint32_t width = 0; width <= 32; width++) {
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
      check(*state, width, counts[i]);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {FIXTURE_TEST(both_paths_unpack_every_width)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
