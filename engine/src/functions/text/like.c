/* LIKE, whose arguments are the value, a pattern and a literal escape character.
 *
 * The pattern is cut at each % into segments. The first must match at the start and the last at
 * the end. Each of the others is matched at its leftmost place, which never needs undoing. */
#include "functions/row.h"
#include "functions/text/search.h"

typedef struct {
  const uint8_t *bytes;
  const bool *wild; /* for each byte, whether it is a _ that stands for any character */
  uint32_t size;
  bool has_wild;
} Segment;

typedef struct {
  Segment *segments;
  uint32_t count;
} Pattern;

/* Spark matches a Java string, in which each malformed run has become one character. */
ALWAYS_INLINE const uint8_t *skip_character(const uint8_t *text, const uint8_t *end) {
  bool valid;
  Text rest = {text, (size_t)(end - text)};
  return text + (*text < 0x80 ? 1 : utf8_scan(rest, 0, REPAIR_AS_JAVA, &valid));
}

/* Where a match that starts at `text` ends, or NULL. */
ALWAYS_INLINE const uint8_t *match_here(const Segment *segment, const uint8_t *text,
                                        const uint8_t *end) {
  for (uint32_t i = 0; i < segment->size; i++) {
    if (text == end || (!segment->wild[i] && *text != segment->bytes[i])) {
      return NULL;
    }
    text = segment->wild[i] ? skip_character(text, end) : text + 1;
  }
  return text;
}

/* Where the leftmost match ends, or NULL. */
ALWAYS_INLINE const uint8_t *match_next(const Segment *segment, const uint8_t *text,
                                        const uint8_t *end) {
  if (!segment->has_wild) {
    const uint8_t *found = search_bytes(text, (size_t)(end - text), segment->bytes, segment->size);
    return found == NULL ? NULL : found + segment->size;
  }
  for (; text < end; text = skip_character(text, end)) {
    const uint8_t *after = match_here(segment, text, end);
    if (after != NULL) {
      return after;
    }
  }
  return NULL;
}

static bool matches_end(const Segment *segment, const uint8_t *text, const uint8_t *end) {
  if (!segment->has_wild) {
    return end - text >= segment->size && match_here(segment, end - segment->size, end) != NULL;
  }
  for (; text < end; text = skip_character(text, end)) {
    if (match_here(segment, text, end) == end) {
      return true;
    }
  }
  return false;
}

ALWAYS_INLINE bool matches(const Pattern *pattern, Text string) {
  const uint8_t *end = string.data + string.size;
  const uint8_t *text = match_here(&pattern->segments[0], string.data, end);
  uint32_t last = pattern->count - 1;
  for (uint32_t i = 1; i < last && text != NULL; i++) {
    text = match_next(&pattern->segments[i], text, end);
  }
  return text != NULL &&
         (last == 0 ? text == end : matches_end(&pattern->segments[last], text, end));
}

static size_t pattern_bytes(Text text) {
  return (sizeof(Segment) + 2) * (text.size + 1);
}

static bool starts_with(Text text, size_t offset, Text prefix) {
  return text.size - offset >= prefix.size &&
         memcmp(text.data + offset, prefix.data, prefix.size) == 0;
}

/* Fills `memory`. Returns false unless each escape comes before %, _ or another escape. */
static bool compile(Text text, Text escape, void *memory, Pattern *pattern) {
  Segment *segment = pattern->segments = memory;
  uint8_t *bytes = (uint8_t *)(segment + text.size + 1);
  bool *wild = (bool *)(bytes + text.size);
  *segment = (Segment){.bytes = bytes, .wild = wild};
  bool escaped = false;
  for (size_t i = 0; i < text.size; i++) {
    uint8_t byte = text.data[i];
    bool is_escape = starts_with(text, i, escape);
    if (escaped && !is_escape && byte != '%' && byte != '_') {
      return false;
    }
    if (!escaped && is_escape) {
      escaped = true;
      i += escape.size - 1;
    } else if (!escaped && byte == '%') {
      *++segment = (Segment){.bytes = bytes, .wild = wild};
    } else {
      *wild = !escaped && byte == '_';
      segment->has_wild |= *wild++;
      *bytes++ = byte;
      segment->size++;
      escaped = false;
    }
  }
  pattern->count = (uint32_t)(segment - pattern->segments) + 1;
  return !escaped;
}

ALWAYS_INLINE Outcome like(Row *row, uint8_t *result) {
  const StringView *string = row_view(row, 0);
  *result = matches(row->call->state, text_of(string));
  return ROW_VALUE;
}

KERNEL(like, BOOL, EVERY_ROW)

/* The pattern is a valid literal without a replacement character, so values need no repair. */
static void prepare_like(Call *call) {
  Text text = literal_text(call, 1);
  Text escape = literal_text(call, 2);
  Pattern *pattern = CONTEXT_NEW(call->context, Pattern, 1);
  void *memory = context_allocate(call->context, pattern_bytes(text));
  call_require(call, escape.size > 0 && compile(text, escape, memory, pattern));
  call->state = pattern;
}

static Outcome like_any_pattern(Row *row, uint8_t *result) {
  Text text = row_java_text(row, 1);
  Text escape = row_text(row, 2);
  Pattern pattern;
  void *memory = writer_extend(&row->scratch, pattern_bytes(text));
  if (escape.size == 0 || !compile(text, escape, memory, &pattern)) {
    return ROW_FAILED;
  }
  *result = matches(&pattern, row_java_text(row, 0));
  return ROW_VALUE;
}

KERNEL(like_any_pattern, BOOL, LIVE_ROWS)

const Function like_functions[] = {
    {"like", 3, prepare_like, .signature = "s:b", .kernel = like_kernel},
    {"like_any_pattern", 3, .signature = "sss:b", .kernel = like_any_pattern_kernel},
    {0},
};
