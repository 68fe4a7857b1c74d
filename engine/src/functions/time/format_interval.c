/* Prints intervals as SQL literals. The arguments are an interval, and the first and the last unit
 * of its type. */
#include "functions/cast/write_text.h"
#include "functions/time/calendar.h"

enum {
  INTERVAL_TEXT_BYTES = 64
};

static uint8_t *write_months(uint8_t *text, uint64_t months, int64_t first, int64_t last) {
  text = write_digits(text, first == UNIT_YEAR ? months / 12 : months, 1);
  return first == last ? text : write_digits(write_word(text, "-"), months % 12, 1);
}

static uint8_t *write_day_time(uint8_t *text, uint64_t micros, int64_t first, int64_t last) {
  for (int64_t unit = first; unit >= last; unit--) {
    if (unit != first) {
      *text++ = unit == UNIT_HOUR ? ' ' : ':';
    }
    text = write_digits(text, micros / (uint64_t)unit_micros(unit), unit == UNIT_DAY ? 1 : 2);
    micros %= (uint64_t)unit_micros(unit);
  }
  return last == UNIT_SECOND ? write_micros(text, (uint32_t)micros) : text;
}

static const char *unit_name(int64_t unit) {
  switch (unit) {
  case UNIT_SECOND:
    return "SECOND";
  case UNIT_MINUTE:
    return "MINUTE";
  case UNIT_HOUR:
    return "HOUR";
  case UNIT_DAY:
    return "DAY";
  default:
    return unit == UNIT_MONTH ? "MONTH" : "YEAR";
  }
}

static uint8_t *write_interval(const Invocation *invocation, uint32_t row, uint8_t *text) {
  int64_t value = operand_integer(invocation, 0, row);
  int64_t first = operand_integer(invocation, 1, row);
  int64_t last = operand_integer(invocation, 2, row);
  uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
  text = write_word(text, value < 0 ? "INTERVAL '-" : "INTERVAL '");
  text = (first >= UNIT_MONTH ? write_months : write_day_time)(text, magnitude, first, last);
  text = write_word(write_word(text, "' "), unit_name(first));
  return first == last ? text : write_word(write_word(text, " TO "), unit_name(last));
}

static void format_interval_kernel(Invocation *invocation) {
  map_to_text(invocation, write_interval, INTERVAL_TEXT_BYTES);
}

static void prepare_format_interval(Call *call) {
  TypeKind from = argument_type(call, 0).kind;
  call_require(call,
               call->expr.type.kind == TYPE_STRING && (from == TYPE_INT || from == TYPE_LONG));
  for (uint32_t i = 1; i <= 2; i++) {
    const Expr *unit = call->expr.arguments[i];
    call_require(call, unit->kind == EXPR_LITERAL && unit->type.kind == TYPE_INT &&
                           load32(unit->literal.values) >= UNIT_SECOND &&
                           load32(unit->literal.values) <= UNIT_YEAR);
  }
  call->kernel = format_interval_kernel;
}

const Function format_interval_functions[] = {
    {"format_interval", 3, prepare_format_interval, 0},
    {0},
};
