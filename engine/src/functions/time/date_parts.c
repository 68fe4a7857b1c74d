/* Parts of dates, and month arithmetic. */
#include "expr/kernel.h"
#include "functions/time/calendar.h"

typedef enum {
  PART_YEAR,
  PART_QUARTER,
  PART_MONTH,
  PART_DAY,
  PART_DAY_OF_YEAR,
  PART_DAY_OF_WEEK, /* Sunday is 1 */
  PART_WEEKDAY,     /* Monday is 0 */
} Part;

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

ALWAYS_INLINE bool add_months(UNUSED const Call *call, int32_t days, int32_t months,
                              int32_t *result) {
  int64_t sum = days_plus_months(days, months);
  *result = (int32_t)sum;
  return *result == sum;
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
