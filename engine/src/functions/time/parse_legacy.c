/* Parses timestamps as Java's SimpleDateFormat does, which is Spark's LEGACY policy. Numbers need
 * no leading zeros, and whatever follows the pattern is ignored. It takes only the texts that are
 * surely valid, and fails on the rest for Spark to judge. */
#include "functions/cast/read_text.h"
#include "functions/time/pattern.h"

/* Within this of a transition, the old calendar may choose another instant. */
static const int64_t NEAR_TRANSITION_SECONDS = INT64_C(12) * 3600;

static const char LETTERS[] = "yMdHhmsSa";

/* What a text says for each of those letters. */
enum {
  YEAR,
  MONTH,
  DAY,
  HOUR,
  CLOCK_HOUR,
  MINUTE,
  SECOND,
  MILLISECOND,
  AFTERNOON,
  FIELD_KINDS
};

static bool is_number(Field field) {
  return field.letter != FIELD_BYTE && field.letter != 'a' &&
         (field.letter != 'M' || field.width < 3);
}

/* A number stops at its width if another follows. Otherwise Java would read on, through an exponent
 * or the digits of another script. */
static bool read_number(Reader *reader, Field field, bool touches, uint64_t *value) {
  if (touches) {
    return read_digits(reader, field.width, field.width, value);
  }
  return read_digits(reader, 1, MAX(field.width, 2), value) &&
         (reader_done(reader) ||
          (!reader_at_digit(reader) && *reader->next != 'E' && *reader->next < 0x80));
}

/* Either length of name will do. */
static bool read_month_name(Reader *reader, uint64_t *month) {
  for (*month = 1; *month <= 12; ++*month) {
    const char *name = MONTH_NAMES[*month - 1];
    if (read_any_case(reader, name, strlen(name)) || read_any_case(reader, name, 3)) {
      return reader_done(reader) || *reader->next < 0x80;
    }
  }
  return false;
}

static bool read_field(Reader *reader, const Field *field, const Field *end, uint64_t *values) {
  if (field->letter == FIELD_BYTE) {
    return read_character(reader, (char)field->width);
  }
  uint64_t *value = &values[strchr(LETTERS, field->letter) - LETTERS];
  if (is_number(*field)) {
    return read_number(reader, *field, field + 1 < end && is_number(field[1]), value);
  }
  if (field->letter == 'M') {
    return read_month_name(reader, value);
  }
  *value = read_any_case(reader, "PM", 2);
  return *value || read_any_case(reader, "AM", 2);
}

/* After the text, the pattern and the zone come the first year to take, and the first not to. A
 * result of type long is in seconds. */
static Outcome parse_legacy(Row *row, int64_t *result) {
  Pattern *pattern = (Pattern *)row->call->state;
  Reader reader = reader_of(row_view(row, 0));
  uint64_t read[FIELD_KINDS] = {[YEAR] = 1970, [MONTH] = 1, [DAY] = 1, [CLOCK_HOUR] = 12};
  const Field *end = pattern->fields + pattern->count;
  for (const Field *field = pattern->fields; field < end; field++) {
    if (!read_field(&reader, field, end, read)) {
      return ROW_FAILED;
    }
  }
  int64_t year = (int64_t)read[YEAR];
  int64_t hour = (int64_t)(read[HOUR] + read[CLOCK_HOUR] % 12 + 12 * read[AFTERNOON]);
  int64_t days;
  int64_t seconds;
  if (year < row_int(row, 3) || year >= row_int(row, 4) || read[CLOCK_HOUR] - 1 >= 12 ||
      !days_from_fields(year, (int64_t)read[MONTH], (int64_t)read[DAY], &days) ||
      !seconds_from_fields(hour, (int64_t)read[MINUTE], (int64_t)read[SECOND], &seconds)) {
    return ROW_FAILED;
  }
  int64_t instant = zone_instant(&pattern->zone, days * DAY_SECONDS + seconds);
  if (zone_offset(&pattern->zone, instant - NEAR_TRANSITION_SECONDS) !=
      zone_offset(&pattern->zone, instant + NEAR_TRANSITION_SECONDS)) {
    return ROW_FAILED;
  }
  int64_t micros = instant * SECOND_MICROS + (int64_t)read[MILLISECOND] * 1000;
  return row_gives(result,
                   row->call->expr.type.kind == TYPE_LONG ? micros / SECOND_MICROS : micros);
}

KERNEL(parse_legacy, INT64, LIVE_ROWS)

static void prepare_legacy(Call *call) {
  const Pattern *pattern = pattern_from_arguments(call);
  for (uint32_t i = 0; i < pattern->count; i++) {
    Field field = pattern->fields[i];
    call_require(call,
                 field.letter == FIELD_BYTE ||
                     (memchr(LETTERS, field.letter, FIELD_KINDS) != NULL && field.width <= 4));
  }
  call->state = pattern;
}

const Function parse_legacy_functions[] = {
    {"parse_legacy_time", 5, prepare_legacy, .signature = "sssii:l", .kernel = parse_legacy_kernel},
    {0},
};
