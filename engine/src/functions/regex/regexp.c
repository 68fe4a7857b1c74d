/* The functions of regular expressions. Their last two arguments are a literal pattern and its
 * guard, as regex.h describes them. A row whose search is undecided fails. */
#include "functions/regex/regex.h"
#include "functions/row.h"

static Matcher match_subject(const Row *row) {
  return matcher_start(row->call->state, row_java_text(row, 0));
}

static Outcome outcome_of(const Matcher *matcher) {
  return matcher->undecided ? ROW_FAILED : ROW_VALUE;
}

static Outcome rlike(Row *row, uint8_t *result) {
  Matcher matcher = match_subject(row);
  *result = matcher_find(&matcher);
  return outcome_of(&matcher);
}

static Outcome instr(Row *row, int32_t *result) {
  Matcher matcher = match_subject(row);
  if (matcher_find(&matcher)) {
    *result = (int32_t)utf8_length(text_slice(matcher.subject, 0, matcher.start)) + 1;
  }
  return outcome_of(&matcher);
}

static Outcome extract(Row *row, StringView *result) {
  Matcher matcher = match_subject(row);
  if (matcher_find(&matcher)) {
    *result = text_view(matcher_group(&matcher, (uint32_t)row_int(row, 1)));
  }
  return outcome_of(&matcher);
}

static Outcome extract_all(Row *row, UNUSED void *result) {
  Matcher matcher = match_subject(row);
  while (matcher_find(&matcher)) {
    row_add_element(row, text_view(matcher_group(&matcher, (uint32_t)row_int(row, 1))));
  }
  return outcome_of(&matcher);
}

/* At most as many parts as a positive limit. An empty match at the start cuts nothing off. */
static Outcome split(Row *row, UNUSED void *result) {
  Matcher matcher = match_subject(row);
  size_t done = 0;
  for (int64_t left = row_int(row, 1); left != 1 && matcher_find(&matcher);) {
    if (matcher.end > 0) {
      row_add_element(row, text_view(text_slice(matcher.subject, done, matcher.start)));
      done = matcher.end;
      left--;
    }
  }
  row_add_element(row, text_view(text_slice(matcher.subject, done, matcher.subject.size)));
  return outcome_of(&matcher);
}

static bool is_digit_at(Text text, size_t offset) {
  return offset < text.size && text.data[offset] >= '0' && text.data[offset] <= '9';
}

/* A group's number goes on for as long as there is such a group. Returns false for a malformed
 * replacement, and for one that names a group. */
static bool write_replacement(Writer *out, const Matcher *matcher, Text replacement) {
  uint32_t group_count = regex_group_count(matcher->regex);
  for (size_t i = 0; i < replacement.size;) {
    uint8_t byte = replacement.data[i++];
    if (byte == '\\') {
      if (i == replacement.size) {
        return false;
      }
      write_byte(out, replacement.data[i++]);
    } else if (byte == '$') {
      size_t first = i;
      uint32_t group = 0;
      while (is_digit_at(replacement, i) && group * 10 + replacement.data[i] - '0' <= group_count) {
        group = group * 10 + replacement.data[i++] - '0';
      }
      if (i == first) {
        return false;
      }
      write_text(out, matcher_group(matcher, group));
    } else {
      write_byte(out, byte);
    }
  }
  return true;
}

/* The search sees nothing before the position, which counts from 1. */
static Outcome replace(Row *row, StringView *result) {
  Text text = row_java_text(row, 0);
  Text replacement = row_java_text(row, 1);
  Text skipped = utf8_prefix(text, (int64_t)row_int(row, 2) - 1);
  if (row_int(row, 2) > 1 && skipped.size == text.size) {
    return row_viewed(row_text(row, 0), result);
  }
  write_text(&row->out, skipped);
  Matcher matcher = matcher_start(row->call->state, text_slice(text, skipped.size, text.size));
  size_t done = 0;
  while (matcher_find(&matcher)) {
    write_text(&row->out, text_slice(matcher.subject, done, matcher.start));
    if (!write_replacement(&row->out, &matcher, replacement)) {
      return ROW_FAILED;
    }
    done = matcher.end;
  }
  write_text(&row->out, text_slice(matcher.subject, done, matcher.subject.size));
  *result = writer_finish(&row->out);
  return outcome_of(&matcher);
}

KERNEL(rlike, BOOL, LIVE_ROWS)
KERNEL(instr, INT32, LIVE_ROWS)
KERNEL(extract, STRING, LIVE_ROWS)
KERNEL(extract_all, STRINGS, LIVE_ROWS)
KERNEL(split, STRINGS, LIVE_ROWS)
KERNEL(replace, STRING, LIVE_ROWS)

/* The last two arguments describe the pattern. */
static void prepare_regexp(Call *call) {
  uint32_t last = call->expr.argument_count - 1;
  call->state = regex_compile(call, literal_text(call, last - 1), literal_text(call, last));
}

static void prepare_group(Call *call) {
  prepare_regexp(call);
  call_require(call, (uint32_t)literal_int(call, 1) <= regex_group_count(call->state));
}

const Function regexp_functions[] = {
    {"rlike", 3, prepare_regexp, .signature = "s:b", .kernel = rlike_kernel},
    {"regexp_instr", 3, prepare_regexp, .signature = "s:i", .kernel = instr_kernel},
    {"regexp_extract", 4, prepare_group, .signature = "si:s", .kernel = extract_kernel},
    {"regexp_extract_all", 4, prepare_group, .signature = "si:a", .kernel = extract_all_kernel},
    {"regexp_split", 4, prepare_regexp, .signature = "si:a", .kernel = split_kernel},
    {"regexp_replace", 5, prepare_regexp, .signature = "ssi:s", .kernel = replace_kernel},
    {0},
};
