/* Decimals. Every result is the exact one, rounded half up to the result's scale. */
#ifndef SERAC_FUNCTIONS_NUMBER_DECIMAL_H
#define SERAC_FUNCTIONS_NUMBER_DECIMAL_H

#include "expr/call.h"
#include "functions/number/uint256.h"

/* The variants of the arithmetic functions. */
typedef enum {
  OPERATION_ADD,
  OPERATION_SUBTRACT,
  OPERATION_MULTIPLY,
  OPERATION_DIVIDE,
  OPERATION_QUOTIENT, /* DIV */
  OPERATION_REMAINDER,
  OPERATION_PMOD,
  OPERATION_NEGATE,
  OPERATION_ABS,
} Operation;

/* Prepares an arithmetic function on decimals, which may differ in precision and scale. */
void decimal_prepare_arithmetic(Call *call);

/* Prepares a cast whose argument or result is a decimal. */
void decimal_prepare_cast(Call *call);

/* Prepares MakeDecimal, which takes a long as an unscaled value. */
void decimal_prepare_make(Call *call);

/* The absolute value. */
ALWAYS_INLINE UInt128 decimal_magnitude(Int128 value) {
  return value < 0 ? -(UInt128)value : (UInt128)value;
}

/* Makes the unscaled value of a type from `magnitude`, which has `scale` digits after the point.
 * Returns false if it does not fit. */
bool decimal_round(bool negative, UInt256 magnitude, int scale, Type type, Int128 *result);

#endif
