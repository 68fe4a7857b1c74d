#include "base/cpu.h"
#include "support.h"
#include "vector/hash.h"

static void vector_code_hashes_as_portable_code_does(void **state) {
  Fixture *fixture = *state;
  for (uint32_t count = 0; count < 70; count++) {
    uint64_t words[70];
    uint32_t hashes[2][70] = {0};
    for (uint32_t i = 0; i < 70; i++) {
      words[i] = fixture_random(fixture);
      hashes[0][i] = (uint32_t)fixture_random(fixture);
      hashes[1][i] = hashes[0][i];
    }
    for (uint32_t simd = 0; simd < 2; simd++) {
      cpu_allow_simd(simd);
      hash_mix_words(words, count, hashes[simd]);
    }
    assert_memory_equal(hashes[0], hashes[1], sizeof hashes[0]);
  }
}

static void a_decimal_hashes_alike_in_either_width(void **state) {
  Fixture *fixture = *state;
  Batch batch = fixture_batch(fixture, SCHEMA(T_DECIMAL(38, 0)),
                              "0;-1;null;9223372036854775807;-9223372036854775807");
  Vector wide = vector_widen(&fixture->arena, batch.columns, 5);
  assert_int_not_equal(wide.storage, batch.columns->storage);
  assert_memory_equal(hash_vectors(&fixture->arena, batch.columns, 1, 5),
                      hash_vectors(&fixture->arena, &wide, 1, 5), 5 * sizeof(uint32_t));
}

/* Tables use the top bits of a hash, and partitions the bottom ones. */
static void evenly_spaced_keys_spread_evenly(void **state) {
  Fixture *fixture = *state;
  enum {
    KEYS = 1 << 15,
    BUCKETS = 256
  };
  uint64_t *words = ARENA_NEW(&fixture->arena, uint64_t, KEYS);
  for (uint32_t shift = 0; shift < 49; shift += 4) {
    for (uint64_t i = 0; i < KEYS; i++) {
      words[i] = i << shift;
    }
    Vector keys = vector_flat(T_LONG, words, NULL);
    const uint32_t *hashes = hash_vectors(&fixture->arena, &keys, 1, KEYS);
    uint32_t loads[2 * BUCKETS] = {0};
    for (uint32_t i = 0; i < KEYS; i++) {
      loads[hashes[i] >> 24]++;
      loads[BUCKETS + hashes[i] % BUCKETS]++;
    }
    for (uint32_t i = 0; i < 2 * BUCKETS; i++) {
      assert_in_range(loads[i], KEYS / BUCKETS / 2, KEYS / BUCKETS * 3 / 2);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(vector_code_hashes_as_portable_code_does),
      FIXTURE_TEST(a_decimal_hashes_alike_in_either_width),
      FIXTURE_TEST(evenly_spaced_keys_spread_evenly),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
