/* Sums and differences of timestamps. Months and days are added on the zone's clocks, and shorter
 * units to the instant. Differences are all taken on the clocks. */
#include <math.h>

#include "functions/time/zone.h"

/* Moves an instant to the same time on another date, at the same offset if there is a choice. */
static int64_t move_date(Zone *zone, int64_t instant, int64_t months, int64_t days) {
  if (months == 0 && days == 0) {
    return instant;
  }
  int64_t offset = zone_offset(zone, instant);
  if (months != 0) {
    int64_t today = floor_divide(instant + offset, DAY_SECONDS);
    days += days_plus_months(today, months) - today;
  }
  return zone_instant_preferring(zone, instant + offset + days * DAY_SECONDS, offset);
}

ALWAYS_INLINE Int128 add(const Call *call, int64_t timestamp, int64_t months, int64_t days,
                         int64_t micros) {
  Zone *zone = call_zones(call);
  int64_t instant = move_date(zone, move_date(zone, seconds_of(timestamp), months, 0), 0, days);
  return micros_of(instant, fraction_of(timestamp)) + micros;
}

/* The operands are a timestamp, months, days and microseconds. */
static Outcome add_interval(Row *row, int64_t *result) {
  return row_gives(result, add(row->call, row_integer(row, 0), row_integer(row, 1),
                               row_integer(row, 2), row_integer(row, 3)));
}

static Outcome add_day_time(Row *row, int64_t *result) {
  return row_gives(result, add(row->call, row_integer(row, 0), 0, row_integer(row, 1) / DAY_MICROS,
                               row_integer(row, 1) % DAY_MICROS));
}

/* The operands are a quantity, a timestamp and a unit. */
static Outcome add_units(Row *row, int64_t *result) {
  int64_t unit = row_integer(row, 2);
  if (unit < UNIT_DAY) {
    int64_t micros;
    return row_valid_if(!__builtin_mul_overflow(row_integer(row, 0), unit_micros(unit), &micros) &&
                        !__builtin_add_overflow(row_integer(row, 1), micros, result));
  }
  bool in_days = unit <= UNIT_WEEK;
  int32_t count;
  if (__builtin_mul_overflow(row_integer(row, 0),
                             in_days ? unit_micros(unit) / DAY_MICROS : unit_months(unit),
                             &count)) {
    return ROW_FAILED;
  }
  return row_gives(
      result, add(row->call, row_integer(row, 1), in_days ? 0 : count, in_days ? count : 0, 0));
}

/* What a zone's clocks show. */
typedef struct {
  int64_t days;
  int64_t micros; /* since midnight */
} Reading;

static Reading read_clock(const Call *call, int64_t timestamp) {
  int64_t local = zone_local(call_zones(call), seconds_of(timestamp));
  return (Reading){floor_divide(local, DAY_SECONDS),
                   floor_modulo(local, DAY_SECONDS) * SECOND_MICROS + fraction_of(timestamp)};
}

static Int128 micros_between(Reading start, Reading end) {
  return (Int128)(end.days - start.days) * DAY_MICROS + (end.micros - start.micros);
}

static int64_t whole_months_between(Reading start, Reading end) {
  int64_t last_day = end.days - (end.days > start.days && end.micros < start.micros) +
                     (end.days < start.days && end.micros > start.micros);
  Civil first = civil_from_days(start.days);
  Civil last = civil_from_days(last_day);
  return ((civil_months(last) - civil_months(first)) * 32 + last.day - first.day) / 32;
}

static Outcome subtract_timestamps(Row *row, int64_t *result) {
  return row_gives(result, micros_between(read_clock(row->call, row_integer(row, 1)),
                                          read_clock(row->call, row_integer(row, 0))));
}

/* The operands are a start, an end and a unit. */
static Outcome units_between(Row *row, int64_t *result) {
  Reading start = read_clock(row->call, row_integer(row, 0));
  Reading end = read_clock(row->call, row_integer(row, 1));
  int64_t unit = row_integer(row, 2);
  return row_gives(result, unit <= UNIT_WEEK
                               ? micros_between(start, end) / unit_micros(unit)
                               : whole_months_between(start, end) / unit_months(unit));
}

/* A timestamp as months_between sees it. */
typedef struct {
  Civil civil;
  bool ends_month;
  int64_t seconds; /* that have passed since the day began */
  bool overflows;  /* it began before the first timestamp */
} PlaceInMonth;

static PlaceInMonth place_in_month(const Call *call, int64_t timestamp) {
  int64_t days = read_clock(call, timestamp).days;
  Civil civil = civil_from_days(days);
  Int128 start = micros_of(zone_day_start(call_zones(call), days), 0);
  return (PlaceInMonth){civil, days + 1 == month_start(civil_months(civil) + 1),
                        (int64_t)(timestamp - start) / SECOND_MICROS, start < INT64_MIN};
}

/* The operands are an end, a start, and whether to round to eight places. */
static Outcome months_between(Row *row, double *result) {
  PlaceInMonth end = place_in_month(row->call, row_integer(row, 0));
  PlaceInMonth start = place_in_month(row->call, row_integer(row, 1));
  double months = (double)(civil_months(end.civil) - civil_months(start.civil));
  if (end.civil.day != start.civil.day && !(end.ends_month && start.ends_month)) {
    if (end.overflows || start.overflows) {
      return ROW_FAILED;
    }
    int64_t days = (int64_t)end.civil.day - start.civil.day;
    months +=
        (double)(days * DAY_SECONDS + end.seconds - start.seconds) / (double)(31 * DAY_SECONDS);
    if (row_integer(row, 2)) {
      double below = floor(months * 1e8);
      months = (below + (months * 1e8 - below >= 0.5)) / 1e8;
    }
  }
  *result = months;
  return ROW_VALUE;
}

KERNEL(add_interval, INTEGER, LIVE_ROWS)
KERNEL(add_day_time, INTEGER, LIVE_ROWS)
KERNEL(add_units, INTEGER, LIVE_ROWS)
KERNEL(subtract_timestamps, INTEGER, LIVE_ROWS)
KERNEL(units_between, INTEGER, LIVE_ROWS)
KERNEL(months_between, DOUBLE, LIVE_ROWS)

const Function elapsed_functions[] = {
    {"add_interval", 5, prepare_zones, .signature = "nnnns:n", .kernel = add_interval_kernel},
    {"add_day_time", 3, prepare_zones, .signature = "nns:n", .kernel = add_day_time_kernel},
    {"add_units", 4, prepare_zones, .signature = "nnns:n", .kernel = add_units_kernel},
    {"subtract_timestamps", 3, prepare_zones, .signature = "nns:n",
     .kernel = subtract_timestamps_kernel},
    {"units_between", 4, prepare_zones, .signature = "nnns:n", .kernel = units_between_kernel},
    {"months_between", 4, prepare_zones, .signature = "nnns:d", .kernel = months_between_kernel},
    {0},
};
