/* Trimming, padding and repeating, and the checks of CHAR and VARCHAR. */
#include "functions/row.h"
#include "functions/text/search.h"

enum {
  AT_START = 1,
  AT_END = 2
};

ALWAYS_INLINE Outcome trim_spaces(Row *row, StringView *result) {
  const StringView *string = row_view(row, 0);
  Text text = text_of(string);
  size_t start = 0;
  size_t end = text.size;
  while ((row->call->variant & AT_START) && start < end && text.data[start] == ' ') {
    start++;
  }
  while ((row->call->variant & AT_END) && start < end && text.data[end - 1] == ' ') {
    end--;
  }
  *result = text_view(text_slice(text, start, end));
  return ROW_VALUE;
}

KERNEL(trim_spaces, STRING, EVERY_ROW)

/* Characters can only be told apart from the start, so the whole string is read. */
static Outcome trim_characters(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  Text set = row_text(row, 1);
  size_t start = text.size;
  size_t end = 0;
  for (size_t offset = 0; offset < text.size;) {
    Text character = utf8_character(text, offset);
    if (search_bytes(set.data, set.size, character.data, character.size) == NULL) {
      start = MIN(start, offset);
      end = offset + character.size;
    }
    offset += character.size;
  }
  start = row->call->variant & AT_START ? start : 0;
  end = row->call->variant & AT_END ? MAX(start, end) : text.size;
  return row_viewed(text_slice(text, start, end), result);
}

/* Spark's own code reports a string that is too long, if the call may fail. */
static bool fails_by_size(const Row *row, size_t size) {
  return size > TEXT_MOST_BYTES && row->call->expr.mode == EVAL_ANSI;
}

/* Appends `size` bytes of a pattern that is repeated for as long. */
static void write_repeated(Writer *out, Text pattern, size_t size) {
  uint8_t *bytes = writer_extend(out, size);
  size_t done = MIN(pattern.size, size);
  memcpy(bytes, pattern.data, done);
  for (; done < size; done *= 2) {
    memcpy(bytes + done, bytes, MIN(done, size - done));
  }
}

static Outcome repeat(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  size_t size = text.size * (size_t)MAX(row_int(row, 1), 0);
  if (fails_by_size(row, size)) {
    return ROW_FAILED;
  }
  write_repeated(&row->out, text, size);
  return row_written(row, result);
}

static Outcome pad(Row *row, StringView *result) {
  bool binary = row->call->expr.type.kind == TYPE_BINARY;
  Text text = row_text(row, 0);
  Text filler = row_text(row, 2);
  int64_t length = MAX(row_int(row, 1), 0);
  size_t kept = binary ? MIN(text.size, (size_t)length) : 0;
  int64_t missing = length - (binary ? (int64_t)kept : utf8_skip(text, &kept, length));
  if (missing == 0 || filler.size == 0) {
    return row_viewed(text_slice(text, 0, kept), result);
  }
  size_t size = (size_t)missing;
  if (!binary) {
    int64_t period = MAX(utf8_length(filler), 1);
    size = filler.size * (size_t)(missing / period) + utf8_prefix(filler, missing % period).size;
  }
  if (fails_by_size(row, text.size + size)) {
    return ROW_FAILED;
  }
  if (row->call->variant == AT_END) {
    write_text(&row->out, text);
  }
  write_repeated(&row->out, filler, size);
  if (row->call->variant == AT_START) {
    write_text(&row->out, text);
  }
  return row_written(row, result);
}

enum {
  PADS = 1,
  LIMITS = 2
};

/* Only trailing spaces may be cut to make a string fit. */
static Outcome fit_length(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  int64_t limit = row_int(row, 1);
  int64_t excess = utf8_length(text) - limit;
  if (excess < 0 && (row->call->variant & PADS)) {
    write_text(&row->out, text);
    memset(writer_extend(&row->out, (size_t)-excess), ' ', (size_t)-excess);
    return row_written(row, result);
  }
  if (excess > 0 && (row->call->variant & LIMITS)) {
    for (; excess > 0 && text.size > 0 && text.data[text.size - 1] == ' '; excess--) {
      text.size--;
    }
    if (utf8_length(text) > limit) {
      return ROW_FAILED;
    }
  }
  return row_viewed(text, result);
}

static Outcome null_if_empty(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  return text.size == 0 ? ROW_NULL : row_viewed(text, result);
}

KERNEL(trim_characters, STRING, LIVE_ROWS)
KERNEL(repeat, STRING, LIVE_ROWS)
KERNEL(pad, STRING, LIVE_ROWS)
KERNEL(fit_length, STRING, LIVE_ROWS)
KERNEL(null_if_empty, STRING, LIVE_ROWS)

const Function pad_functions[] = {
    {"trim", 1, .variant = AT_START | AT_END, .signature = "s:s", .kernel = trim_spaces_kernel},
    {"ltrim", 1, .variant = AT_START, .signature = "s:s", .kernel = trim_spaces_kernel},
    {"rtrim", 1, .variant = AT_END, .signature = "s:s", .kernel = trim_spaces_kernel},
    {"trim_characters", 2, .variant = AT_START | AT_END, .signature = "ss:s",
     .kernel = trim_characters_kernel},
    {"ltrim_characters", 2, .variant = AT_START, .signature = "ss:s",
     .kernel = trim_characters_kernel},
    {"rtrim_characters", 2, .variant = AT_END, .signature = "ss:s",
     .kernel = trim_characters_kernel},
    {"repeat", 2, .signature = "si:s", .kernel = repeat_kernel},
    {"lpad", 3, .variant = AT_START, .signature = "sis:s", .kernel = pad_kernel},
    {"rpad", 3, .variant = AT_END, .signature = "sis:s", .kernel = pad_kernel},
    {"read_char", 2, .variant = PADS, .signature = "si:s", .kernel = fit_length_kernel},
    {"write_char", 2, .variant = PADS | LIMITS, .signature = "si:s", .kernel = fit_length_kernel},
    {"write_varchar", 2, .variant = LIMITS, .signature = "si:s", .kernel = fit_length_kernel},
    {"null_if_empty", 1, .signature = "s:s", .kernel = null_if_empty_kernel},
    {0},
};
