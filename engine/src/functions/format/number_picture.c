/* to_char and to_number: decimals to and from text by a picture such as '$9,999.00'. */
#include "functions/cast/read_text.h"
#include "functions/cast/write_text.h"
#include "functions/number/decimal.h"

/* Where the signs, spaces and commas go depends only on a number's sign and on how many digits it
 * has before the point. So the planner has Spark print a number of each shape, all of ones. */
typedef struct {
  int places;
  int shape_count; /* for each sign: by whole digits, and last that of a number that overflows */
  Text *shapes;    /* those of positive numbers, then those of negative ones */
} Shapes;

static Outcome print_by_picture(Row *row, StringView *result) {
  const Shapes *all = row->call->state;
  Int128 value = row_decimal(row, 0);
  int scale = argument_type(row->call, 0).scale;
  uint8_t digits[DECIMAL_MAX_PRECISION + 1] = {0};
  int count = (int)(write_wide_digits(digits, decimal_magnitude(value), scale) - digits);
  int shape = value == 0 ? 0 : MIN(count - scale, all->shape_count - 1);
  for (int i = count - scale + all->places; i < count; i++) {
    shape = digits[i] == '0' ? shape : all->shape_count - 1;
  }
  Text sample = all->shapes[(value < 0) * all->shape_count + shape];
  uint8_t *text = writer_extend(&row->out, sample.size);
  int used = 0;
  for (size_t i = 0; i < sample.size; i++) {
    text[i] = sample.data[i];
    if (sample.data[i] == '1') {
      text[i] = used < count ? digits[used++] : '0';
    }
  }
  return row_written(row, result);
}

KERNEL(print_by_picture, STRING, LIVE_ROWS)

/* The arguments are a decimal, the picture's places, and the shapes. */
static void prepare_print(Call *call) {
  uint32_t count = call->expr.argument_count;
  call_require(call, count >= 6 && count % 2 == 0 && call->expr.type.kind == TYPE_STRING &&
                         argument_type(call, 0).kind == TYPE_DECIMAL && literal_int(call, 1) >= 0);
  Shapes *all = CONTEXT_NEW(call->context, Shapes, 1);
  *all =
      (Shapes){literal_int(call, 1), (int)count / 2 - 1, CONTEXT_NEW(call->context, Text, count)};
  for (uint32_t i = 2; i < count; i++) {
    all->shapes[i - 2] = literal_text(call, i);
  }
  call->state = all;
  call->operand_count = 1;
  call->kernel = print_by_picture_kernel;
}

/* What has been read of a number. */
typedef struct {
  Reader reader;
  UInt128 digits;
  int whole_count;
  int places;
  bool past_point;
  bool negative;
  bool bracketed; /* an angle bracket is open */
} Reading;

static bool is_space(uint8_t byte) {
  return (byte >= '\t' && byte <= '\r') || (byte >= 0x1C && byte <= ' ');
}

/* Reads digits and commas, and skips spaces. `limits` has the fewest and the most digits of each of
 * `count` groups, from the right. */
static bool read_groups(Reading *reading, const uint8_t *limits, size_t count) {
  uint32_t sizes[DECIMAL_MAX_PRECISION];
  size_t last = 0;
  sizes[0] = 0;
  for (Reader *reader = &reading->reader; !reader_done(reader); reader->next++) {
    if (reader_at_digit(reader)) {
      reading->digits = reading->digits * 10 + (uint8_t)(*reader->next - '0');
      sizes[last]++;
    } else if (*reader->next == ',') {
      if (++last >= count) {
        return false;
      }
      sizes[last] = 0;
    } else if (!is_space(*reader->next)) {
      break;
    }
  }
  for (size_t i = 0; i < count; i++) {
    uint32_t size = i <= last ? sizes[last - i] : 0;
    if (size < limits[2 * i] || size > limits[2 * i + 1]) {
      return false;
    }
    *(reading->past_point ? &reading->places : &reading->whole_count) += (int)size;
  }
  return true;
}

/* A token is a byte. That of digits is how many groups they have, and their limits follow it. */
static bool read_token(Reading *reading, const uint8_t *token) {
  Reader *reader = &reading->reader;
  switch (*token) {
  case '<':
    reading->bracketed = read_character(reader, '<');
    return true;
  case '>':
    reading->negative ^= reading->bracketed;
    return read_character(reader, '>') == reading->bracketed;
  case 'S':
    reading->negative ^= read_minus(reader);
    return true;
  case 'M':
    reading->negative ^= read_character(reader, '-');
    return true;
  case 'C':
    return reader_done(reader) || read_character(reader, '$');
  case '.':
    reading->past_point = read_character(reader, '.');
    return true;
  default:
    return read_groups(reading, token + 1, *token);
  }
}

ALWAYS_INLINE size_t token_size(uint8_t token) {
  return token <= DECIMAL_MAX_PRECISION ? 1 + 2 * (size_t)token : 1;
}

/* The operands are a text, the picture's tokens, and whether a mismatch is an error. Left to Spark
 * are the digits and spaces of other scripts, and matches with no digits or too many. */
static Outcome parse_by_picture(Row *row, Int128 *result) {
  Text tokens = row_text(row, 1);
  Type type = row->call->expr.type;
  Reading reading = {reader_of(row_view(row, 0))};
  bool matches = true;
  for (size_t i = 0; matches && i < tokens.size; i += token_size(tokens.data[i])) {
    matches = read_token(&reading, tokens.data + i);
  }
  if (!matches || !reader_done(&reading.reader)) {
    return row_flag(row, 2) || !text_is_ascii(row_text(row, 0)) ? ROW_FAILED : ROW_NULL;
  }
  if (reading.whole_count + reading.places == 0 || reading.places > type.scale ||
      reading.whole_count > type.precision - type.scale) {
    return ROW_FAILED;
  }
  Int128 magnitude = (Int128)reading.digits * power_of_ten((uint32_t)(type.scale - reading.places));
  *result = reading.negative ? -magnitude : magnitude;
  return ROW_VALUE;
}

KERNEL(parse_by_picture, DECIMAL, LIVE_ROWS)

static void prepare_parse(Call *call) {
  Text tokens = literal_text(call, 1);
  size_t end = 0;
  for (; end < tokens.size; end += token_size(tokens.data[end])) {
    uint8_t token = tokens.data[end];
    call_require(call, token > 0 && (token_size(token) > 1 || strchr("<>SMC.", token) != NULL));
  }
  call_require(call, end == tokens.size && call->expr.type.kind == TYPE_DECIMAL &&
                         argument_type(call, 0).kind == TYPE_STRING &&
                         argument_type(call, 2).kind == TYPE_BOOLEAN);
  call->kernel = parse_by_picture_kernel;
}

const Function number_picture_functions[] = {
    {"print_by_picture", 0, prepare_print},
    {"parse_by_picture", 3, prepare_parse},
    {0},
};
