/* Between instants and what a zone's clocks show. A timestamp without a zone is taken to be UTC. */
#include "functions/time/zone.h"

ALWAYS_INLINE int64_t local_seconds(const Call *call, int64_t timestamp) {
  return zone_local(call_zones(call), seconds_of(timestamp));
}

static RowOutcome hour(const Call *call, const int64_t *operands, int64_t *result) {
  int64_t seconds = floor_modulo(local_seconds(call, operands[0]), DAY_SECONDS);
  return row_gives(result, seconds / HOUR_SECONDS);
}

static RowOutcome minute(const Call *call, const int64_t *operands, int64_t *result) {
  int64_t seconds = floor_modulo(local_seconds(call, operands[0]), HOUR_SECONDS);
  return row_gives(result, seconds / MINUTE_SECONDS);
}

/* A decimal result has the fraction too. */
static RowOutcome second(const Call *call, const int64_t *operands, int64_t *result) {
  int64_t seconds = floor_modulo(local_seconds(call, operands[0]), MINUTE_SECONDS);
  bool whole = call->expr.type.kind == TYPE_INT;
  return row_gives(result, whole ? seconds : micros_of(seconds, fraction_of(operands[0])));
}

static RowOutcome local_date(const Call *call, const int64_t *operands, int64_t *result) {
  return row_gives(result, floor_divide(local_seconds(call, operands[0]), DAY_SECONDS));
}

static RowOutcome day_start(const Call *call, const int64_t *operands, int64_t *result) {
  return row_gives(result, micros_of(zone_day_start(call_zones(call), operands[0]), 0));
}

static RowOutcome to_local(const Call *call, const int64_t *operands, int64_t *result) {
  return row_gives(result, micros_of(local_seconds(call, operands[0]), fraction_of(operands[0])));
}

static RowOutcome from_local(const Call *call, const int64_t *operands, int64_t *result) {
  int64_t instant = zone_instant(call_zones(call), seconds_of(operands[0]));
  return row_gives(result, micros_of(instant, fraction_of(operands[0])));
}

/* The operands are two zones and a local time in the first. */
static RowOutcome between_zones(const Call *call, const int64_t *operands, int64_t *result) {
  int64_t instant = zone_instant(&call_zones(call)[0], seconds_of(operands[2]));
  int64_t local = zone_local(&call_zones(call)[1], instant);
  return row_gives(result, micros_of(local, fraction_of(operands[2])));
}

/* The operands are a unit and a timestamp. */
static RowOutcome truncate_timestamp(const Call *call, const int64_t *operands, int64_t *result) {
  int64_t unit = operands[0];
  int64_t timestamp = operands[1];
  if (unit <= UNIT_SECOND) {
    return row_gives(result,
                     (int64_t)((Int128)timestamp - floor_modulo(timestamp, unit_micros(unit))));
  }
  Zone *zone = call_zones(call);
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
static bool read_date(const int64_t *operands, int64_t *days) {
  return operands[0] > -1000000000 && operands[0] < 1000000000 &&
         days_from_fields(operands[0], operands[1], operands[2], days);
}

/* The last operand says whether invalid fields fail. A date that is too far off always does. */
static RowOutcome make_date(UNUSED const Call *call, const int64_t *operands, int64_t *result) {
  if (read_date(operands, result)) {
    return ROW_HAS_VALUE;
  }
  return operands[3] ? ROW_FAILS : ROW_IS_NULL;
}

/* As make_date, with an hour, a minute and microseconds. Exactly 60 seconds are the next minute. */
static RowOutcome make_timestamp(const Call *call, const int64_t *operands, int64_t *result) {
  int32_t whole = (int32_t)seconds_of(operands[5]); /* Spark lets it wrap */
  int64_t fraction = fraction_of(operands[5]);
  bool leap = whole == 60 && fraction == 0;
  int64_t days;
  int64_t seconds;
  if (!read_date(operands, &days) ||
      !seconds_from_fields(operands[3], operands[4], whole - leap, &seconds)) {
    return operands[6] ? ROW_FAILS : ROW_IS_NULL;
  }
  if (days != (int32_t)days) {
    return ROW_FAILS;
  }
  int64_t instant = zone_instant(call_zones(call), days * DAY_SECONDS + seconds + leap);
  return row_gives(result, micros_of(instant, fraction));
}

ZONED_FUNCTION(hour, 1)
ZONED_FUNCTION(minute, 1)
ZONED_FUNCTION(second, 1)
ZONED_FUNCTION(local_date, 1)
ZONED_FUNCTION(day_start, 1)
ZONED_FUNCTION(to_local, 1)
ZONED_FUNCTION(from_local, 1)
ZONED_FUNCTION(between_zones, 3)
ZONED_FUNCTION(truncate_timestamp, 2)
INTEGER_FUNCTION(make_date, 4)
ZONED_FUNCTION(make_timestamp, 7)

const Function clocks_functions[] = {
    {"hour", 2, prepare_hour, 0},
    {"minute", 2, prepare_minute, 0},
    {"second", 2, prepare_second, 0},
    {"local_date", 2, prepare_local_date, 0},
    {"day_start", 2, prepare_day_start, 0},
    {"to_local", 2, prepare_to_local, 0},
    {"from_local", 2, prepare_from_local, 0},
    {"between_zones", 3, prepare_between_zones, 0},
    {"truncate_timestamp", 3, prepare_truncate_timestamp, 0},
    {"make_date", 4, prepare_make_date, 0},
    {"make_timestamp", 8, prepare_make_timestamp, 0},
    {0},
};
