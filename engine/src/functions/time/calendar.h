/* The proleptic Gregorian calendar, for some 400 million years either side of today.
 *
 * The calendar repeats every 400 years. Within such an era, years are taken to start in March, so
 * that leap days come last and month lengths follow a line of slope 153/5. Every divisor is a
 * constant, which the compiler turns into a multiplication. */
#ifndef SERAC_FUNCTIONS_TIME_CALENDAR_H
#define SERAC_FUNCTIONS_TIME_CALENDAR_H

#include "base/common.h"

enum {
  ERA_YEARS = 400,
  ERA_DAYS = 146097,
  FOUR_YEARS_DAYS = 1461,
  DAYS_TO_1970 = 719468, /* from 1 March of the year 0 */
};

static const int64_t SECOND_MICROS = 1000000;
static const int64_t MINUTE_SECONDS = 60;
static const int64_t HOUR_SECONDS = 3600;
static const int64_t DAY_SECONDS = 86400;
static const int64_t DAY_MICROS = INT64_C(86400000000);

/* Eras added to keep every intermediate positive, even 2^31 months before the earliest date. */
static const int64_t BIAS_ERAS = 1 << 20;

/* A date as people write it. */
typedef struct {
  int64_t year;
  uint32_t month; /* 1 to 12 */
  uint32_t day;   /* 1 to 31 */
} Civil;

/* The quotient by a positive divisor, rounded down. */
ALWAYS_INLINE int64_t floor_divide(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0);
}

/* What floor_divide leaves, which is never negative. */
ALWAYS_INLINE int64_t floor_modulo(int64_t value, int64_t divisor) {
  return value % divisor + (value % divisor < 0 ? divisor : 0);
}

/* The date of a day counted from 1970. */
ALWAYS_INLINE Civil civil_from_days(int64_t days) {
  uint64_t quarter_days = 4 * (uint64_t)(days + (DAYS_TO_1970 + BIAS_ERAS * ERA_DAYS)) + 3;
  uint64_t century = quarter_days / ERA_DAYS;
  uint32_t within_century = (uint32_t)(quarter_days % ERA_DAYS) | 3;
  uint32_t year = within_century / FOUR_YEARS_DAYS;
  uint32_t within_year = within_century % FOUR_YEARS_DAYS / 4;
  uint32_t month = (5 * within_year + 2) / 153;
  bool next_year = month >= 10;
  return (Civil){(int64_t)(century * 100 + year + next_year) - BIAS_ERAS * ERA_YEARS,
                 next_year ? month - 9 : month + 3, within_year - (153 * month + 2) / 5 + 1};
}

/* A date's month, counted from January of the year 0. */
ALWAYS_INLINE int64_t civil_months(Civil civil) {
  return civil.year * 12 + civil.month - 1;
}

/* The first day of a month that is counted in that way. */
ALWAYS_INLINE int64_t month_start(int64_t months) {
  uint64_t from_march = (uint64_t)(months - 2 + BIAS_ERAS * ERA_YEARS * 12);
  uint64_t year = from_march / 12;
  uint64_t days =
      year * 365 + year / 4 - year / 100 + year / 400 + (153 * (from_march % 12) + 2) / 5;
  return (int64_t)days - BIAS_ERAS * ERA_DAYS - DAYS_TO_1970;
}

/* Counts the days from 1970 to a date, and says whether there is such a date. */
ALWAYS_INLINE bool days_from_fields(int64_t year, int64_t month, int64_t day, int64_t *days) {
  int64_t within_era = year % ERA_YEARS * 12 + month - 1;
  int64_t start = month_start(within_era);
  *days = year / ERA_YEARS * ERA_DAYS + start + day - 1;
  return month >= 1 && month <= 12 && day >= 1 &&
         (day <= 28 || day <= month_start(within_era + 1) - start);
}

/* Counts the seconds from midnight to a time, and says whether there is such a time. */
ALWAYS_INLINE bool seconds_from_fields(int64_t hour, int64_t minute, int64_t second,
                                       int64_t *seconds) {
  *seconds = hour * HOUR_SECONDS + minute * MINUTE_SECONDS + second;
  return (uint64_t)hour < 24 && (uint64_t)minute < 60 && (uint64_t)second < 60;
}

/* 1970 began on a Thursday. */
ALWAYS_INLINE int32_t days_since_monday(int64_t days) {
  return (int32_t)((uint64_t)(days + 3 + BIAS_ERAS * ERA_DAYS) % 7);
}

/* A day that the new month lacks becomes its last. */
ALWAYS_INLINE int64_t days_plus_months(int64_t days, int64_t months) {
  Civil civil = civil_from_days(days);
  int64_t month = civil_months(civil) + months;
  int64_t same_day = month_start(month) + civil.day - 1;
  int64_t last_day = month_start(month + 1) - 1;
  return MIN(same_day, last_day);
}

/* Calendar units, numbered as TimeUnits.scala lists them. */
typedef enum {
  UNIT_MICROSECOND,
  UNIT_MILLISECOND,
  UNIT_SECOND,
  UNIT_MINUTE,
  UNIT_HOUR,
  UNIT_DAY,
  UNIT_WEEK,
  UNIT_MONTH,
  UNIT_QUARTER,
  UNIT_YEAR,
} TimeUnit;

/* The microseconds in a unit of up to a week. */
ALWAYS_INLINE int64_t unit_micros(int64_t unit) {
  static const int64_t micros[] = {1,          1000,        1000000,     60000000,
                                   3600000000, 86400000000, 604800000000};
  return micros[MIN((uint64_t)unit, UNIT_WEEK)];
}

/* The months in a unit of a month or more. */
ALWAYS_INLINE int64_t unit_months(int64_t unit) {
  if (unit == UNIT_MONTH) {
    return 1;
  }
  return unit == UNIT_QUARTER ? 3 : 12;
}

/* The first day of the week, month, quarter or year that a day lies in. */
ALWAYS_INLINE int64_t days_truncate(int64_t days, int64_t unit) {
  if (unit == UNIT_WEEK) {
    return days - days_since_monday(days);
  }
  Civil civil = civil_from_days(days);
  return month_start(civil_months(civil) - (civil.month - 1) % (uint32_t)unit_months(unit));
}

#endif
