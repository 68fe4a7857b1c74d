/* Functions that work character by character. */
#include <utf8proc.h>

#include "functions/row.h"
#include "functions/text/search.h"

static Outcome reverse(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  uint8_t *end = writer_extend(&row->out, text.size) + text.size;
  for (size_t offset = 0; offset < text.size;) {
    Text character = utf8_character(text, offset);
    offset += character.size;
    for (size_t i = character.size; i-- > 0;) {
      *--end = character.data[i];
    }
  }
  return row_written(row, result);
}

/* A character without a replacement is dropped, and so is one that a NUL replaces. */
static Outcome translate(Row *row, StringView *result) {
  Text text = row_java_text(row, 0);
  Text from = row_java_text(row, 1);
  Text to = row_java_text(row, 2);
  for (size_t offset = 0; offset < text.size;) {
    Text character = utf8_character(text, offset);
    offset += character.size;
    const uint8_t *found = search_bytes(from.data, from.size, character.data, character.size);
    if (found == NULL) {
      write_text(&row->out, character);
      continue;
    }
    size_t place =
        utf8_prefix(to, utf8_length((Text){from.data, (size_t)(found - from.data)})).size;
    if (place < to.size && to.data[place] != 0) {
      write_text(&row->out, utf8_character(to, place));
    }
  }
  return row_written(row, result);
}

/* The part that SQL's substring gives, in bytes or in characters. */
static Text part_of(Text text, bool binary, int32_t position, int32_t length) {
  int64_t total = binary ? (int64_t)text.size : utf8_length(text);
  int64_t start = position > 0 ? position - 1 : position < 0 ? total + position : 0;
  int64_t end = MAX(MIN(start + length, total), 0);
  start = MIN(MAX(start, 0), end);
  return binary ? text_slice(text, (size_t)start, (size_t)end)
                : text_slice(text, utf8_prefix(text, start).size, utf8_prefix(text, end).size);
}

/* Positions wrap around as Java's ints do. */
static Outcome overlay(Row *row, StringView *result) {
  bool binary = row->call->expr.type.kind == TYPE_BINARY;
  Text text = row_text(row, 0);
  Text inserted = row_text(row, 1);
  int64_t position = row_int(row, 2);
  int64_t length = row_int(row, 3);
  if (length < 0) {
    length = binary ? (int64_t)inserted.size : utf8_length(inserted);
  }
  write_text(&row->out, part_of(text, binary, 1, (int32_t)(position - 1)));
  write_text(&row->out, inserted);
  write_text(&row->out, part_of(text, binary, (int32_t)(position + length), INT32_MAX));
  return row_written(row, result);
}

static Outcome first_code_point(Row *row, int32_t *result) {
  Text text = row_text(row, 0);
  if (text.size > 0) {
    bool valid;
    size_t offset = 0;
    utf8_scan(text, 0, REPAIR_AS_JAVA, &valid);
    *result = valid ? (int32_t)utf8_decode(text, &offset) : REPLACEMENT_CHARACTER;
  }
  return ROW_VALUE;
}

static Outcome latin_character(Row *row, StringView *result) {
  if (row_long(row, 0) >= 0) {
    write_code_point(&row->out, (uint8_t)row_long(row, 0));
  }
  return row_written(row, result);
}

enum {
  MASK_UPPER = 1,
  MASK_LOWER,
  MASK_DIGIT,
  MASK_OTHER
};

/* The categories of later characters depend on the JVM's version of Unicode. */
static const uint32_t LAST_SETTLED_CHARACTER = 0x52F;

static uint32_t mask_operand(uint32_t code) {
  switch (utf8proc_category((int32_t)code)) {
  case UTF8PROC_CATEGORY_LU:
    return MASK_UPPER;
  case UTF8PROC_CATEGORY_LL:
    return MASK_LOWER;
  case UTF8PROC_CATEGORY_ND:
    return MASK_DIGIT;
  default:
    return MASK_OTHER;
  }
}

/* An empty mask leaves its characters alone. U+0295 changed category in Unicode 17. */
static Outcome mask(Row *row, StringView *result) {
  Text text = row_java_text(row, 0);
  for (size_t offset = 0; offset < text.size;) {
    Text character = utf8_character(text, offset);
    uint32_t code = utf8_decode(text, &offset);
    if (code > LAST_SETTLED_CHARACTER || code == 0x295) {
      return ROW_FAILED;
    }
    Text masked = row_text(row, mask_operand(code));
    write_text(&row->out, masked.size == 0 ? character : masked);
  }
  return row_written(row, result);
}

static Outcome is_valid_utf8(Row *row, uint8_t *result) {
  *result = utf8_is_valid(row_text(row, 0));
  return ROW_VALUE;
}

static Outcome validate_utf8(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  return utf8_is_valid(text) ? row_viewed(text, result) : ROW_FAILED;
}

static Outcome repair_utf8(Row *row, StringView *result) {
  return row_viewed(utf8_repair(row->arena, row_text(row, 0), (Repair)row->call->variant), result);
}

KERNEL(reverse, STRING, LIVE_ROWS)
KERNEL(translate, STRING, LIVE_ROWS)
KERNEL(overlay, STRING, LIVE_ROWS)
KERNEL(first_code_point, INT32, LIVE_ROWS)
KERNEL(latin_character, STRING, LIVE_ROWS)
KERNEL(mask, STRING, LIVE_ROWS)
KERNEL(is_valid_utf8, BOOL, LIVE_ROWS)
KERNEL(validate_utf8, STRING, LIVE_ROWS)
KERNEL(repair_utf8, STRING, LIVE_ROWS)

const Function character_functions[] = {
    {"reverse_string", 1, .signature = "s:s", .kernel = reverse_kernel},
    {"translate", 3, .signature = "sss:s", .kernel = translate_kernel},
    {"overlay", 4, .signature = "ssii:s", .kernel = overlay_kernel},
    {"ascii", 1, .signature = "s:i", .kernel = first_code_point_kernel},
    {"chr", 1, .signature = "l:s", .kernel = latin_character_kernel},
    {"mask", 5, .signature = "sssss:s", .kernel = mask_kernel},
    {"is_valid_utf8", 1, .signature = "s:b", .kernel = is_valid_utf8_kernel},
    {"validate_utf8", 1, .signature = "s:s", .kernel = validate_utf8_kernel},
    {"repair_utf8", 1, .variant = REPAIR_AS_SPARK, .signature = "s:s",
     .kernel = repair_utf8_kernel},
    {"repair_utf8_as_java", 1, .variant = REPAIR_AS_JAVA, .signature = "s:s",
     .kernel = repair_utf8_kernel},
    {0},
};
