/* What arithmetic and casts share about Java's integers. */
#ifndef SERAC_FUNCTIONS_NUMBER_INTEGER_H
#define SERAC_FUNCTIONS_NUMBER_INTEGER_H

#include "expr/call.h"

/* The bits of a type that is stored in 32. */
ALWAYS_INLINE uint32_t integer_bits(Type type) {
  if (type.kind == TYPE_BYTE) {
    return 8;
  }
  return type.kind == TYPE_SHORT ? 16 : 32;
}

/* Whether a call that overflowed, or did not, has a result. Only legacy mode wraps. */
ALWAYS_INLINE bool integer_accepts(const Call *call, bool overflowed) {
  return !overflowed || call->expr.mode == EVAL_LEGACY;
}

/* Wraps a value into the call's type, which is stored in 32 bits, and returns as a scalar does. */
ALWAYS_INLINE bool integer_narrow(const Call *call, int64_t exact, int32_t *result) {
  uint32_t unused_bits = 64 - integer_bits(call->expr.type);
  int64_t wrapped = (int64_t)((uint64_t)exact << unused_bits) >> unused_bits;
  *result = (int32_t)wrapped;
  return integer_accepts(call, wrapped != exact);
}

#endif
