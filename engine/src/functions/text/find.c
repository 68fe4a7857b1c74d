/* Functions that look for one string in another. */
#include "functions/row.h"
#include "functions/text/search.h"

static const size_t NOT_FOUND = SIZE_MAX;

/* The offset of the first match from `start` on, which is no further than the end. */
static size_t find_from(Text text, size_t start, Text part) {
  const uint8_t *found = search_bytes(text.data + start, text.size - start, part.data, part.size);
  return found == NULL ? NOT_FOUND : (size_t)(found - text.data);
}

/* The offset of the last match that starts before `end`. */
static size_t find_before(Text text, size_t end, Text part) {
  while (end-- > 0) {
    if (text.data[end] == part.data[0] && memcmp(text.data + end, part.data, part.size) == 0) {
      return end;
    }
  }
  return NOT_FOUND;
}

/* A match counts only where a character starts. An empty part lies at 1, whatever the start. */
static int32_t position_of(Text text, Text part, int32_t start) {
  if (start < 1 || part.size == 0) {
    return start >= 1;
  }
  size_t offset = 0;
  int64_t position = 1 + utf8_skip(text, &offset, start - 1);
  for (size_t found; (found = find_from(text, offset, part)) != NOT_FOUND;) {
    for (; offset < found; position++) {
      offset += utf8_character(text, offset).size;
    }
    if (offset == found) {
      return (int32_t)position;
    }
  }
  return 0;
}

static Outcome instr(Row *row, int32_t *result) {
  *result = position_of(row_text(row, 0), row_text(row, 1), 1);
  return ROW_VALUE;
}

static Outcome locate(Row *row, int32_t *result) {
  *result = position_of(row_text(row, 1), row_text(row, 0), row_int(row, 2));
  return ROW_VALUE;
}

static Outcome replace(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  Text part = row_text(row, 1);
  size_t done = 0;
  for (size_t found; part.size > 0 && (found = find_from(text, done, part)) != NOT_FOUND;) {
    write_text(&row->out, text_slice(text, done, found));
    write_text(&row->out, row_text(row, 2));
    done = found + part.size;
  }
  if (done == 0) {
    return row_viewed(text, result);
  }
  write_text(&row->out, text_slice(text, done, text.size));
  return row_written(row, result);
}

/* Matches may overlap. Spark fails on the lowest count, which it cannot negate. */
static Outcome substring_index(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  Text delimiter = row_text(row, 1);
  int32_t count = row_int(row, 2);
  if (delimiter.size == 0 || count == 0) {
    return ROW_VALUE;
  }
  if (count == INT32_MIN) {
    return ROW_FAILED;
  }
  if (delimiter.size > text.size) {
    return row_viewed(text, result);
  }
  if (count > 0) {
    size_t found = find_from(text, 0, delimiter);
    while (--count > 0 && found != NOT_FOUND) {
      found = find_from(text, found + 1, delimiter);
    }
    return row_viewed(text_slice(text, 0, MIN(found, text.size)), result);
  }
  size_t found = text.size - delimiter.size + 1;
  while (count++ < 0 && found != NOT_FOUND) {
    found = find_before(text, found, delimiter);
  }
  size_t start = found == NOT_FOUND ? 0 : found + delimiter.size;
  return row_viewed(text_slice(text, start, text.size), result);
}

static Outcome find_in_set(Row *row, int32_t *result) {
  Text word = row_text(row, 0);
  Text set = row_text(row, 1);
  int32_t position = 1;
  for (size_t start = 0; start <= set.size; position++) {
    const uint8_t *comma = memchr(set.data + start, ',', set.size - start);
    size_t end = comma == NULL ? set.size : (size_t)(comma - set.data);
    if (text_equal(word, text_slice(set, start, end))) {
      *result = position;
      break;
    }
    start = end + 1;
  }
  return ROW_VALUE;
}

/* Cuts the first operand at the second, into at most `limit` parts if that is positive. */
static void add_split(Row *row, int64_t limit) {
  Text delimiter = row_java_text(row, 1);
  Text text = delimiter.size == 0 ? row_text(row, 0) : row_java_text(row, 0);
  size_t done = 0;
  for (size_t found; delimiter.size > 0 && --limit != 0 &&
                     (found = find_from(text, done, delimiter)) != NOT_FOUND;) {
    row_add_element(row, text_view(text_slice(text, done, found)));
    done = found + delimiter.size;
  }
  row_add_element(row, text_view(text_slice(text, done, text.size)));
}

static Outcome split_at_text(Row *row, UNUSED void *result) {
  add_split(row, row_int(row, 2));
  return ROW_VALUE;
}

/* Parts count from 1, or back from the end. One that is not there is empty. */
static Outcome split_part(Row *row, StringView *result) {
  int64_t wanted = row_int(row, 2);
  if (wanted == 0) {
    return ROW_FAILED;
  }
  row->elements.size = 0;
  add_split(row, wanted > 0 ? wanted + 1 : 0);
  int64_t count = (int64_t)(row->elements.size / sizeof(StringView));
  int64_t index = wanted > 0 ? wanted - 1 : count + wanted;
  if (index >= 0 && index < count) {
    *result = ((const StringView *)row->elements.data)[index];
  }
  return ROW_VALUE;
}

static Outcome split_characters(Row *row, UNUSED void *result) {
  Text text = row_text(row, 0);
  size_t done = 0;
  for (int64_t limit = row_int(row, 1);
       --limit != 0 && done < text.size && done + utf8_size(text.data[done]) < text.size;) {
    Text character = utf8_character(text, done);
    row_add_element(row, text_view(character));
    done += character.size;
  }
  row_add_element(row, text_view(text_slice(text, done, text.size)));
  return ROW_VALUE;
}

KERNEL(instr, INT32, LIVE_ROWS)
KERNEL(locate, INT32, LIVE_ROWS)
KERNEL(replace, STRING, LIVE_ROWS)
KERNEL(substring_index, STRING, LIVE_ROWS)
KERNEL(find_in_set, INT32, LIVE_ROWS)
KERNEL(split_part, STRING, LIVE_ROWS)
KERNEL(split_at_text, STRINGS, LIVE_ROWS)
KERNEL(split_characters, STRINGS, LIVE_ROWS)

const Function find_functions[] = {
    {"instr", 2, .signature = "ss:i", .kernel = instr_kernel},
    {"locate", 3, .signature = "ssi:i", .kernel = locate_kernel},
    {"replace", 3, .signature = "sss:s", .kernel = replace_kernel},
    {"substring_index", 3, .signature = "ssi:s", .kernel = substring_index_kernel},
    {"find_in_set", 2, .signature = "ss:i", .kernel = find_in_set_kernel},
    {"split_part", 3, .signature = "ssi:s", .kernel = split_part_kernel},
    {"split_at_text", 3, .signature = "ssi:a", .kernel = split_at_text_kernel},
    {"split_characters", 2, .signature = "si:a", .kernel = split_characters_kernel},
    {0},
};
