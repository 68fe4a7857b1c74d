#include "base/cpu.h"

bool cpu_simd_enabled;

bool cpu_allow_simd(bool allow) {
#ifdef CPU_AVX2
  __builtin_cpu_init();
  allow = allow && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#endif
  cpu_simd_enabled = allow;
  return allow;
}

__attribute__((constructor)) static void detect_at_load(void) {
  cpu_allow_simd(true);
}
