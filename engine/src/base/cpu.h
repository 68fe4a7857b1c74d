/* Run-time choice between portable and vector code. A kernel's dispatcher reads:
 *
 *   if (cpu_use_simd()) { return kernel_simd(...); }
 *   return kernel_portable(...);
 *
 * where kernel_simd is marked SIMD_TARGET and defined under CPU_AVX2 and under CPU_NEON. */
#ifndef SERAC_BASE_CPU_H
#define SERAC_BASE_CPU_H

#include <stdbool.h>

#if defined(__x86_64__)
#define CPU_AVX2 1
#define SIMD_TARGET __attribute__((target("avx2,bmi,bmi2,popcnt,lzcnt")))
#include <immintrin.h>
#elif defined(__aarch64__)
#define CPU_NEON 1
#define SIMD_TARGET
#include <arm_neon.h>
#else
#error "Serac runs on x86-64 and arm64"
#endif

/* Behind cpu_use_simd; set when the library loads. */
extern bool cpu_simd_enabled;

/* Whether SIMD_TARGET functions may be called. */
static inline bool cpu_use_simd(void) {
  return cpu_simd_enabled;
}

/* Lets tests force the portable path. Returns whether vector code is now in use. */
bool cpu_allow_simd(bool allow);

#endif
