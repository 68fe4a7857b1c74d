/* Parts of dates, and month arithmetic. */
#include "functions/row.h"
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

ALWAYS_INLINE Outcome date_part(Row *row, int32_t *result, Part part) {
  int32_t days = row_int(row, 0);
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
  return ROW_VALUE;
}

ALWAYS_INLINE Outcome add_months(Row *row, int32_t *result) {
  int32_t days = row_int(row, 0);
  int32_t months = row_int(row, 1);
  int64_t sum = days_plus_months(days, months);
  *result = (int32_t)sum;
  return row_valid_if(*result == sum);
}

KERNEL_WITH(year_kernel, date_part, INT32, EVERY_ROW, PART_YEAR)
KERNEL_WITH(quarter_kernel, date_part, INT32, EVERY_ROW, PART_QUARTER)
KERNEL_WITH(month_kernel, date_part, INT32, EVERY_ROW, PART_MONTH)
KERNEL_WITH(day_kernel, date_part, INT32, EVERY_ROW, PART_DAY)
KERNEL_WITH(day_of_year_kernel, date_part, INT32, EVERY_ROW, PART_DAY_OF_YEAR)
KERNEL_WITH(day_of_week_kernel, date_part, INT32, EVERY_ROW, PART_DAY_OF_WEEK)
KERNEL_WITH(weekday_kernel, date_part, INT32, EVERY_ROW, PART_WEEKDAY)
KERNEL(add_months, INT32, EVERY_ROW)

const Function date_functions[] = {
    {"year", 1, .signature = "i:i", .kernel = year_kernel, .meaning = MEANS_YEAR},
    {"quarter", 1, .signature = "i:i", .kernel = quarter_kernel},
    {"month", 1, .signature = "i:i", .kernel = month_kernel, .meaning = MEANS_MONTH},
    {"day", 1, .signature = "i:i", .kernel = day_kernel, .meaning = MEANS_DAY},
    {"day_of_year", 1, .signature = "i:i", .kernel = day_of_year_kernel},
    {"day_of_week", 1, .signature = "i:i", .kernel = day_of_week_kernel},
    {"weekday", 1, .signature = "i:i", .kernel = weekday_kernel},
    {"add_months", 2, .signature = "ii:i", .kernel = add_months_kernel},
    {0},
};
