#include "csv/tokens.h"

#include "csv/irregular.h"

enum {
  SPARE_BOUNDS = 2 * MASK_BYTES /* a step writes all of its delimiters, wanted or not */
};

/* What one step of a record leaves for the next. Each is a mask's lowest bit, or all of them. */
typedef struct {
  uint64_t inside; /* all ones within quotes */
  uint64_t escaped;
  uint64_t after_delimiter;
  uint64_t after_opening;
  uint64_t after_closing;
  bool is_irregular;
  bool has_escapes;
} Quoting;

/* The bytes of one step that may matter. */
typedef struct {
  uint64_t live;
  uint64_t delimiters;
  uint64_t quotes;
  uint64_t line_feeds;
} Marks;

Tokens *tokens_create(Context *context, const CsvSyntax *syntax, const int32_t *columns,
                      uint32_t count) {
  uint32_t width = 0;
  for (uint32_t i = 0; i < count; i++) {
    width = columns[i] < 0 ? width : MAX(width, (uint32_t)columns[i] + 1);
  }
  Tokens *tokens = CONTEXT_NEW(context, Tokens, 1);
  tokens->syntax = syntax;
  tokens->width = width;
  tokens->bounds = context_allocate(context, sizeof(uint32_t) *
                                                 (TOKEN_ROWS * (width + (size_t)1) + SPARE_BOUNDS));
  uint32_t *next = tokens->next_wanted = CONTEXT_NEW(context, uint32_t, width + (size_t)1);
  for (uint32_t i = 0; i < count; i++) {
    if (columns[i] >= 0) {
      next[columns[i]] = (uint32_t)columns[i];
      next[columns[i] + 1] = (uint32_t)columns[i] + 1;
    }
  }
  for (uint32_t place = width; place > 1; place--) {
    next[place - 1] = next[place - 1] == 0 ? next[place] : next[place - 1];
  }
  return tokens;
}

/* Each bit becomes the parity of those up to it. */
ALWAYS_INLINE uint64_t running_parity(uint64_t bits) {
  for (int shift = 1; shift < 64; shift *= 2) {
    bits ^= bits << shift;
  }
  return bits;
}

/* The bytes that follow an escape which is not itself escaped. */
ALWAYS_INLINE uint64_t find_escaped(Quoting *quoting, uint64_t escapes) {
  uint64_t escaped = quoting->escaped;
  uint64_t last = 0;
  for (escapes &= ~escaped; escapes != 0; escapes &= ~(last | last << 1)) {
    last = escapes & -escapes;
    escaped |= last << 1;
  }
  quoting->escaped = last >> 63;
  return escaped;
}

/* Returns the delimiters that lie outside quotes. Quotes are regular if each opening one follows a
 * delimiter and each closing one comes before one, or else they pair up as an escaped quote. A
 * value that starts with the delimiter needs a closer look: see irregular.c. */
ALWAYS_INLINE uint64_t follow_quotes(const CsvSyntax *syntax, Quoting *quoting, Marks marks,
                                     uint64_t escapes) {
  bool pairs = syntax->escape == syntax->quote;
  uint64_t quotes = pairs ? marks.quotes : marks.quotes & ~find_escaped(quoting, escapes);
  uint64_t inside = running_parity(quotes) ^ quoting->inside;
  uint64_t opening = quotes & inside;
  uint64_t closing = quotes & ~inside;
  uint64_t delimiters = marks.delimiters & ~inside;
  uint64_t after_closing = (closing << 1 | quoting->after_closing) & marks.live;
  uint64_t paired = pairs ? after_closing & opening : 0;
  uint64_t misplaced = (opening & ~(delimiters << 1 | quoting->after_delimiter | paired)) |
                       (after_closing & ~(delimiters | paired)) |
                       (marks.line_feeds & (syntax->line_break.size > 0 ? ~inside : UINT64_MAX));
  uint64_t value_starts = (opening & ~paired) << 1 | quoting->after_opening;
  misplaced |= syntax->skips_columns ? value_starts & marks.delimiters : 0;
  quoting->is_irregular |= misplaced != 0 || (syntax->quote == 0 && marks.quotes != 0);
  quoting->has_escapes |= (pairs ? paired : escapes & inside) != 0;
  quoting->inside = -(inside >> 63);
  quoting->after_opening = (opening & ~paired) >> 63;
  quoting->after_closing = closing >> 63;
  return delimiters;
}

/* Writes four at a time, so that the number of turns is easier to predict. */
ALWAYS_INLINE void write_offsets(uint32_t *offsets, uint64_t bits, uint32_t base, uint32_t most) {
  for (uint32_t i = 0; i < most; i += 4) {
#pragma GCC unroll 4
    for (uint32_t j = i; j < i + 4; j++) {
      offsets[j] = base + (uint32_t)__builtin_ctzll(bits | (uint64_t)1 << 63);
      bits &= bits - 1;
    }
  }
}

/* Sets the bounds of the tokens that the record has. Returns false if its quotes are irregular.
 * What follows the wanted tokens can matter only if they have quotes, or by the number of its own.
 */
ALWAYS_INLINE bool cut_in_place(const Tokens *tokens, ByteMasks masks, Text text, uint32_t *bounds,
                                TokenRow *row) {
  const CsvSyntax *syntax = tokens->syntax;
  uint32_t width = tokens->width;
  bool may_stop = syntax->skips_columns && text.size < syntax->most_columns;
  uint8_t delimiter = syntax->delimiter.data[0];
  uint8_t quote = syntax->quote;
  Quoting quoting = {.after_delimiter = 1};
  uint64_t not_ascii = 0;
  uint32_t count = 1;
  for (uint32_t offset = 0; offset < text.size && !(may_stop && count > width);
       offset += MASK_BYTES) {
    const uint8_t *bytes = text.data + offset;
    uint64_t live = mask_of_first(text.size - offset);
    Marks marks = {live, masks.equal(bytes, delimiter) & live, masks.equal(bytes, quote) & live,
                   masks.equal(bytes, '\n') & live};
    not_ascii |= masks.not_ascii(bytes) & live;
    uint64_t delimiters = marks.delimiters;
    if ((marks.quotes | marks.line_feeds | quoting.inside | quoting.after_closing) != 0) {
      delimiters =
          follow_quotes(syntax, &quoting, marks, masks.equal(bytes, syntax->escape) & live);
      may_stop = false;
    } else {
      quoting.escaped = 0;
    }
    quoting.after_delimiter = delimiters >> 63;
    uint32_t found = (uint32_t)__builtin_popcountll(delimiters);
    if (count <= width && count + found > tokens->next_wanted[count]) {
      write_offsets(bounds + count, delimiters, offset, MIN(found, width + 1 - count));
    }
    count += found;
  }
  if (count <= width) {
    bounds[count] = (uint32_t)text.size;
  }
  *row = (TokenRow){text.data, count, quoting.has_escapes, not_ascii == 0};
  return !quoting.is_irregular && quoting.inside == 0;
}

/* Spark gives `from_csv` this character as its line separator. */
static bool has_noncharacter(Text text) {
  return memmem(text.data, text.size, "\xEF\xBF\xBF", 3) != NULL;
}

ALWAYS_INLINE bool cut_record(const Tokens *tokens, ByteMasks masks, Arena *arena, Text text,
                              uint32_t *bounds, TokenRow *row) {
  const CsvSyntax *syntax = tokens->syntax;
  if (UNLIKELY(syntax->delimiter.size > 1 || !cut_in_place(tokens, masks, text, bounds, row))) {
    if (!cut_irregular(syntax, arena, text, tokens->width, bounds, row)) {
      return false;
    }
  } else if (csv_replaces_breaks(syntax)) {
    row->has_escapes |= memchr(text.data, '\r', text.size) != NULL;
  }
  return row->count <= syntax->most_columns && text.size <= syntax->most_bytes &&
         (row->is_ascii || !has_noncharacter(text));
}

ALWAYS_INLINE void cut_records(Tokens *tokens, Arena *arena, Records records, uint8_t *verdicts,
                               ByteMasks masks) {
  uint32_t width = tokens->width;
  uint32_t *bounds = tokens->bounds;
  for (uint32_t i = 0; i < records.count; i++, bounds += width + 1) {
    Text text = text_of(&records.texts[i]);
    TokenRow *row = &tokens->rows[i];
    bounds[0] = UINT32_MAX;
    if (verdicts[i] != RECORD_PARSED || !cut_record(tokens, masks, arena, text, bounds, row)) {
      verdicts[i] = verdicts[i] == RECORD_PARSED ? RECORD_UNSURE : verdicts[i];
      *row = (TokenRow){.bytes = text.data};
    }
    for (uint32_t missing = row->count; missing < width; missing++) {
      bounds[missing + 1] = bounds[missing] + 1;
    }
  }
}

SIMD_TARGET static void cut_simd(Tokens *tokens, Arena *arena, Records records, uint8_t *verdicts) {
  cut_records(tokens, arena, records, verdicts, SIMD_MASKS);
}

void tokens_cut(Tokens *tokens, Arena *arena, Records records, uint8_t *verdicts) {
  if (cpu_use_simd()) {
    cut_simd(tokens, arena, records, verdicts);
  } else {
    cut_records(tokens, arena, records, verdicts, PORTABLE_MASKS);
  }
}
