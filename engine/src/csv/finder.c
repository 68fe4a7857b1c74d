#include "csv/finder.h"

enum {
  BREAK_BYTES = 2,
  DETECTION_BYTES = 1 << 20, /* Spark looks no further for a break, and then takes a line feed */
};

static void set_break(CsvFinder *finder, Text line_break) {
  memcpy(finder->breaks, line_break.data, line_break.size);
  memcpy(finder->breaks + line_break.size, line_break.data, line_break.size);
  finder->syntax->line_break = (Text){finder->breaks, line_break.size};
  finder->base.margin = (Text){finder->breaks, 2 * line_break.size};
}

/* Returns false if more bytes are needed. */
static bool detect_break(CsvFinder *finder, Text text, bool is_last) {
  size_t first = text_find_any(text, 0, '\r', '\r', '\n');
  if (finder->only_line_feeds || first >= DETECTION_BYTES || (is_last && first == text.size)) {
    set_break(finder, (Text){(const uint8_t *)"\n", 1});
  } else if (first + 1 < text.size) {
    bool is_pair = text.data[first] == '\r' && text.data[first + 1] == '\n';
    set_break(finder, text_slice(text, first, first + 1 + is_pair));
  } else if (is_last) {
    set_break(finder, text_slice(text, first, first + 1));
  }
  return finder->syntax->line_break.size > 0;
}

/* The size of the line's end at an offset; zero if there is none. Any line feed can be one. */
static size_t break_size(const CsvSyntax *syntax, Text text, size_t offset) {
  return text_has_at(text, offset, syntax->line_break) ? syntax->line_break.size
                                                       : text.data[offset] == '\n';
}

static bool starts_token(const CsvSyntax *syntax, Text text, size_t origin, size_t offset) {
  uint8_t delimiter = syntax->delimiter.data[0];
  while (syntax->trims_leading && offset > origin && text.data[offset - 1] <= ' ' &&
         text.data[offset - 1] != delimiter) {
    offset--;
  }
  return offset == origin || text.data[offset - 1] == delimiter;
}

/* Each escape that follows a closing quote makes Spark pass over one delimiter or line's end, and
 * then read on as if within quotes. Returns where that is. */
static size_t skip_tangle(const CsvSyntax *syntax, Text text, size_t offset) {
  uint8_t previous = 0;
  for (size_t owed = 1; owed > 0 && offset < text.size;) {
    uint8_t byte = text.data[offset];
    size_t size = byte == syntax->delimiter.data[0] ? 1 : break_size(syntax, text, offset);
    bool tangles = previous == syntax->quote && byte == syntax->escape;
    bool is_escaped = previous == syntax->escape && (byte == previous || byte == syntax->quote);
    owed = owed + tangles - (size > 0);
    previous = tangles || is_escaped ? 0 : byte;
    offset += MAX(size, 1);
  }
  return offset;
}

/* Where the delimiter or line's end lies that ends a quoted token; or the text's size. */
static size_t skip_quoted(const CsvSyntax *syntax, Text text, size_t offset) {
  uint8_t delimiter = syntax->delimiter.data[0];
  offset = csv_closing_quote(syntax, text, offset) + 1;
  while (offset < text.size && text.data[offset] == syntax->escape) {
    offset = csv_closing_quote(syntax, text, skip_tangle(syntax, text, offset + 1)) + 1;
  }
  for (;; offset++) {
    offset = text_find_any(text, offset, delimiter, syntax->line_break.data[0], '\n');
    if (offset == text.size || text.data[offset] == delimiter ||
        break_size(syntax, text, offset) > 0) {
      return offset;
    }
  }
}

/* Within a comment or an unquoted value, only the file's own kind of break ends the line. */
static size_t find_end(const CsvSyntax *syntax, Text text) {
  Text line_break = syntax->line_break;
  if (text.data[0] == syntax->comment) {
    const uint8_t *end = memmem(text.data, text.size, line_break.data, line_break.size);
    return end == NULL ? text.size : (size_t)(end - text.data);
  }
  for (size_t offset = 0, origin = 0;; offset++) {
    offset = text_find_any(text, offset, syntax->quote, line_break.data[0], '\n');
    if (offset == text.size || text_has_at(text, offset, line_break)) {
      return offset;
    }
    if (!starts_token(syntax, text, origin, offset)) {
      continue;
    }
    if (text.data[offset] == '\n') {
      return offset;
    }
    if (text.data[offset] == syntax->quote) {
      offset = skip_quoted(syntax, text, offset + 1);
      if (offset == text.size || text.data[offset] != syntax->delimiter.data[0]) {
        return offset;
      }
      origin = offset + 1;
    }
  }
}

static size_t find(RecordFinder *base, SeracBytes bytes, bool is_last) {
  CsvFinder *finder = (CsvFinder *)base;
  const CsvSyntax *syntax = finder->syntax;
  if (syntax->line_break.size == 0 && !detect_break(finder, bytes, is_last)) {
    return 0;
  }
  size_t end = find_end(syntax, bytes);
  if (end + syntax->line_break.size > bytes.size && !is_last) {
    return 0;
  }
  return end == bytes.size ? end : end + break_size(syntax, bytes, end);
}

void csv_finder_init(CsvFinder *finder, Context *context, CsvSyntax *syntax, bool only_line_feeds) {
  *finder =
      (CsvFinder){{find}, syntax, only_line_feeds, CONTEXT_NEW(context, uint8_t, 2 * BREAK_BYTES)};
}

void csv_finder_start(CsvFinder *finder) {
  finder->syntax->line_break.size = 0;
}
