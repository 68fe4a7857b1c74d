/* Parses timestamps by a pattern, as Java's DateTimeFormatter does when strict and blind to case.
 * Numbers touch only if their widths are fixed, and an offset comes last. */
#include "functions/time/parse.h"
#include "functions/time/pattern.h"

enum {
  JAVA_NUMBER_DIGITS = 19
};

/* The fields read so far, and defaults for the rest. */
typedef struct {
  int64_t year;
  int64_t month;
  int64_t day;
  int64_t hour;
  int64_t minute;
  int64_t second;
  int64_t micros;
  bool afternoon;
  bool has_offset;
  int64_t offset;
  uint64_t seen; /* a bit for each letter */
  bool odd;      /* the text may be valid in a way that only Spark knows */
} Fields;

/* Two letters mean two digits, and more mean that many at least. Only a year may have a sign. */
static bool read_number(Reader *reader, Field field, int64_t *result) {
  bool fixed = field.width == 2 || field.width >= 4;
  uint64_t value;
  bool valid = read_digits(reader, field.width, fixed ? field.width : JAVA_NUMBER_DIGITS, &value);
  *result = (int64_t)MIN(value, INT32_MAX);
  return valid;
}

/* The digits of the numbers that directly follow a field. */
static int digits_after(const Field *field, const Field *end) {
  int count = 0;
  while (++field < end && field->letter != FIELD_BYTE && strchr("MdHhms", field->letter) != NULL &&
         field->width == 2) {
    count += field->width;
  }
  return count;
}

/* A year of four or more letters takes all the digits that the numbers after it do not need. */
static bool read_year(Reader *reader, const Field *field, const Field *end, Fields *fields) {
  bool is_signed = read_character(reader, '+') || read_character(reader, '-');
  bool valid = read_number(reader, *field, &fields->year);
  if (field->width >= 4 && reader_at_digit(reader)) {
    Reader rest = *reader;
    skip_digits(&rest);
    valid &= rest.next - reader->next <= digits_after(field, end);
  }
  fields->year += field->width == 2 ? 2000 : 0;
  fields->odd |= is_signed || fields->year > 9999;
  return valid && !fields->odd;
}

static bool read_month_name(Reader *reader, Field field, int64_t *month) {
  for (*month = 1; *month <= 12; ++*month) {
    const char *name = MONTH_NAMES[*month - 1];
    if (read_any_case(reader, name, field.width == 3 ? 3 : strlen(name))) {
      return true;
    }
  }
  return false;
}

static bool read_last_offset(Reader *reader, Field field, Fields *fields) {
  static const unsigned forms[] = {OFFSET_HOURS | OFFSET_COMPACT, OFFSET_COMPACT, OFFSET_COLON};
  if (reader_done(reader)) {
    return false;
  }
  fields->has_offset = field.width >= 1 && field.width <= COUNT_OF(forms) &&
                       ((field.letter == 'X' && reader_is(*reader, "Z")) ||
                        read_offset(*reader, forms[field.width - 1], &fields->offset));
  fields->odd |= !fields->has_offset;
  reader->next = reader->end;
  return fields->has_offset;
}

ALWAYS_INLINE bool read_field(Reader *reader, Field field, Fields *fields) {
  const uint8_t *start = reader->next;
  switch (field.letter) {
  case FIELD_BYTE:
    return read_any_case(reader, &field.width, 1);
  case 'M':
    return (field.width >= 3 ? read_month_name : read_number)(reader, field, &fields->month);
  case 'd':
    return read_number(reader, field, &fields->day);
  case 'H':
    return read_number(reader, field, &fields->hour);
  case 'h': {
    int64_t hour;
    bool valid = read_number(reader, field, &hour);
    fields->hour = hour >= 1 && hour <= 12 ? hour % 12 : INT32_MAX;
    return valid;
  }
  case 'a':
    fields->afternoon = read_any_case(reader, "PM", 2);
    return fields->afternoon || read_any_case(reader, "AM", 2);
  case 'm':
    return read_number(reader, field, &fields->minute);
  case 's':
    return read_number(reader, field, &fields->second);
  case 'S':
    fields->micros = read_fraction(reader, field.width);
    return reader->next != start;
  default:
    return read_last_offset(reader, field, fields);
  }
}

/* Reads the fields from `next` up to `end`. A section that does not match is as if it were absent.
 * Java has further rules for a letter that is read twice, and for a sign within a section. */
static bool read_fields(Reader *reader, const Field *next, const Field *end, bool in_section,
                        Fields *fields) {
  for (; next < end; next++) {
    if (next->letter == FIELD_OPEN) {
      Reader start = *reader;
      Fields before = *fields;
      if (!read_fields(reader, next + 1, MIN(next + 1 + next->width, end), true, fields)) {
        before.odd = fields->odd;
        *fields = before;
        *reader = start;
      }
      next += MIN(next->width, end - next - 1);
      continue;
    }
    if (!(next->letter == 'y' ? read_year(reader, next, end, fields)
                              : read_field(reader, *next, fields))) {
      fields->odd |= in_section && next->letter != FIELD_BYTE && next->width == 1 &&
                     !reader_done(reader) && *reader->next == '-';
      return false;
    }
    uint64_t bit = next->letter == FIELD_BYTE ? 0 : (uint64_t)1 << next->letter % 64;
    fields->odd |= (fields->seen & bit) != 0;
    fields->seen |= bit;
  }
  return true;
}

/* Java folds the case of more letters than ASCII has. */
static bool is_ascii(Reader reader) {
  uint8_t bits = 0;
  while (!reader_done(&reader)) {
    bits |= *reader.next++;
  }
  return bits < 0x80;
}

/* A result of type long is in seconds. */
static Outcome parse_by_pattern(Row *row, int64_t *result) {
  Reader whole = reader_of(row_view(row, 0));
  Pattern *pattern = (Pattern *)row->call->state;
  Reader reader = whole;
  Fields fields = {.year = 1970, .month = 1, .day = 1};
  bool valid =
      read_fields(&reader, pattern->fields, pattern->fields + pattern->count, false, &fields);
  int64_t days;
  int64_t seconds;
  if (!valid || fields.odd || !reader_done(&reader) ||
      !days_from_fields(fields.year, fields.month, fields.day, &days) ||
      !seconds_from_fields(fields.hour + (fields.afternoon ? 12 : 0), fields.minute, fields.second,
                           &seconds)) {
    return fields.odd || !is_ascii(whole) ? ROW_FAILED : row_invalid(row->call);
  }
  seconds += days * DAY_SECONDS;
  seconds = fields.has_offset ? seconds - fields.offset : zone_instant(&pattern->zone, seconds);
  int64_t micros = seconds * SECOND_MICROS + fields.micros;
  return row_gives(result,
                   row->call->expr.type.kind == TYPE_LONG ? micros / SECOND_MICROS : micros);
}

KERNEL(parse_by_pattern, INT64, LIVE_ROWS)

/* The arguments are a string, a pattern and a zone. */
static void prepare_parse(Call *call) {
  call->state = pattern_from_arguments(call);
}

const Function parse_pattern_functions[] = {
    {"parse_time", 3, prepare_parse, INVALID_FAILS, .signature = "s:l",
     .kernel = parse_by_pattern_kernel},
    {"parse_time_or_null", 3, prepare_parse, INVALID_IS_NULL, .signature = "s:l",
     .kernel = parse_by_pattern_kernel},
    {0},
};
