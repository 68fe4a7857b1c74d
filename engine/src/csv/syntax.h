/* How Spark's CSV parser reads quotes, for the engine's tokenizer and its finder of records.
 *
 * A quote opens a value only as a token's first character. Inside, the escape makes a quote or
 * another escape ordinary, and is itself ordinary before anything else. The value ends at a quote
 * that no other follows. If more than white space lies between that and the delimiter, the token is
 * all of it, with both quotes. */
#ifndef SERAC_CSV_SYNTAX_H
#define SERAC_CSV_SYNTAX_H

#include "base/byte_masks.h"
#include "csv.pb-c.h"
#include "functions/text/utf8.h"

/* As CsvSyntax in csv.proto. */
typedef struct {
  Text delimiter;
  uint8_t quote; /* zero if there are none */
  uint8_t escape;
  int comment; /* -1 if there is none */
  bool trims_leading;
  bool trims_trailing;
  Text null_text;
  Text empty_text;
  const uint32_t *upper_half; /* NULL in UTF-8 */
  uint32_t most_columns;
  uint32_t most_bytes;
  bool skips_columns; /* Spark passes over the tokens that are not wanted, by rules of its own */
  Text line_break;    /* of the current file if records may span lines, else empty */
} CsvSyntax;

/* Reads a message. */
CsvSyntax csv_syntax_create(Context *context, const Serac__CsvSyntax *message);

/* A copy of some of a message's bytes, with padding. */
Text csv_text_create(Context *context, ProtobufCBinaryData bytes);

/* Where the first of three bytes next lies, from `from` on; or the text's size. */
ALWAYS_INLINE size_t text_find_any(Text text, size_t from, uint8_t first, uint8_t second,
                                   uint8_t third) {
  for (; from < text.size; from += 8) {
    uint64_t word = load64(text.data + from);
    uint64_t found = word_equal(word, first) | word_equal(word, second) | word_equal(word, third);
    if (found != 0) {
      return MIN(from + (size_t)__builtin_ctzll(found) / 8, text.size);
    }
  }
  return text.size;
}

/* Whether a text has another at an offset, which is within it or at its end. */
ALWAYS_INLINE bool text_has_at(Text text, size_t offset, Text part) {
  size_t same = 0;
  while (same < part.size && offset + same < text.size &&
         text.data[offset + same] == part.data[same]) {
    same++;
  }
  return same == part.size;
}

/* The first offset from `from` on that has no space or control character; or the text's size. */
ALWAYS_INLINE size_t text_skip_blanks(Text text, size_t from) {
  while (from < text.size && text.data[from] <= ' ') {
    from++;
  }
  return from;
}

/* Whether a line break within quotes is other than the line feed that it is read as. */
ALWAYS_INLINE bool csv_replaces_breaks(const CsvSyntax *syntax) {
  return syntax->line_break.size > 0 && syntax->line_break.data[0] == '\r';
}

/* Where the quote lies that ends the value which starts at `from`; or the text's size. */
size_t csv_closing_quote(const CsvSyntax *syntax, Text text, size_t from);

/* Writes the value that lies between two quotes, which is no longer, and returns its end. The
 * padding after that is overwritten. */
uint8_t *csv_unescape(const CsvSyntax *syntax, Text text, uint8_t *value);

#endif
