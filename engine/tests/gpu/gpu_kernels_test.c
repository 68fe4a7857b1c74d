/* The kernels that parse pages stay inside their buffers, whatever the bytes. */
#include <snappy-c.h>
#include <stdlib.h>

#include "gpu/kernels/decode.h"
#include "gpu/kernels/snappy.h"
#include "support.h"

enum {
  ROUNDS = 20000,
  MOST_BYTES = 600,
  READABLE_AFTER = 16
};

/* From malloc, so that a sanitizer sees each overrun. */
static Address exactly(size_t size) {
  return (Address)calloc(1, size);
}

static uint32_t below(Fixture *fixture, size_t limit) {
  return (uint32_t)((fixture_random(fixture) >> 8) % limit);
}

static void snappy_agrees_with_the_library(void **state) {
  Fixture *fixture = *state;
  for (uint32_t round = 0; round < ROUNDS; round++) {
    char text[MOST_BYTES];
    size_t size = 1 + below(fixture, MOST_BYTES);
    for (size_t i = 0, period = 1 + below(fixture, 90); i < size; i++) {
      text[i] = (char)(i < period || below(fixture, 50) == 0 ? below(fixture, 256)
                                                             : (uint8_t)text[i - period]);
    }
    char packed[2 * MOST_BYTES];
    size_t packed_size = sizeof packed;
    assert_int_equal(snappy_compress(text, size, packed, &packed_size), SNAPPY_OK);
    if (round % 2 == 1) {
      packed[below(fixture, packed_size)] = (char)below(fixture, 256);
    }
    size_t actual = size;
    bool is_valid =
        snappy_uncompress(packed, packed_size, text, &actual) == SNAPPY_OK && actual == size;
    Address input = exactly(packed_size + READABLE_AFTER);
    uint8_t *output = malloc(size);
    memcpy(AT(void, input), packed, packed_size);
    assert_int_equal(snappy_page(input, input + packed_size, output, size), is_valid);
    assert_true(!is_valid || memcmp(output, text, size) == 0);
    free(AT(void, input));
    free(output);
  }
}

static void random_pages_are_decoded_or_refused(void **state) {
  Fixture *fixture = *state;
  uint32_t refused = 0;
  for (uint32_t round = 0; round < ROUNDS; round++) {
    static const uint32_t widths[] = {4, 4, 8, 4, 9, 0, 0, 0, 0};
    uint32_t rows = 1 + below(fixture, 70);
    uint32_t size = below(fixture, MOST_BYTES);
    Page page = {.data = exactly(size + READABLE_AFTER),
                 .dictionary = exactly(3 * sizeof(Cell)),
                 .cells = exactly(rows * sizeof(Cell)),
                 .nulls = exactly(rows),
                 .places = exactly(rows * sizeof(uint32_t)),
                 .size = size,
                 .entry_count = 3,
                 .row_count = rows,
                 .definition = below(fixture, 3),
                 .layout = round % COUNT_OF(widths),
                 .width = widths[round % COUNT_OF(widths)]};
    for (uint32_t i = 0; i < size; i++) {
      AT(uint8_t, page.data)[i] = i % 4 > 0 && i < 8 ? 0 : (uint8_t)below(fixture, 2 << round % 8);
    }
    Status status = {0};
    decode_pages((Decoding){(Address)&status, (Address)&page}, 0);
    refused += status.troubles != 0;
    Address buffers[] = {page.data, page.dictionary, page.cells, page.nulls, page.places};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
      free(AT(void, buffers[i]));
    }
  }
  assert_in_range(refused, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

int main(void) {
  const struct CMUnitTest tests[] = {FIXTURE_TEST(snappy_agrees_with_the_library),
                                     FIXTURE_TEST(random_pages_are_decoded_or_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
