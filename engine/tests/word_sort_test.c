/* The sort by words, on inputs of every size and skew. */
#include "base/word_sort.h"

#include "support.h"

static uint64_t draw_word(Fixture *fixture, int shape) {
  uint64_t bits = fixture_random(fixture);
  switch (shape) {
  case 0:
    return bits;
  case 1:
    return UINT64_MAX - bits % 7;
  case 2:
    return (uint64_t)1 << bits % 64;
  default:
    return bits >> fixture_random(fixture) % 64;
  }
}

static void items_ascend_and_ties_keep_their_order(void **state) {
  Fixture *fixture = *state;
  for (uint32_t count = 0; count < 100000; count += count / 2 + 1) {
    for (int shape = 0; shape < 4; shape++) {
      Worded *items = ARENA_NEW(&fixture->arena, Worded, count);
      uint64_t *words = ARENA_NEW(&fixture->arena, uint64_t, count);
      for (uint32_t i = 0; i < count; i++) {
        words[i] = draw_word(fixture, shape);
        items[i] = (Worded){words[i], i};
      }
      word_sort(fixture->context, items, ARENA_NEW(&fixture->arena, Worded, count), count);
      for (uint32_t i = 0; i < count; i++) {
        assert_true(items[i].word == words[items[i].payload]);
        assert_true(
            i == 0 || items[i - 1].word < items[i].word ||
            (items[i - 1].word == items[i].word && items[i - 1].payload < items[i].payload));
      }
      arena_reset(&fixture->arena);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {FIXTURE_TEST(items_ascend_and_ties_keep_their_order)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
