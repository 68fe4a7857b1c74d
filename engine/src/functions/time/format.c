/* Prints dates and timestamps by a pattern, as Java's DateTimeFormatter does in the US locale. */
#include <stdlib.h>

#include "functions/cast/write_text.h"
#include "functions/time/pattern.h"

enum {
  FIELD_BYTES = 10 /* the most that a field prints, unless it is padded to more */
};

/* What there is to print. */
typedef struct {
  int64_t days;
  Civil civil;
  uint32_t seconds; /* since midnight */
  uint32_t micros;
  int64_t offset;
} Moment;

static uint8_t *write_name(uint8_t *text, const char *name, int width) {
  return mempcpy(text, name, width < 4 ? 3 : strlen(name));
}

/* A year that outgrows four or more places gets a plus sign. */
static uint8_t *write_year(uint8_t *text, int64_t year, int width) {
  if (width == 2) {
    return write_digits(text, (uint64_t)labs(year) % 100, 2);
  }
  if (width >= 4 && year > 9999 && year >= power_of_ten((uint32_t)MIN(width, 19))) {
    *text++ = '+';
  }
  return write_signed(text, year, width);
}

static uint8_t *write_fraction(uint8_t *text, uint32_t micros, int width) {
  memset(text, '0', (size_t)width);
  write_digits(text, micros, 6);
  return text + width;
}

/* By width: +HH[mm], +HHmm, +HH:mm, +HHmm[ss], +HH:mm[:ss]. For X, zero is Z. */
static uint8_t *write_offset(uint8_t *text, int64_t offset, Field field) {
  uint32_t magnitude = (uint32_t)labs(offset);
  magnitude -= field.width < 4 ? magnitude % 60 : 0;
  if (magnitude == 0 && field.letter == 'X') {
    return write_word(text, "Z");
  }
  const char *separator = field.width % 2 == 1 && field.width > 1 ? ":" : "";
  *text = offset < 0 && magnitude != 0 ? '-' : '+';
  text = write_digits(text + 1, magnitude / 3600, 2);
  if (field.width > 1 || magnitude % 3600 != 0) {
    text = write_digits(write_word(text, separator), magnitude / 60 % 60, 2);
  }
  return magnitude % 60 == 0 ? text : write_digits(write_word(text, separator), magnitude % 60, 2);
}

ALWAYS_INLINE uint32_t number_of(const Moment *moment, uint8_t letter) {
  uint32_t hour = moment->seconds / 3600;
  switch (letter) {
  case 'Q':
    return (moment->civil.month + 2) / 3;
  case 'M':
    return moment->civil.month;
  case 'D':
    return (uint32_t)(moment->days - month_start(moment->civil.year * 12) + 1);
  case 'd':
    return moment->civil.day;
  case 'H':
    return hour;
  case 'k':
    return (hour + 23) % 24 + 1;
  case 'K':
    return hour % 12;
  case 'h':
    return (hour + 11) % 12 + 1;
  case 'm':
    return moment->seconds / 60 % 60;
  default:
    return moment->seconds % 60;
  }
}

ALWAYS_INLINE uint8_t *write_field(uint8_t *text, const Moment *moment, Field field) {
  static const char *const weekdays[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                         "Friday", "Saturday", "Sunday"};
  switch (field.letter) {
  case FIELD_BYTE:
    *text = field.width;
    return text + 1;
  case FIELD_MICROS:
    return write_micros(text, moment->micros);
  case 'y':
    return write_year(text, moment->civil.year, field.width);
  case 'E':
    return write_name(text, weekdays[days_since_monday(moment->days)], field.width);
  case 'a':
    return write_word(text, moment->seconds < 12 * HOUR_SECONDS ? "AM" : "PM");
  case 'S':
    return write_fraction(text, moment->micros, field.width);
  case 'X':
  case 'x':
    return write_offset(text, moment->offset, field);
  default:
    if (field.letter == 'M' && field.width >= 3) {
      return write_name(text, MONTH_NAMES[moment->civil.month - 1], field.width);
    }
    return write_digits(text, number_of(moment, field.letter), field.width);
  }
}

static Outcome format_time(Row *row, StringView *result) {
  Pattern *pattern = (Pattern *)row->call->state;
  int64_t value = row_integer(row, 0);
  Moment moment = {.days = value};
  if (row->operands[0].storage == STORAGE_INT64) {
    moment.offset = zone_offset(&pattern->zone, seconds_of(value));
    int64_t local = seconds_of(value) + moment.offset;
    moment.days = floor_divide(local, DAY_SECONDS);
    moment.seconds = (uint32_t)floor_modulo(local, DAY_SECONDS);
    moment.micros = (uint32_t)fraction_of(value);
  }
  moment.civil = civil_from_days(moment.days);
  uint8_t *text = writer_extend(&row->out, pattern->text_bytes);
  for (uint32_t i = 0, count = pattern->count; i < count; i++) {
    text = write_field(text, &moment, pattern->fields[i]);
  }
  return row_written_to(row, text, result);
}

KERNEL(format_time, STRING, LIVE_ROWS)

/* The arguments are a date or microseconds, a pattern and a zone. */
static void prepare_format(Call *call) {
  Pattern *pattern = pattern_from_arguments(call);
  for (uint32_t i = 0; i < pattern->count; i++) {
    Field field = pattern->fields[i];
    pattern->text_bytes +=
        field.letter == FIELD_BYTE ? 1 : MAX((size_t)field.width + 1, FIELD_BYTES);
  }
  call->state = pattern;
}

const Function format_functions[] = {
    {"format_time", 3, prepare_format, .signature = "n:s", .kernel = format_time_kernel},
    {0},
};
