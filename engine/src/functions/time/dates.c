/* Functions of dates that need no zone. Where Spark's ints wrap at the last date, so do these. */
#include "functions/number/integer_kernel.h"
#include "functions/time/calendar.h"

/* An ISO week belongs to the year of its Thursday. */
static int64_t thursday_of(int64_t days) {
  return days - days_since_monday(days) + 3;
}

static RowOutcome week_of_year(UNUSED const Call *call, const int64_t *operands, int64_t *result) {
  int64_t thursday = thursday_of(operands[0]);
  return row_gives(result, (thursday - days_truncate(thursday, UNIT_YEAR)) / 7 + 1);
}

static RowOutcome year_of_week(UNUSED const Call *call, const int64_t *operands, int64_t *result) {
  return row_gives(result, civil_from_days(thursday_of(operands[0])).year);
}

static RowOutcome last_day(UNUSED const Call *call, const int64_t *operands, int64_t *result) {
  int64_t next_month = month_start(civil_months(civil_from_days(operands[0])) + 1);
  return row_gives(result, (int32_t)(next_month - 1));
}

/* Thursday is weekday 0. */
static int32_t day_after(int64_t days, int64_t weekday) {
  return (int32_t)(days + 1 + floor_modulo((int32_t)(weekday - 1 - days), 7));
}

static RowOutcome next_day(UNUSED const Call *call, const int64_t *operands, int64_t *result) {
  return row_gives(result, day_after(operands[0], operands[1]));
}

/* The operands are a date and a unit. Only a quarter's start can fail. */
static RowOutcome truncate_date(UNUSED const Call *call, const int64_t *operands, int64_t *result) {
  static const int64_t monday = 4;
  if (operands[1] == UNIT_WEEK) {
    return row_gives(result, day_after((int32_t)(operands[0] - 7), monday));
  }
  int64_t start = days_truncate(operands[0], operands[1]);
  return row_gives(result, operands[1] == UNIT_QUARTER ? start : (int32_t)start);
}

/* The operands are a date, months and days. */
static RowOutcome add_to_date(UNUSED const Call *call, const int64_t *operands, int64_t *result) {
  return row_gives(result, days_plus_months(operands[0], operands[1]) + operands[2]);
}

static RowOutcome subtract_dates(UNUSED const Call *call, const int64_t *operands,
                                 int64_t *result) {
  return row_gives(result, (Int128)(operands[0] - operands[1]) * DAY_MICROS);
}

INTEGER_FUNCTION(week_of_year, 1)
INTEGER_FUNCTION(year_of_week, 1)
INTEGER_FUNCTION(last_day, 1)
INTEGER_FUNCTION(next_day, 2)
INTEGER_FUNCTION(truncate_date, 2)
INTEGER_FUNCTION(add_to_date, 3)
INTEGER_FUNCTION(subtract_dates, 2)

const Function dates_functions[] = {
    {"week_of_year", 1, prepare_week_of_year, 0},
    {"year_of_week", 1, prepare_year_of_week, 0},
    {"last_day", 1, prepare_last_day, 0},
    {"next_day", 2, prepare_next_day, 0},
    {"truncate_date", 2, prepare_truncate_date, 0},
    {"add_to_date", 3, prepare_add_to_date, 0},
    {"subtract_dates", 2, prepare_subtract_dates, 0},
    {0},
};
