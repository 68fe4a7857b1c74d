#include "csv/irregular.h"

enum {
  MOST_GROWTH = 3 /* of a token in the copy: two more quotes, and a delimiter after the last */
};

/* A record that is being copied, with a byte between tokens and no escapes in them. */
typedef struct {
  const CsvSyntax *syntax;
  Text text;
  size_t offset;
  uint8_t *end; /* of the copy */
  bool has_quotes;
  bool is_in_doubt;
} Copy;

static bool has_several_characters(Text delimiter) {
  return utf8_size(delimiter.data[0]) < delimiter.size;
}

/* Spark's search for several characters goes astray once it has found only the first. */
static size_t find_delimiter(Copy *copy, size_t from) {
  Text delimiter = copy->syntax->delimiter;
  for (;; from++) {
    from = text_find_any(copy->text, from, delimiter.data[0], delimiter.data[0], '\n');
    if (from == copy->text.size || text_has_at(copy->text, from, delimiter)) {
      return from;
    }
    copy->is_in_doubt |= copy->text.data[from] == '\n' || has_several_characters(delimiter);
  }
}

static void append(Copy *copy, Text text) {
  memcpy(copy->end, text.data, text.size);
  copy->end += text.size;
}

/* Whether Spark surely reads a token as it stands, given what follows its closing quote. */
static bool is_plain_stray(const Copy *copy, Text after, bool is_last) {
  return after.data[0] != copy->syntax->escape && !copy->syntax->trims_trailing &&
         (after.data[0] > ' ' || !is_last);
}

/* In a token that it passes over, Spark takes any quote after an escape for an escaped one. Should
 * that be the closing quote, it ends the token at the next quote, if a delimiter follows that. */
static bool may_be_overrun(const Copy *copy, size_t closing) {
  const CsvSyntax *syntax = copy->syntax;
  Text text = copy->text;
  size_t next = closing;
  while (next < text.size && text.data[next - 1] == syntax->escape) {
    next = text_find_any(text, next + 1, syntax->quote, syntax->quote, syntax->quote);
  }
  return next > closing && next + 1 < text.size && text.data[next + 1] == syntax->delimiter.data[0];
}

/* With several characters for a delimiter, Spark knows quotes only in the tokens that it wants. */
static bool is_plain_value(const CsvSyntax *syntax, Text value, Text after) {
  return after.size == 0 && text_find_any(value, 0, syntax->quote, syntax->escape,
                                          syntax->delimiter.data[0]) == value.size;
}

static void copy_quoted(Copy *copy, size_t opening) {
  const CsvSyntax *syntax = copy->syntax;
  size_t closing = csv_closing_quote(syntax, copy->text, opening + 1);
  if (closing == copy->text.size) {
    copy->is_in_doubt = true;
    return;
  }
  copy->offset = find_delimiter(copy, closing + 1);
  copy->has_quotes = true;
  Text after = text_slice(copy->text, closing + 1, copy->offset);
  Text quote = {&syntax->quote, 1};
  bool is_stray = text_skip_blanks(after, 0) < after.size;
  Text value = text_slice(copy->text, opening + 1, closing);
  copy->is_in_doubt |= (syntax->delimiter.size > 1 && !is_plain_value(syntax, value, after)) ||
                       (syntax->skips_columns && may_be_overrun(copy, closing)) ||
                       (is_stray && !is_plain_stray(copy, after, copy->offset == copy->text.size));
  append(copy, quote);
  if (is_stray) {
    append(copy, quote);
  }
  copy->end = csv_unescape(syntax, value, copy->end);
  if (is_stray) {
    append(copy, quote);
    append(copy, after);
  }
  append(copy, quote);
}

static void copy_token(Copy *copy) {
  const CsvSyntax *syntax = copy->syntax;
  size_t start = copy->offset;
  bool was_in_doubt = copy->is_in_doubt;
  copy->offset = find_delimiter(copy, start);
  Text token = text_slice(copy->text, start, copy->offset);
  size_t first = syntax->trims_leading ? text_skip_blanks(token, 0) : 0;
  if (first < token.size && token.data[first] == syntax->quote) {
    copy->is_in_doubt = was_in_doubt || memchr(token.data, '\n', first) != NULL;
    copy_quoted(copy, start + first);
  } else {
    copy->is_in_doubt |=
        syntax->delimiter.size > 1 && memchr(token.data, syntax->quote, token.size) != NULL;
    append(copy, token);
  }
}

bool cut_irregular(const CsvSyntax *syntax, Arena *arena, Text text, uint32_t width,
                   uint32_t *bounds, TokenRow *row) {
  if ((syntax->quote == 0 && memchr(text.data, 0, text.size) != NULL) ||
      (syntax->line_break.size == 0 && memchr(text.data, '\n', text.size) != NULL)) {
    return false;
  }
  uint8_t *bytes = arena_allocate(arena, text.size + MOST_GROWTH * ((size_t)width + 1));
  Copy copy = {.syntax = syntax, .text = text, .end = bytes};
  uint32_t count = 0;
  size_t start = 0;
  for (bool more = true; more && !copy.is_in_doubt; copy.offset += syntax->delimiter.size) {
    uint8_t *token = copy.end;
    start = copy.offset;
    copy_token(&copy);
    if (++count <= width) {
      bounds[count] = (uint32_t)(copy.end++ - bytes);
    } else {
      copy.end = token;
    }
    more = copy.offset < text.size;
  }
  *row = (TokenRow){bytes, count, false, text_is_ascii(text)};
  /* After a quoted value and a long delimiter, Spark takes an empty last token for a quoted one. */
  return !copy.is_in_doubt &&
         !(copy.has_quotes && syntax->delimiter.size > 1 && start == text.size);
}
