/* Casts from strings to dates and timestamps: [+-]yyyy[-m[-d[ h[:m[:s[.fraction][zone]]]]]]. */
#include "functions/time/parse.h"

/* Whether the next eight bytes have the form `dd?dd?dd` with this separator, and no digit follows.
 * If so, it takes them and sets the three numbers. */
ALWAYS_INLINE bool read_three_pairs(Reader *reader, uint8_t separator, uint64_t numbers[3]) {
  if (reader->end - reader->next < 8) {
    return false;
  }
  uint64_t word = load64(reader->next) ^ (0x3030003030003030 | separator * UINT64_C(0x10000010000));
  Reader after = {reader->next + 8, reader->end};
  if ((((word + 0x76767F76767F7676) | word) & 0x8080808080808080) != 0 || reader_at_digit(&after)) {
    return false;
  }
  uint64_t pairs = word * 10 + (word >> 8);
  for (int i = 0; i < 3; i++) {
    numbers[i] = (uint8_t)(pairs >> 24 * i);
  }
  *reader = after;
  return true;
}

/* Reads as much of a date as there is. More may follow only a whole one. */
ALWAYS_INLINE bool read_date(Reader *reader, int year_digits, int64_t *days) {
  uint64_t fields[] = {0, 1, 1};
  Reader usual = *reader;
  uint64_t century;
  if (LIKELY(read_digits(&usual, 2, 2, &century) && read_three_pairs(&usual, '-', fields))) {
    *reader = usual;
    return days_from_fields((int64_t)(century * 100 + fields[0]), (int64_t)fields[1],
                            (int64_t)fields[2], days);
  }
  int64_t sign = read_minus(reader) ? -1 : 1;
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
ALWAYS_INLINE Outcome parse_date(Row *row, int32_t *result) {
  const StringView *text = row_view(row, 0);
  Reader reader = reader_trim(reader_of(text), TRIM_AS_SPARK);
  int64_t days;
  if (!read_date(&reader, 7, &days)) {
    return ROW_FAILED;
  }
  *result = (int32_t)days;
  return row_valid_if(*result == days && (reader_done(&reader) || read_time_mark(&reader)));
}

/* Reads as much of a time as there is. More may follow only a whole one. */
static bool read_time(Reader *reader, int64_t *seconds) {
  uint64_t fields[] = {0, 0, 0};
  Reader usual = *reader;
  bool is_usual = read_time_mark(&usual) && read_three_pairs(&usual, ':', fields);
  *reader = is_usual ? usual : *reader;
  bool valid = true;
  for (int i = 0; !is_usual && valid && i < 3 && !reader_done(reader); i++) {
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
static Outcome parse_timestamp(Row *row, int64_t *result) {
  Reader whole = reader_trim(reader_of(row_view(row, 0)), TRIM_AS_SPARK);
  Reader reader = whole;
  bool has_zone = row->call->expr.type.kind == TYPE_TIMESTAMP;
  int64_t days;
  int64_t seconds;
  if (!read_date(&reader, 6, &days) || !read_time(&reader, &seconds)) {
    return has_zone && is_time_alone(whole) ? ROW_FAILED : row_invalid(row->call);
  }
  int64_t fraction = read_character(&reader, '.') ? read_fraction(&reader, INT64_MAX) : 0;
  seconds += days * DAY_SECONDS;
  int64_t offset;
  if (reader_done(&reader)) {
    seconds = zone_instant(call_zones(row->call), seconds);
  } else if (read_fixed_zone(reader, &offset)) {
    seconds -= has_zone ? offset : 0;
  } else {
    return ROW_FAILED;
  }
  bool fits = row_gives(result, micros_of(seconds, fraction)) == ROW_VALUE;
  return fits ? ROW_VALUE : row_invalid(row->call);
}

KERNEL(parse_date, INT32, LIVE_ROWS)
KERNEL(parse_timestamp, INT64, LIVE_ROWS)

/* A timestamp's arguments are a string and a zone. */
const Function parse_cast_functions[] = {
    {"text_to_date", 1, .signature = "s:i", .kernel = parse_date_kernel},
    {"text_to_timestamp", 2, prepare_zones, INVALID_FAILS, .signature = "s:l",
     .kernel = parse_timestamp_kernel},
    {"text_to_timestamp_or_null", 2, prepare_zones, INVALID_IS_NULL, .signature = "s:l",
     .kernel = parse_timestamp_kernel},
    {0},
};
