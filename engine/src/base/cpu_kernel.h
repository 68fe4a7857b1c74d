/* Loops that the compiler vectorizes, built once for any CPU and once for SIMD_TARGET. */
#ifndef SERAC_BASE_CPU_KERNEL_H
#define SERAC_BASE_CPU_KERNEL_H

#include "base/cpu.h"

/* Defines the static function `name`, which runs the always-inline `name_body` with the best
 * instructions that the CPU has. The parameters and arguments are lists in parentheses. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CPU_KERNEL(Result, name, parameters, arguments)                                            \
  SIMD_TARGET static Result name##_simd parameters {                                               \
    return name##_body arguments;                                                                  \
  }                                                                                                \
  static Result name parameters {                                                                  \
    return cpu_use_simd() ? name##_simd arguments : name##_body arguments;                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

#endif
