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

static Outcome format_interval(Row *row, StringView *result) {
  int64_t value = row_integer(row, 0);
  int64_t first = row_integer(row, 1);
  int64_t last = row_integer(row, 2);
  uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
  uint8_t *text = writer_extend(&row->out, INTERVAL_TEXT_BYTES);
  text = write_word(text, value < 0 ? "INTERVAL '-" : "INTERVAL '");
  text = (first >= UNIT_MONTH ? write_months : write_day_time)(text, magnitude, first, last);
  text = write_word(write_word(text, "' "), unit_name(first));
  if (first != last) {
    text = write_word(write_word(text, " TO "), unit_name(last));
  }
  return row_written_to(row, text, result);
}

KERNEL(format_interval, STRING, LIVE_ROWS)

static void require_units(Call *call) {
  for (uint32_t i = 1; i <= 2; i++) {
    call_require(call, literal_int(call, i) >= UNIT_SECOND && literal_int(call, i) <= UNIT_YEAR);
  }
}

const Function format_interval_functions[] = {
    {"format_interval", 3, require_units, .signature = "nii:s", .kernel = format_interval_kernel},
    {0},
};
