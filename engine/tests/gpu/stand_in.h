/* What tests can make the stand-in for the CUDA driver do. It has STAND_IN_DEVICES devices. */
#ifndef SERAC_TESTS_GPU_STAND_IN_H
#define SERAC_TESTS_GPU_STAND_IN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  STAND_IN_DEVICES = 8
};

typedef struct {
  uint64_t calls_until_failure; /* zero for never */
  size_t most_bytes;            /* of all allocations; zero for no limit */
  size_t held_bytes;
  bool miscounts;        /* a group's first total comes out one too high */
  int latest_device;     /* whose context was last made current */
  uint64_t snappy_pages; /* that Serac's own kernel has decompressed */
} StandIn;

extern StandIn stand_in;

#endif
