/* Between instants and what a zone's clocks show. A timestamp without a zone is taken to be UTC. */
#include "functions/time/zone.h"

ALWAYS_INLINE int64_t local_seconds(const Call *call, int64_t timestamp) {
  return zone_local(call_zones(call), seconds_of(timestamp));
}

static Outcome hour(Row *row, int64_t *result) {
  int64_t seconds = floor_modulo(local_seconds(row->call, row_long(row, 0)), DAY_SECONDS);
  return row_gives(result, seconds / HOUR_SECONDS);
}

static Outcome minute(Row *row, int64_t *result) {
  int64_t seconds = floor_modulo(local_seconds(row->call, row_long(row, 0)), HOUR_SECONDS);
  return row_gives(result, seconds / MINUTE_SECONDS);
}

/* A decimal result has the fraction too. */
static Outcome second(Row *row, int64_t *result) {
  int64_t seconds = floor_modulo(local_seconds(row->call, row_long(row, 0)), MINUTE_SECONDS);
  bool whole = row->call->expr.type.kind == TYPE_INT;
  return row_gives(result, whole ? seconds : micros_of(seconds, fraction_of(row_long(row, 0))));
}

static Outcome local_date(Row *row, int64_t *result) {
  return row_gives(result, floor_divide(local_seconds(row->call, row_long(row, 0)), DAY_SECONDS));
}

static Outcome day_start(Row *row, int64_t *result) {
  return row_gives(result,
                   micros_of(zone_day_start(call_zones(row->call), row_integer(row, 0)), 0));
}

static Outcome to_local(Row *row, int64_t *result) {
  return row_gives(
      result, micros_of(local_seconds(row->call, row_long(row, 0)), fraction_of(row_long(row, 0))));
}

static Outcome from_local(Row *row, int64_t *result) {
  int64_t instant = zone_instant(call_zones(row->call), seconds_of(row_long(row, 0)));
  return row_gives(result, micros_of(instant, fraction_of(row_long(row, 0))));
}

/* The operands are two zones and a local time in the first. */
static Outcome between_zones(Row *row, int64_t *result) {
  int64_t instant = zone_instant(&call_zones(row->call)[0], seconds_of(row_integer(row, 2)));
  int64_t local = zone_local(&call_zones(row->call)[1], instant);
  return row_gives(result, micros_of(local, fraction_of(row_integer(row, 2))));
}

/* The operands are a unit and a timestamp. */
static Outcome truncate_timestamp(Row *row, int64_t *result) {
  int64_t unit = row_integer(row, 0);
  int64_t timestamp = row_integer(row, 1);
  if (unit <= UNIT_SECOND) {
    return row_gives(result,
                     (int64_t)((Int128)timestamp - floor_modulo(timestamp, unit_micros(unit))));
  }
  Zone *zone = call_zones(row->call);
  int64_t offset = zone_offset(zone, seconds_of(timestamp));
  int64_t local = seconds_of(timestamp) + offset;
  if (unit >= UNIT_WEEK) {
    int64_t first_day = days_truncate(floor_divide(local, DAY_SECONDS), unit);
    return row_gives(result, micros_of(zone_day_start(zone, first_day), 0));
  }
  uint32_t since_midnight = (uint32_t)floor_modulo(local, DAY_SECONDS);
  local -= since_midnight % (uint32_t)(unit_micros(unit) / SECOND_MICROS);
  return row_gives(result, micros_of(zone_instant_preferring(zone, local, offset), 0));
}

/* The operands start with a year, a month and a day. Java knows years of up to nine digits. */
ALWAYS_INLINE bool read_date(const Row *row, int64_t *days) {
  int64_t year = row_integer(row, 0);
  return year > -1000000000 && year < 1000000000 &&
         days_from_fields(year, row_integer(row, 1), row_integer(row, 2), days);
}

/* The last operand says whether invalid fields fail. A date that is too far off always does. */
static Outcome make_date(Row *row, int64_t *result) {
  if (read_date(row, result)) {
    return ROW_VALUE;
  }
  return row_integer(row, 3) ? ROW_FAILED : ROW_NULL;
}

/* As make_date, with an hour, a minute and microseconds. Exactly 60 seconds are the next minute. */
static Outcome make_timestamp(Row *row, int64_t *result) {
  int32_t whole = (int32_t)seconds_of(row_integer(row, 5)); /* Spark lets it wrap */
  int64_t fraction = fraction_of(row_integer(row, 5));
  bool leap = whole == 60 && fraction == 0;
  int64_t days;
  int64_t seconds;
  if (!read_date(row, &days) ||
      !seconds_from_fields(row_integer(row, 3), row_integer(row, 4), whole - leap, &seconds)) {
    return row_integer(row, 6) ? ROW_FAILED : ROW_NULL;
  }
  if (days != (int32_t)days) {
    return ROW_FAILED;
  }
  int64_t instant = zone_instant(call_zones(row->call), days * DAY_SECONDS + seconds + leap);
  return row_gives(result, micros_of(instant, fraction));
}

KERNEL(hour, INTEGER, LIVE_ROWS)
KERNEL(minute, INTEGER, LIVE_ROWS)
KERNEL(second, INTEGER, LIVE_ROWS)
KERNEL(local_date, INTEGER, LIVE_ROWS)
KERNEL(day_start, INTEGER, LIVE_ROWS)
KERNEL(to_local, INTEGER, LIVE_ROWS)
KERNEL(from_local, INTEGER, LIVE_ROWS)
KERNEL(between_zones, INTEGER, LIVE_ROWS)
KERNEL(truncate_timestamp, INTEGER, LIVE_ROWS)
KERNEL(make_date, INTEGER, LIVE_ROWS)
KERNEL(make_timestamp, INTEGER, LIVE_ROWS)

const Function clocks_functions[] = {
    {"hour", 2, prepare_zones, .signature = "ls:n", .kernel = hour_kernel},
    {"minute", 2, prepare_zones, .signature = "ls:n", .kernel = minute_kernel},
    {"second", 2, prepare_zones, .signature = "ls:n", .kernel = second_kernel},
    {"local_date", 2, prepare_zones, .signature = "ls:n", .kernel = local_date_kernel},
    {"day_start", 2, prepare_zones, .signature = "ns:n", .kernel = day_start_kernel},
    {"to_local", 2, prepare_zones, .signature = "ls:n", .kernel = to_local_kernel},
    {"from_local", 2, prepare_zones, .signature = "ls:n", .kernel = from_local_kernel},
    {"between_zones", 3, prepare_zones, .signature = "ssn:n", .kernel = between_zones_kernel},
    {"truncate_timestamp", 3, prepare_zones, .signature = "nns:n",
     .kernel = truncate_timestamp_kernel},
    {"make_date", 4, .signature = "nnnn:n", .kernel = make_date_kernel},
    {"make_timestamp", 8, prepare_zones, .signature = "nnnnnnns:n",
     .kernel = make_timestamp_kernel},
    {0},
};
