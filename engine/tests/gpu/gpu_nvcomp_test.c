/* The differential tests, over the stand-ins for the driver and for nvCOMP. */
#include "differential.h"
#include "gpu/gpu.h"
#include "stand_in.h"
#include "support.h"

extern uint64_t stand_in_nvcomp_pages;
extern const char stand_in_nvcomp_name[];

static void nvcomp_took_the_pages(void **state) {
  (void)state;
  assert_true(stand_in_nvcomp_pages > 0);
  assert_int_equal(stand_in.snappy_pages, 0);
  assert_non_null(strstr(gpu_decompression_note(), stand_in_nvcomp_name));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(nvcomp_took_the_pages)};
  return run_differential_tests() || cmocka_run_group_tests(tests, NULL, NULL);
}
