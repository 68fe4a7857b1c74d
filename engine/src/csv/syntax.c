#include "csv/syntax.h"

Text csv_text_create(Context *context, ProtobufCBinaryData bytes) {
  uint8_t *copy = CONTEXT_NEW(context, uint8_t, bytes.len);
  if (bytes.len > 0) {
    memcpy(copy, bytes.data, bytes.len);
  }
  return (Text){copy, bytes.len};
}

CsvSyntax csv_syntax_create(Context *context, const Serac__CsvSyntax *message) {
  if (message->delimiter.len == 0 || (message->n_upper_half != 0 && message->n_upper_half != 128)) {
    context_raise(context, SERAC_ERROR_PLAN,
                  "CSV needs a delimiter, and a character for each byte");
  }
  return (CsvSyntax){.delimiter = csv_text_create(context, message->delimiter),
                     .quote = (uint8_t)message->quote,
                     .escape = (uint8_t)message->escape,
                     .comment = message->has_comment ? (uint8_t)message->comment : -1,
                     .trims_leading = message->trims_leading,
                     .trims_trailing = message->trims_trailing,
                     .null_text = csv_text_create(context, message->null_text),
                     .empty_text = csv_text_create(context, message->empty_text),
                     .upper_half = message->n_upper_half == 0 ? NULL : message->upper_half,
                     .most_columns = message->most_columns,
                     .most_bytes = message->has_most_bytes ? message->most_bytes : UINT32_MAX};
}

static bool escapes_next(const CsvSyntax *syntax, Text text, size_t offset) {
  return text.data[offset] == syntax->escape && offset + 1 < text.size &&
         (text.data[offset + 1] == syntax->quote || text.data[offset + 1] == syntax->escape);
}

size_t csv_closing_quote(const CsvSyntax *syntax, Text text, size_t from) {
  uint8_t quote = syntax->quote;
  for (;; from++) {
    from = text_find_any(text, from, quote, quote, syntax->escape);
    if (from == text.size) {
      return from;
    }
    if (escapes_next(syntax, text, from)) {
      from++;
    } else if (text.data[from] == quote &&
               (from + 1 == text.size || text.data[from + 1] != quote)) {
      return from;
    }
  }
}

/* A line break becomes a line feed. */
uint8_t *csv_unescape(const CsvSyntax *syntax, Text text, uint8_t *value) {
  Text line_break = syntax->line_break;
  uint8_t other = line_break.size == 0 ? syntax->escape : line_break.data[0];
  for (size_t offset = 0; offset < text.size;) {
    size_t end = text_find_any(text, offset, syntax->escape, syntax->escape, other);
    for (; offset < end; offset += 8, value += 8) {
      memcpy(value, text.data + offset, 8);
    }
    value -= offset - end;
    offset = end;
    if (offset == text.size) {
      break;
    }
    if (line_break.size > 0 && text_has_at(text, offset, line_break)) {
      *value++ = '\n';
      offset += line_break.size;
    } else {
      offset += escapes_next(syntax, text, offset);
      *value++ = text.data[offset++];
    }
  }
  return value;
}
