#include "gpu/pool.h"

#include "base/common.h"
#include "gpu/reason.h"

enum {
  LEAST_CHUNK_BYTES = 4 << 20
};

Address pool_allocate(Pool *pool, const Driver *driver, size_t size, char *reason) {
  size = round_up(size, POOL_ALIGNMENT);
  uint32_t chunk = 0;
  while (chunk < pool->chunk_count && pool->chunks[chunk].size - pool->chunks[chunk].used < size) {
    chunk++;
  }
  if (chunk == pool->chunk_count) {
    /* Each adds a quarter at least, so the device is full long before the list is. */
    size_t chunk_size = MAX(size, MAX(LEAST_CHUNK_BYTES, round_up(pool->capacity / 4, 1 << 20)));
    assert(chunk < POOL_CHUNKS);
    if (!DRIVER_CALL(driver, reason, cuMemAlloc_v2, &pool->chunks[chunk].start,
                     chunk_size + POOL_ALIGNMENT)) {
      return 0;
    }
    pool->chunks[chunk].size = chunk_size;
    pool->chunk_count++;
    pool->capacity += chunk_size;
  }
  pool->chunks[chunk].used += size;
  return pool->chunks[chunk].start + pool->chunks[chunk].used - size;
}

void pool_reset(Pool *pool) {
  for (uint32_t i = 0; i < pool->chunk_count; i++) {
    pool->chunks[i].used = 0;
  }
}

void pool_release(Pool *pool, const Driver *driver) {
  for (uint32_t i = 0; i < pool->chunk_count; i++) {
    driver->cuMemFree_v2(pool->chunks[i].start);
  }
  *pool = (Pool){0};
}
