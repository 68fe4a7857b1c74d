/* Trimming, padding and repeating, and the checks of CHAR and VARCHAR. */
#include "functions/text/row.h"
#include "functions/text/search.h"

enum {
  AT_START = 1,
  AT_END = 2
};

ALWAYS_INLINE bool trim_spaces(const Call *call, const StringView *string, StringView *result) {
  Text text = text_of(string);
  size_t start = 0;
  size_t end = text.size;
  while ((call->variant & AT_START) && start < end && text.data[start] == ' ') {
    start++;
  }
  while ((call->variant & AT_END) && start < end && text.data[end - 1] == ' ') {
    end--;
  }
  *result = text_view(text_slice(text, start, end));
  return true;
}

UNARY_KERNEL(trim_spaces_kernel, trim_spaces, STRING, STRING)

static void prepare_trim_spaces(Call *call) {
  require_signature(call, "s", STORAGE_STRING);
  call->kernel = trim_spaces_kernel;
}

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

ROW_FUNCTION(trim_characters, "ss", STRING)
ROW_FUNCTION(repeat, "si", STRING)
ROW_FUNCTION(pad, "sis", STRING)
ROW_FUNCTION(fit_length, "si", STRING)
ROW_FUNCTION(null_if_empty, "s", STRING)

const Function pad_functions[] = {
    {"trim", 1, prepare_trim_spaces, AT_START | AT_END},
    {"ltrim", 1, prepare_trim_spaces, AT_START},
    {"rtrim", 1, prepare_trim_spaces, AT_END},
    {"trim_characters", 2, prepare_trim_characters, AT_START | AT_END},
    {"ltrim_characters", 2, prepare_trim_characters, AT_START},
    {"rtrim_characters", 2, prepare_trim_characters, AT_END},
    {"repeat", 2, prepare_repeat, 0},
    {"lpad", 3, prepare_pad, AT_START},
    {"rpad", 3, prepare_pad, AT_END},
    {"read_char", 2, prepare_fit_length, PADS},
    {"write_char", 2, prepare_fit_length, PADS | LIMITS},
    {"write_varchar", 2, prepare_fit_length, LIMITS},
    {"null_if_empty", 1, prepare_null_if_empty, 0},
    {0},
};
