/* Casts from booleans and numbers to strings, and from integers to binaries. */
#include <math.h>

#include "functions/cast/real_text.h"
#include "functions/cast/write_text.h"
#include "functions/number/decimal.h"
#include "functions/number/integer.h"

enum {
  DECIMAL_TEXT_BYTES = 48,
  HALF_DIGITS = 19
};

static uint8_t *write_boolean(const Invocation *invocation, uint32_t row, uint8_t *text) {
  bool value = OPERAND_BOOL(vector_value(&invocation->operands[0], row));
  return write_word(text, value ? "true" : "false");
}

static uint8_t *write_integer(const Invocation *invocation, uint32_t row, uint8_t *text) {
  return write_signed(text, operand_integer(invocation, 0, row), 1);
}

static uint8_t *write_big_endian(const Invocation *invocation, uint32_t row, uint8_t *text) {
  Type type = invocation->operands[0].type;
  int64_t value = operand_integer(invocation, 0, row);
  for (int bits = type.kind == TYPE_LONG ? 64 : (int)integer_bits(type); bits > 0; bits -= 8) {
    *text++ = (uint8_t)(value >> (bits - 8));
  }
  return text;
}

/* Puts a point before the last `places` bytes of a text. */
static uint8_t *insert_point(uint8_t *end, int places) {
  if (places == 0) {
    return end;
  }
  memmove(end - places + 1, end - places, (size_t)places);
  end[-places] = '.';
  return end + 1;
}

static uint8_t *write_wide_digits(uint8_t *text, UInt128 value, int width) {
  if (value <= UINT64_MAX) {
    return write_digits(text, (uint64_t)value, width);
  }
  UInt128 half = (UInt128)power_of_ten(HALF_DIGITS);
  text = write_digits(text, (uint64_t)(value / half), width - HALF_DIGITS);
  return write_digits(text, (uint64_t)(value % half), HALF_DIGITS);
}

static uint8_t *write_exponent(uint8_t *text, int exponent) {
  *text = 'E';
  return write_signed(text + 1, exponent, 1);
}

/* BigDecimal.toString uses an exponent for values below a millionth; toPlainString never does. */
static uint8_t *write_decimal(const Invocation *invocation, uint32_t row, uint8_t *text) {
  const Vector *operand = &invocation->operands[0];
  const void *address = vector_value(operand, row);
  Int128 value =
      operand->storage == STORAGE_INT128 ? OPERAND_INT128(address) : OPERAND_INT64(address);
  UInt128 magnitude = decimal_magnitude(value);
  int scale = operand->type.scale;
  *text = '-';
  text += value < 0;
  bool plain = invocation->call->variant;
  if (plain || scale <= 6 || magnitude >= (UInt128)power_of_ten((uint32_t)scale - 6)) {
    return insert_point(write_wide_digits(text, magnitude, scale + 1), scale);
  }
  uint8_t *end = write_wide_digits(text, magnitude, 1);
  int places = (int)(end - text) - 1;
  return write_exponent(insert_point(end, places), places - scale);
}

/* Java uses an exponent outside 0.001 to 10^7, and always prints a digit after the point. */
static uint8_t *write_java_digits(uint8_t *text, Digits digits) {
  uint8_t *end = write_digits(text, digits.significand, 1);
  int places = (int)(end - text) - 1;
  int exponent = digits.exponent + places;
  if (exponent < -3 || exponent >= 7) {
    return write_exponent(places == 0 ? write_word(end, ".0") : insert_point(end, places),
                          exponent);
  }
  if (digits.exponent >= 0) {
    memset(end, '0', (size_t)digits.exponent);
    return write_word(end + digits.exponent, ".0");
  }
  if (exponent < 0) {
    end = write_digits(text, digits.significand, 1 - digits.exponent);
  }
  return insert_point(end, -digits.exponent);
}

uint8_t *real_to_text(Context *context, uint8_t *text, double value, bool is_float) {
  if (isnan(value)) {
    return write_word(text, "NaN");
  }
  *text = '-';
  text += signbit(value) != 0;
  if (value == 0 || isinf(value)) {
    return write_word(text, value == 0 ? "0.0" : "Infinity");
  }
  return write_java_digits(text, real_digits(context, fabs(value), is_float));
}

static uint8_t *write_real(const Invocation *invocation, uint32_t row, uint8_t *text) {
  const Vector *operand = &invocation->operands[0];
  const void *address = vector_value(operand, row);
  bool is_float = operand->storage == STORAGE_FLOAT;
  double value = is_float ? OPERAND_FLOAT(address) : OPERAND_DOUBLE(address);
  return real_to_text(invocation->call->context, text, value, is_float);
}

static void to_text_kernel(Invocation *invocation) {
  switch (invocation->operands[0].type.kind) {
  case TYPE_BOOLEAN:
    map_to_text(invocation, write_boolean, sizeof "false");
    break;
  case TYPE_FLOAT:
  case TYPE_DOUBLE:
    map_to_text(invocation, write_real, SERAC_REAL_TEXT_BYTES);
    break;
  case TYPE_DECIMAL:
    map_to_text(invocation, write_decimal, DECIMAL_TEXT_BYTES);
    break;
  default:
    map_to_text(invocation, write_integer, sizeof "-9223372036854775808");
  }
}

static void to_bytes_kernel(Invocation *invocation) {
  map_to_text(invocation, write_big_endian, sizeof(int64_t));
}

static void prepare_to_text(Call *call) {
  TypeKind from = argument_type(call, 0).kind;
  call_require(call, call->expr.type.kind == TYPE_STRING &&
                         ((from >= TYPE_BOOLEAN && from <= TYPE_DOUBLE) || from == TYPE_DECIMAL));
  call->kernel = to_text_kernel;
}

static void prepare_to_bytes(Call *call) {
  TypeKind from = argument_type(call, 0).kind;
  call_require(call, call->expr.type.kind == TYPE_BINARY && from >= TYPE_BYTE && from <= TYPE_LONG);
  call->kernel = to_bytes_kernel;
}

const Function to_text_functions[] = {
    {"number_to_text", 1, prepare_to_text, false},
    {"decimal_to_plain_text", 1, prepare_to_text, true},
    {"integer_to_bytes", 1, prepare_to_bytes, 0},
    {0},
};
