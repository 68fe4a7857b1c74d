/* What Flink's expressions need beside Spark's functions. In a stream, a row that fails goes to
 * Flink's own code, so these cover the common rows exactly and fail on the rest. */
#include <math.h>

#include "functions/number/decimal.h"
#include "functions/regex/regex.h"
#include "functions/row.h"
#include "functions/text/search.h"

enum {
  CASE_BIT = 'a' - 'A',
  LETTERS = 26
};

static Outcome require(Row *row, uint8_t *result) {
  *result = true;
  return row_valid_if(row_flag(row, 0));
}

/* Neither a NaN nor a negative zero. */
static Outcome is_ordinary(Row *row, uint8_t *result) {
  double value = row_double(row, 0);
  *result = !isnan(value) && (value != 0 || !signbit(value));
  return ROW_VALUE;
}

/* Gives the last argument, after evaluating the others on every row for their failures. */
static Vector checked(Call *call, Arena *arena, const Batch *batch) {
  uint32_t last = call->expr.argument_count - 1;
  for (uint32_t i = 0; i < last; i++) {
    expr_evaluate(call->expr.arguments[i], arena, batch);
  }
  return expr_evaluate(call->expr.arguments[last], arena, batch);
}

static void prepare_checked(Call *call) {
  call_require(call,
               types_match(argument_type(call, call->expr.argument_count - 1), call->expr.type));
  call->evaluate = checked;
}

/* The variant is the first of the letters that change. */
static Outcome change_case(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  if (!text_is_ascii(text)) {
    return ROW_FAILED;
  }
  uint8_t *changed = writer_extend(&row->out, text.size);
  for (size_t i = 0; i < text.size; i++) {
    changed[i] = text.data[i] ^ ((uint8_t)(text.data[i] - row->call->variant) < LETTERS) * CASE_BIT;
  }
  return row_written(row, result);
}

/* Parts count from 0. An empty text has none. */
static Outcome split_index(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  Text separator = row_text(row, 1);
  if (separator.size == 0) {
    return ROW_FAILED;
  }
  if (text.size == 0) {
    return ROW_NULL;
  }
  for (int32_t skipped = row_int(row, 2); skipped >= 0; skipped--) {
    const uint8_t *found = search_bytes(text.data, text.size, separator.data, separator.size);
    size_t end = found == NULL ? text.size : (size_t)(found - text.data);
    if (skipped == 0) {
      return row_viewed(text_slice(text, 0, end), result);
    }
    if (found == NULL) {
      break;
    }
    text = text_slice(text, end + separator.size, text.size);
  }
  return ROW_NULL;
}

/* An empty group fails, since one that took no part in the match is null. */
static Outcome extract(Row *row, StringView *result) {
  Matcher matcher = matcher_start(row->call->state, row_text(row, 0));
  if (!matcher_find(&matcher)) {
    return matcher.undecided ? ROW_FAILED : ROW_NULL;
  }
  *result = text_view(matcher_group(&matcher, (uint32_t)row_int(row, 1)));
  return row_valid_if(result->size > 0);
}

static void prepare_extract(Call *call) {
  call->state = regex_compile(call, literal_text(call, 2), literal_text(call, 3));
  call_require(call, (uint32_t)literal_int(call, 1) <= regex_group_count(call->state));
}

/* Java's regular expressions treat line ends and other scripts in their own ways. */
static Outcome printable(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  bool is_printable = true;
  for (size_t i = 0; i < text.size; i++) {
    is_printable &= text.data[i] >= ' ' && text.data[i] <= '~';
  }
  *result = text_view(text);
  return row_valid_if(is_printable);
}

static Outcome plain_integer(Row *row, int64_t *result) {
  Text text = row_text(row, 0);
  size_t first = text.size > 0 && text.data[0] == '-';
  if (text.size == first || text.size - first > DECIMAL_INT64_PRECISION) {
    return ROW_FAILED;
  }
  for (size_t i = first; i < text.size; i++) {
    if (text.data[i] < '0' || text.data[i] > '9') {
      return ROW_FAILED;
    }
    *result = *result * 10 + (text.data[i] - '0');
  }
  *result = first == 0 ? *result : -*result;
  return ROW_VALUE;
}

/* Whether Flink, which first rounds to 38 digits, is sure to get this quotient by this divisor. */
static Outcome rounds_once(Row *row, uint8_t *result) {
  UInt128 product = 0;
  *result = !__builtin_mul_overflow(decimal_magnitude(row_decimal(row, 0)) + 1,
                                    decimal_magnitude(row_decimal(row, 1)), &product) &&
            product < (UInt128)power_of_ten(DECIMAL_MAX_PRECISION - 2);
  return ROW_VALUE;
}

static void require_decimals(Call *call) {
  call_require(call, argument_type(call, 0).kind == TYPE_DECIMAL &&
                         argument_type(call, 1).kind == TYPE_DECIMAL &&
                         call->expr.type.kind == TYPE_BOOLEAN);
}

KERNEL(require, BOOL, LIVE_ROWS)
KERNEL(is_ordinary, BOOL, LIVE_ROWS)
KERNEL(change_case, STRING, LIVE_ROWS)
KERNEL(split_index, STRING, LIVE_ROWS)
KERNEL(extract, STRING, LIVE_ROWS)
KERNEL(printable, STRING, LIVE_ROWS)
KERNEL(plain_integer, INT64, LIVE_ROWS)
KERNEL(rounds_once, BOOL, LIVE_ROWS)

const Function flink_functions[] = {
    {"flink_require", 1, .signature = "b:b", .kernel = require_kernel},
    {"flink_is_ordinary", 1, .signature = "d:b", .kernel = is_ordinary_kernel},
    {"flink_checked", 0, prepare_checked},
    {"flink_lower", 1, .variant = 'A', .signature = "s:s", .kernel = change_case_kernel},
    {"flink_upper", 1, .variant = 'a', .signature = "s:s", .kernel = change_case_kernel},
    {"flink_split_index", 3, .signature = "ssi:s", .kernel = split_index_kernel},
    {"flink_regexp_extract", 4, prepare_extract, .signature = "si:s", .kernel = extract_kernel},
    {"flink_printable", 1, .signature = "s:s", .kernel = printable_kernel},
    {"flink_plain_integer", 1, .signature = "s:l", .kernel = plain_integer_kernel},
    {"flink_rounds_once", 2, require_decimals, .kernel = rounds_once_kernel},
    {0},
};
