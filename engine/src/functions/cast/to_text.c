/* Casts from booleans and numbers to strings, and from integers to binaries. */
#include <math.h>

#include "functions/cast/real_text.h"
#include "functions/cast/write_text.h"
#include "functions/number/decimal.h"
#include "functions/number/integer.h"

enum {
  DECIMAL_TEXT_BYTES = 48
};

static Outcome print_boolean(Row *row, StringView *result) {
  write_string(&row->out, row_flag(row, 0) ? "true" : "false");
  return row_written(row, result);
}

static Outcome print_integer(Row *row, StringView *result) {
  uint8_t *text = writer_extend(&row->out, sizeof "-9223372036854775808");
  return row_written_to(row, write_signed(text, row_integer(row, 0), 1), result);
}

static Outcome big_endian(Row *row, StringView *result) {
  Type type = argument_type(row->call, 0);
  for (int bits = type.kind == TYPE_LONG ? 64 : (int)integer_bits(type); bits > 0; bits -= 8) {
    write_byte(&row->out, (uint8_t)(row_integer(row, 0) >> (bits - 8)));
  }
  return row_written(row, result);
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

static uint8_t *write_exponent(uint8_t *text, int exponent) {
  *text = 'E';
  return write_signed(text + 1, exponent, 1);
}

/* BigDecimal.toString uses an exponent for values below a millionth; toPlainString never does. */
static uint8_t *write_decimal(uint8_t *text, Int128 value, int scale, bool plain) {
  UInt128 magnitude = decimal_magnitude(value);
  *text = '-';
  text += value < 0;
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

static Outcome print_decimal(Row *row, StringView *result) {
  uint8_t *text = writer_extend(&row->out, DECIMAL_TEXT_BYTES);
  int scale = argument_type(row->call, 0).scale;
  return row_written_to(row, write_decimal(text, row_decimal(row, 0), scale, row->call->variant),
                        result);
}

static Outcome print_real(Row *row, StringView *result) {
  uint8_t *text = writer_extend(&row->out, SERAC_REAL_TEXT_BYTES);
  bool is_float = row->operands[0].storage == STORAGE_FLOAT;
  return row_written_to(row, real_to_text(row->call->context, text, row_real(row, 0), is_float),
                        result);
}

KERNEL(print_boolean, STRING, LIVE_ROWS)
KERNEL(print_integer, STRING, LIVE_ROWS)
KERNEL(print_decimal, STRING, LIVE_ROWS)
KERNEL(print_real, STRING, LIVE_ROWS)
KERNEL(big_endian, STRING, LIVE_ROWS)

static void prepare_to_text(Call *call) {
  static const Kernel kernels[TYPE_VARIANT + 1] = {
      [TYPE_BOOLEAN] = print_boolean_kernel, [TYPE_BYTE] = print_integer_kernel,
      [TYPE_SHORT] = print_integer_kernel,   [TYPE_INT] = print_integer_kernel,
      [TYPE_LONG] = print_integer_kernel,    [TYPE_FLOAT] = print_real_kernel,
      [TYPE_DOUBLE] = print_real_kernel,     [TYPE_DECIMAL] = print_decimal_kernel};
  call_require(call, call->expr.type.kind == TYPE_STRING);
  call->kernel = kernels[argument_type(call, 0).kind];
}

const Function to_text_functions[] = {
    {"number_to_text", 1, prepare_to_text, false},
    {"decimal_to_plain_text", 1, prepare_to_text, true},
    {"integer_to_bytes", 1, .signature = "n:s", .kernel = big_endian_kernel},
    {0},
};
