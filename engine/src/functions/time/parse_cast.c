/* Casts from strings to dates and timestamps: [+-]yyyy[-m[-d[ h[:m[:s[.fraction][zone]]]]]]. */
#include "functions/time/parse.h"

/* Reads as much of a date as there is. More may follow only a whole one. */
ALWAYS_INLINE bool read_date(Reader *reader, int year_digits, int64_t *days) {
  int64_t sign = read_minus(reader) ? -1 : 1;
  uint64_t fields[] = {0, 1, 1};
  bool valid = read_digits(reader, 4, year_digits, &fields[0]);
  for (int i = 1; valid && i < 3 && !reader_done(reader); i++) {
    valid = read_character(reader, '-') && read_digits(reader, 1, 2, &fields[i]);
  }
  return valid &&
         days_from_fields(sign * (int64_t)fields[0], (int64_t)fields[1], (int64_t)fields[2], days);
}

ALWAYS_INLINE bool read_time_mark(Reader *reader) {
  return read_character(reader, ' ') || read_character(reader, 'T');
}

/* Whatever follows the mark that starts a time is ignored. */
ALWAYS_INLINE bool parse_date(UNUSED const Call *call, const StringView *text, int32_t *result) {
  Reader reader = reader_trim(reader_of(text), TRIM_AS_SPARK);
  int64_t days;
  if (!read_date(&reader, 7, &days)) {
    return false;
  }
  *result = (int32_t)days;
  return *result == days && (reader_done(&reader) || read_time_mark(&reader));
}

/* Reads as much of a time as there is. More may follow only a whole one. */
static bool read_time(Reader *reader, int64_t *seconds) {
  uint64_t fields[] = {0, 0, 0};
  bool valid = true;
  for (int i = 0; valid && i < 3 && !reader_done(reader); i++) {
    valid = (i == 0 ? read_time_mark(reader) : read_character(reader, ':')) &&
            read_digits(reader, 1, 2, &fields[i]) && !reader_at_digit(reader);
  }
  return valid &&
         seconds_from_fields((int64_t)fields[0], (int64_t)fields[1], (int64_t)fields[2], seconds);
}

static bool is_time_alone(Reader reader) {
  uint64_t hour;
  bool marked = read_character(&reader, 'T');
  return read_digits(&reader, 1, 2, &hour) && (marked || read_character(&reader, ':'));
}

static bool read_fixed_zone(Reader reader, int64_t *offset) {
  reader = reader_trim(reader, TRIM_AS_JAVA);
  *offset = 0;
  return reader_is(reader, "Z") || reader_is(reader, "UTC") || reader_is(reader, "GMT") ||
         read_offset(reader, OFFSET_HOURS | OFFSET_COMPACT | OFFSET_COLON, offset);
}

/* Spark is left the texts that name a zone, and times without a date, which mean today. */
static RowOutcome parse_timestamp(const Call *call, Reader whole, int64_t *result) {
  whole = reader_trim(whole, TRIM_AS_SPARK);
  Reader reader = whole;
  bool has_zone = call->expr.type.kind == TYPE_TIMESTAMP;
  int64_t days;
  int64_t seconds;
  if (!read_date(&reader, 6, &days) || !read_time(&reader, &seconds)) {
    return has_zone && is_time_alone(whole) ? ROW_FAILS : row_invalid(call);
  }
  int64_t fraction = read_character(&reader, '.') ? read_fraction(&reader, INT64_MAX) : 0;
  seconds += days * DAY_SECONDS;
  int64_t offset;
  if (reader_done(&reader)) {
    seconds = zone_instant(call_zones(call), seconds);
  } else if (read_fixed_zone(reader, &offset)) {
    seconds -= has_zone ? offset : 0;
  } else {
    return ROW_FAILS;
  }
  bool fits = row_gives(result, micros_of(seconds, fraction)) == ROW_HAS_VALUE;
  return fits ? ROW_HAS_VALUE : row_invalid(call);
}

UNARY_KERNEL(parse_dates, parse_date, STRING, INT32)

static void parse_timestamps(Invocation *invocation) {
  map_texts(invocation, parse_timestamp);
}

static void prepare_date(Call *call) {
  call_require(call,
               argument_type(call, 0).kind == TYPE_STRING && call->expr.type.kind == TYPE_DATE);
  call->kernel = parse_dates;
}

/* The arguments are a string and a zone. */
static void prepare_timestamp(Call *call) {
  call_require(call, argument_type(call, 0).kind == TYPE_STRING &&
                         type_storage(call->expr.type) == STORAGE_INT64);
  zoned_kernel_prepare(call, parse_timestamps);
  call->operand_count = 1;
}

const Function parse_cast_functions[] = {
    {"text_to_date", 1, prepare_date, 0},
    {"text_to_timestamp", 2, prepare_timestamp, INVALID_FAILS},
    {"text_to_timestamp_or_null", 2, prepare_timestamp, INVALID_IS_NULL},
    {0},
};
