/* Functions of dates that need no zone. Where Spark's ints wrap at the last date, so do these. */
#include "functions/row.h"
#include "functions/time/calendar.h"

/* An ISO week belongs to the year of its Thursday. */
static int64_t thursday_of(int64_t days) {
  return days - days_since_monday(days) + 3;
}

static Outcome week_of_year(Row *row, int64_t *result) {
  int64_t thursday = thursday_of(row_integer(row, 0));
  return row_gives(result, (thursday - days_truncate(thursday, UNIT_YEAR)) / 7 + 1);
}

static Outcome year_of_week(Row *row, int64_t *result) {
  return row_gives(result, civil_from_days(thursday_of(row_integer(row, 0))).year);
}

static Outcome last_day(Row *row, int64_t *result) {
  int64_t next_month = month_start(civil_months(civil_from_days(row_integer(row, 0))) + 1);
  return row_gives(result, (int32_t)(next_month - 1));
}

/* Thursday is weekday 0. */
static int32_t day_after(int64_t days, int64_t weekday) {
  return (int32_t)(days + 1 + floor_modulo((int32_t)(weekday - 1 - days), 7));
}

static Outcome next_day(Row *row, int64_t *result) {
  return row_gives(result, day_after(row_integer(row, 0), row_integer(row, 1)));
}

/* The operands are a date and a unit. Only a quarter's start can fail. */
static Outcome truncate_date(Row *row, int64_t *result) {
  static const int64_t monday = 4;
  int64_t days = row_int(row, 0);
  int32_t unit = row_int(row, 1);
  if (unit == UNIT_WEEK) {
    return row_gives(result, day_after((int32_t)(days - 7), monday));
  }
  int64_t start = days_truncate(days, unit);
  return row_gives(result, unit == UNIT_QUARTER ? start : (int32_t)start);
}

/* The operands are a date, months and days. */
static Outcome add_to_date(Row *row, int64_t *result) {
  return row_gives(result, days_plus_months(row_integer(row, 0), row_integer(row, 1)) +
                               row_integer(row, 2));
}

static Outcome subtract_dates(Row *row, int64_t *result) {
  return row_gives(result, (Int128)(row_integer(row, 0) - row_integer(row, 1)) * DAY_MICROS);
}

KERNEL(week_of_year, INTEGER, LIVE_ROWS)
KERNEL(year_of_week, INTEGER, LIVE_ROWS)
KERNEL(last_day, INTEGER, LIVE_ROWS)
KERNEL(next_day, INTEGER, LIVE_ROWS)
KERNEL(truncate_date, INTEGER, LIVE_ROWS)
KERNEL(add_to_date, INTEGER, LIVE_ROWS)
KERNEL(subtract_dates, INTEGER, LIVE_ROWS)

const Function dates_functions[] = {
    {"week_of_year", 1, .signature = "n:n", .kernel = week_of_year_kernel},
    {"year_of_week", 1, .signature = "n:n", .kernel = year_of_week_kernel},
    {"last_day", 1, .signature = "n:n", .kernel = last_day_kernel},
    {"next_day", 2, .signature = "nn:n", .kernel = next_day_kernel},
    {"truncate_date", 2, .signature = "ii:i", .kernel = truncate_date_kernel},
    {"add_to_date", 3, .signature = "nnn:n", .kernel = add_to_date_kernel},
    {"subtract_dates", 2, .signature = "nn:n", .kernel = subtract_dates_kernel},
    {0},
};
