#include "csv/syntax.h"

enum {
  COPY_BYTES = 32
};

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

ALWAYS_INLINE bool escapes_next(const CsvSyntax *syntax, Text text, size_t offset) {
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

ALWAYS_INLINE uint8_t *copy_with_padding(uint8_t *to, Text text) {
  size_t offset = 0;
  do {
    memcpy(to + offset, text.data + offset, COPY_BYTES);
    offset += COPY_BYTES;
  } while (offset < text.size);
  return to + text.size;
}

ALWAYS_INLINE uint8_t *drop_escapes(const CsvSyntax *syntax, ByteMasks masks, Text text,
                                    uint8_t *value) {
  uint8_t escape = syntax->escape;
  size_t copied = 0;
  size_t escaped = SIZE_MAX;
  for (size_t block = 0; block < text.size; block += MASK_BYTES) {
    uint64_t escapes = masks.equal(text.data + block, escape) & mask_of_first(text.size - block);
    for (; escapes != 0; escapes &= escapes - 1) {
      size_t offset = block + (size_t)__builtin_ctzll(escapes);
      if (offset != escaped && escapes_next(syntax, text, offset)) {
        value = copy_with_padding(value, text_slice(text, copied, offset));
        copied = escaped = offset + 1;
      }
    }
  }
  return copy_with_padding(value, text_slice(text, copied, text.size));
}

SIMD_TARGET static uint8_t *drop_escapes_simd(const CsvSyntax *syntax, Text text, uint8_t *value) {
  return drop_escapes(syntax, SIMD_MASKS, text, value);
}

/* Each line break, which starts with a CR, becomes a line feed. Returns the new end. */
static uint8_t *replace_breaks(Text line_break, uint8_t *value, size_t size) {
  Text text = {value, size};
  size_t offset = text_find_any(text, 0, '\r', '\r', '\r');
  uint8_t *end = value + offset;
  while (offset < size) {
    bool is_break = text_has_at(text, offset, line_break);
    *end++ = is_break ? '\n' : value[offset];
    offset += is_break ? line_break.size : 1;
  }
  return end;
}

uint8_t *csv_unescape(const CsvSyntax *syntax, Text text, uint8_t *value) {
  uint8_t *end = cpu_use_simd() ? drop_escapes_simd(syntax, text, value)
                                : drop_escapes(syntax, PORTABLE_MASKS, text, value);
  return csv_replaces_breaks(syntax)
             ? replace_breaks(syntax->line_break, value, (size_t)(end - value))
             : end;
}
