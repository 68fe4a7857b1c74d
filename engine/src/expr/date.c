/* Parts of dates, and month arithmetic, in the proleptic Gregorian calendar.
 *
 * The calendar repeats every 400 years. Within such an era, years are taken to start in March, so
 * that leap days come last and month lengths follow a line of slope 153/5. Every divisor is a
 * constant, which the compiler turns into a multiplication. */
#include "expr/kernel.h"

enum {
  ERA_YEARS = 400,
  ERA_DAYS = 146097,
  FOUR_YEARS_DAYS = 1461,
  DAYS_TO_1970 = 719468, /* from 1 March of the year 0 */
};

/* Eras added to keep every intermediate positive, even 2^31 months before the earliest date. */
static const int64_t BIAS_ERAS = 1 << 20;

typedef struct {
  int64_t year;
  uint32_t month; /* 1 to 12 */
  uint32_t day;   /* 1 to 31 */
} Civil;

ALWAYS_INLINE Civil civil_from_days(int32_t days) {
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

/* The first day of a month, which is counted from January of the year 0. */
ALWAYS_INLINE int64_t month_start(int64_t months) {
  uint64_t from_march = (uint64_t)(months - 2 + BIAS_ERAS * ERA_YEARS * 12);
  uint64_t year = from_march / 12;
  uint64_t days =
      year * 365 + year / 4 - year / 100 + year / 400 + (153 * (from_march % 12) + 2) / 5;
  return (int64_t)days - BIAS_ERAS * ERA_DAYS - DAYS_TO_1970;
}

typedef enum {
  PART_YEAR,
  PART_QUARTER,
  PART_MONTH,
  PART_DAY,
  PART_DAY_OF_YEAR,
  PART_DAY_OF_WEEK, /* Sunday is 1 */
  PART_WEEKDAY,     /* Monday is 0 */
} Part;

/* 1970 began on a Thursday. */
ALWAYS_INLINE int32_t days_since_monday(int64_t days) {
  return (int32_t)((uint64_t)(days + 3 + BIAS_ERAS * ERA_DAYS) % 7);
}

ALWAYS_INLINE bool date_part(Part part, UNUSED const Call *call, int32_t days, int32_t *result) {
  Civil civil = civil_from_days(days);
  switch (part) {
  case PART_YEAR:
    *result = (int32_t)civil.year;
    break;
  case PART_QUARTER:
    *result = (int32_t)(civil.month + 2) / 3;
    break;
  case PART_MONTH:
    *result = (int32_t)civil.month;
    break;
  case PART_DAY:
    *result = (int32_t)civil.day;
    break;
  case PART_DAY_OF_YEAR:
    *result = (int32_t)(days - month_start(civil.year * 12) + 1);
    break;
  case PART_DAY_OF_WEEK:
    *result = days_since_monday((int64_t)days + 1) + 1;
    break;
  default:
    *result = days_since_monday(days);
  }
  return true;
}

/* A day that the new month lacks becomes its last. */
ALWAYS_INLINE bool add_months(UNUSED const Call *call, int32_t days, int32_t months,
                              int32_t *result) {
  Civil civil = civil_from_days(days);
  int64_t month = civil.year * 12 + civil.month - 1 + months;
  int64_t same_day = month_start(month) + civil.day - 1;
  int64_t last_day = month_start(month + 1) - 1;
  *result = (int32_t)MIN(same_day, last_day);
  return *result == MIN(same_day, last_day);
}

#define PART_KERNEL(name, PART)                                                                    \
  DEFINE_KERNEL(name, date_part(PART, call, OPERAND_INT32(first), result), INT32, sizeof(int32_t), \
                0, 0)

PART_KERNEL(year_kernel, PART_YEAR)
PART_KERNEL(quarter_kernel, PART_QUARTER)
PART_KERNEL(month_kernel, PART_MONTH)
PART_KERNEL(day_kernel, PART_DAY)
PART_KERNEL(day_of_year_kernel, PART_DAY_OF_YEAR)
PART_KERNEL(day_of_week_kernel, PART_DAY_OF_WEEK)
PART_KERNEL(weekday_kernel, PART_WEEKDAY)
BINARY_KERNEL(add_months_kernel, add_months, INT32, INT32, INT32)

static void prepare_part(Call *call) {
  static const Kernel kernels[] = {
      [PART_YEAR] = year_kernel,
      [PART_QUARTER] = quarter_kernel,
      [PART_MONTH] = month_kernel,
      [PART_DAY] = day_kernel,
      [PART_DAY_OF_YEAR] = day_of_year_kernel,
      [PART_DAY_OF_WEEK] = day_of_week_kernel,
      [PART_WEEKDAY] = weekday_kernel,
  };
  call_require(call, argument_type(call, 0).kind == TYPE_DATE && call->expr.type.kind == TYPE_INT);
  call->kernel = kernels[call->variant];
}

static void prepare_add_months(Call *call) {
  call_require(call, argument_type(call, 0).kind == TYPE_DATE &&
                         argument_type(call, 1).kind == TYPE_INT &&
                         call->expr.type.kind == TYPE_DATE);
  call->kernel = add_months_kernel;
}

const Function date_functions[] = {
    {"year", 1, prepare_part, PART_YEAR},
    {"quarter", 1, prepare_part, PART_QUARTER},
    {"month", 1, prepare_part, PART_MONTH},
    {"day", 1, prepare_part, PART_DAY},
    {"day_of_year", 1, prepare_part, PART_DAY_OF_YEAR},
    {"day_of_week", 1, prepare_part, PART_DAY_OF_WEEK},
    {"weekday", 1, prepare_part, PART_WEEKDAY},
    {"add_months", 2, prepare_add_months, 0},
    {0},
};
