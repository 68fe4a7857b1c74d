/* The few words in which the kernels differ between CUDA and plain C, in which tests run them.
 *
 * A kernel is either thread-wise or warp-wise. A thread-wise one is an ordinary function of its
 * thread's number. A warp-wise one does its writing inside FOR_EACH_LANE. A device runs the code
 * between those loops in every lane and plain C runs it once, so it must not write to memory. */
#ifndef SERAC_GPU_KERNELS_DIALECT_H
#define SERAC_GPU_KERNELS_DIALECT_H

#include "gpu/kernels/layout.h"

#ifdef __CUDACC__

#define DEVICE static __device__ __forceinline__
#define WARP_SHARED __shared__
#define FOR_EACH_LANE(lane)                                                                        \
  for (uint32_t lane = threadIdx.x, pending = 1; pending; pending = 0, __syncwarp())

DEVICE uint64_t atomic_add(uint64_t *word, uint64_t value) {
  return atomicAdd((unsigned long long *)word, value);
}

DEVICE void atomic_or(uint64_t *word, uint64_t value) {
  atomicOr((unsigned long long *)word, value);
}

DEVICE void atomic_max(uint64_t *word, uint64_t value) {
  atomicMax((unsigned long long *)word, value);
}

DEVICE uint64_t atomic_swap(uint64_t *word, uint64_t value) {
  return atomicExch((unsigned long long *)word, value);
}

DEVICE uint64_t atomic_swap_if(uint64_t *word, uint64_t expected, uint64_t value) {
  return atomicCAS((unsigned long long *)word, expected, value);
}

DEVICE void memory_fence(void) {
  __threadfence();
}

#else

#define DEVICE static inline
#define WARP_SHARED
/* Out of order, so that a lane that counts on an earlier one goes wrong here too. */
#define FOR_EACH_LANE(lane)                                                                        \
  for (uint32_t turn = 0, (lane) = 5; turn < LANES; turn++, (lane) = ((lane) + 13) % LANES)

DEVICE uint64_t atomic_add(uint64_t *word, uint64_t value) {
  return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}

DEVICE void atomic_or(uint64_t *word, uint64_t value) {
  *word |= value;
}

DEVICE void atomic_max(uint64_t *word, uint64_t value) {
  *word = value > *word ? value : *word;
}

DEVICE uint64_t atomic_swap(uint64_t *word, uint64_t value) {
  return __atomic_exchange_n(word, value, __ATOMIC_RELAXED);
}

DEVICE uint64_t atomic_swap_if(uint64_t *word, uint64_t expected, uint64_t value) {
  return __sync_val_compare_and_swap(word, expected, value);
}

DEVICE void memory_fence(void) {
}

#endif

/* An address on the device as a pointer. */
#define AT(type, address) ((type *)(address)) // NOLINT(performance-no-int-to-ptr)

/* Notes why the row group must go to the CPU. It may be called outside FOR_EACH_LANE. */
DEVICE void give_up(Address status, Trouble trouble) {
  atomic_or(&AT(Status, status)->troubles, (uint64_t)1 << trouble);
}

/* Up to eight little-endian bytes at any alignment. A device reads only aligned words. */
DEVICE uint64_t load_bytes(Address address, uint32_t size) {
  const uint64_t *words = AT(const uint64_t, address & ~(Address)7);
  uint32_t shift = (uint32_t)(address & 7) * 8;
  uint64_t bits = words[0] >> shift;
  if (shift + size * 8 > 64) {
    bits |= words[1] << (64 - shift);
  }
  return size == 8 ? bits : bits & (((uint64_t)1 << size * 8) - 1);
}

/* Reads up to five bytes of seven bits each. Returns false if they do not end by then. */
DEVICE bool read_varint(Address *next, Address end, uint64_t *value) {
  *value = 0;
  for (uint32_t shift = 0; shift < 35 && *next < end; shift += 7) {
    uint64_t byte = load_bytes((*next)++, 1);
    *value |= (byte & 127) << shift;
    if (byte < 128) {
      return true;
    }
  }
  return false;
}

/* The double that a cell holds. */
DEVICE double real_of(Cell cell) {
  double real;
  memcpy(&real, &cell, sizeof real);
  return real;
}

/* The cell that holds a double. */
DEVICE Cell cell_of(double real) {
  Cell cell;
  memcpy(&cell, &real, sizeof cell);
  return cell;
}

#endif
