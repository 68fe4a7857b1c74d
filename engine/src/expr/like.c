/* LIKE, whose arguments are the value, a literal pattern and a literal escape character.
 *
 * The pattern is cut at each % into segments. The first must match at the start and the last at
 * the end. Each of the others is matched at its leftmost place, which never needs undoing. */
#include "expr/kernel.h"
#include "expr/search.h"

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
static const uint8_t *skip_character(const uint8_t *text, const uint8_t *end) {
  uint8_t first = *text++;
  if (first < 0xC2 || first > 0xF4 || text == end) {
    return text;
  }
  if ((first == 0xE0 && *text < 0xA0) || (first == 0xF0 && *text < 0x90) ||
      (first == 0xF4 && *text > 0x8F)) {
    return text;
  }
  int following = 1 + (first >= 0xE0) + (first >= 0xF0);
  for (; following > 0 && text < end && (*text & 0xC0) == 0x80; following--) {
    text++;
  }
  return text;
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

ALWAYS_INLINE bool like(const Call *call, const StringView *string, uint8_t *result) {
  const Pattern *pattern = call->state;
  const uint8_t *end = string_data(string) + string->size;
  const uint8_t *text = match_here(&pattern->segments[0], string_data(string), end);
  uint32_t last = pattern->count - 1;
  for (uint32_t i = 1; i < last && text != NULL; i++) {
    text = match_next(&pattern->segments[i], text, end);
  }
  *result =
      text != NULL && (last == 0 ? text == end : matches_end(&pattern->segments[last], text, end));
  return true;
}

UNARY_KERNEL(like_kernel, like, STRING, BOOL)

/* The host has checked that each escape comes before %, _ or another escape. */
static const Pattern *compile(const Call *call, SeracBytes text, SeracBytes escape) {
  Pattern *pattern = CONTEXT_NEW(call->context, Pattern, 1);
  pattern->segments = CONTEXT_NEW(call->context, Segment, text.size + 1);
  uint8_t *bytes = CONTEXT_NEW(call->context, uint8_t, text.size);
  bool *wild = CONTEXT_NEW(call->context, bool, text.size);
  Segment *segment = pattern->segments;
  *segment = (Segment){.bytes = bytes, .wild = wild};
  bool escaped = false;
  for (size_t i = 0; i < text.size; i++) {
    if (!escaped && text.size - i >= escape.size &&
        memcmp(text.data + i, escape.data, escape.size) == 0) {
      escaped = true;
      i += escape.size - 1;
    } else if (!escaped && text.data[i] == '%') {
      *++segment = (Segment){.bytes = bytes, .wild = wild};
    } else {
      *wild = !escaped && text.data[i] == '_';
      segment->has_wild |= *wild++;
      *bytes++ = text.data[i];
      segment->size++;
      escaped = false;
    }
  }
  call_require(call, !escaped);
  pattern->count = (uint32_t)(segment - pattern->segments) + 1;
  return pattern;
}

static SeracBytes literal_text(const Call *call, uint32_t index) {
  const Expr *argument = call->expr.arguments[index];
  call_require(call, argument->kind == EXPR_LITERAL && argument->type.kind == TYPE_STRING &&
                         !vector_is_null(&argument->literal, 0));
  return vector_value_bytes(&argument->literal, 0);
}

static void prepare_like(Call *call) {
  SeracBytes escape = literal_text(call, 2);
  call_require(call, argument_type(call, 0).kind == TYPE_STRING && escape.size > 0 &&
                         call->expr.type.kind == TYPE_BOOLEAN);
  call->state = compile(call, literal_text(call, 1), escape);
  call->operand_count = 1;
  call->kernel = like_kernel;
}

const Function like_functions[] = {
    {"like", 3, prepare_like, 0},
    {0},
};
