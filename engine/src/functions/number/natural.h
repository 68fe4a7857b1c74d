/* Natural numbers large enough to divide any double by a power of ten. */
#ifndef SERAC_FUNCTIONS_NUMBER_NATURAL_H
#define SERAC_FUNCTIONS_NUMBER_NATURAL_H

#include "base/common.h"

enum {
  NATURAL_LIMBS = 14 /* 5^325 times a mantissa needs about 810 bits */
};

/* Limbs from `size` on are zero. */
typedef struct {
  uint64_t limbs[NATURAL_LIMBS]; /* the least significant first */
  int size;
} Natural;

/* Appends a limb unless it is zero. */
static inline void natural_carry(Natural *value, uint64_t carry) {
  if (carry != 0) {
    assert(value->size < NATURAL_LIMBS);
    value->limbs[value->size++] = carry;
  }
}

/* Multiplies in place. */
static inline void natural_multiply(Natural *value, uint64_t factor) {
  UInt128 carry = 0;
  for (int i = 0; i < value->size; i++, carry >>= 64) {
    carry += (UInt128)value->limbs[i] * factor;
    value->limbs[i] = (uint64_t)carry;
  }
  natural_carry(value, (uint64_t)carry);
}

/* `factor` times a power of five and a power of two. */
static inline Natural natural_of(uint64_t factor, int fives, int twos) {
  Natural value = {{factor}, 1};
  for (; fives >= 9; fives -= 9) {
    natural_multiply(&value, 1953125);
  }
  for (; fives > 0; fives--) {
    natural_multiply(&value, 5);
  }
  for (; twos > 0; twos -= 63) {
    natural_multiply(&value, (uint64_t)1 << MIN(twos, 63));
  }
  return value;
}

/* Adds in place. */
static inline void natural_add(Natural *value, const Natural *other) {
  UInt128 carry = 0;
  value->size = MAX(value->size, other->size);
  for (int i = 0; i < value->size; i++, carry >>= 64) {
    carry += (UInt128)value->limbs[i] + other->limbs[i];
    value->limbs[i] = (uint64_t)carry;
  }
  natural_carry(value, (uint64_t)carry);
}

/* Subtracts a number that is no greater. */
static inline void natural_subtract(Natural *value, const Natural *other) {
  Int128 borrow = 0;
  for (int i = 0; i < value->size; i++, borrow >>= 64) {
    borrow += (Int128)value->limbs[i] - other->limbs[i];
    value->limbs[i] = (uint64_t)borrow;
  }
}

/* Negative, zero or positive. */
static inline int natural_compare(const Natural *left, const Natural *right) {
  for (int i = MAX(left->size, right->size) - 1; i >= 0; i--) {
    if (left->limbs[i] != right->limbs[i]) {
      return left->limbs[i] < right->limbs[i] ? -1 : 1;
    }
  }
  return 0;
}

#endif
