/* Most of a document is strings, whose ends are found 16 or 32 bytes at a time, and digits, which
 * are taken 8 at a time. Classifying all bytes first, as simdjson does, would not tell where a
 * single-quoted string ends, nor in which field a fault lies. */
#include "functions/json/json_reader.h"

#include "base/byte_masks.h"
#include "base/cpu.h"
#include "functions/json/json_values.h"
#include "functions/text/radix.h"

/* Each is within Jackson's default limit. */
enum {
  MOST_DEPTH = 500,
  MOST_NUMBER_BYTES = 900,
  MOST_NAME_BYTES = 50000,
  MOST_DOCUMENT_BYTES = (1 << 24) - 2
};

enum {
  ROOT = 1,         /* the number of its token */
  TURN_TOKENS = 3,  /* a name, a value and its end */
  FIRST_TOKENS = 64 /* of room */
};

static const uint64_t EACH_BYTE = 0x0101010101010101;

/* Returns the first quote, backslash, control or byte over 127, or an address from `end` on. */
typedef const uint8_t *(*FindStop)(const uint8_t *next, const uint8_t *end);

static inline const uint8_t *find_stop_portable(const uint8_t *next, const uint8_t *end) {
  for (; next < end; next += sizeof(uint64_t)) {
    uint64_t word = load64(next);
    uint64_t found = json_special_bytes(word);
    if (found != 0) {
      return next + __builtin_ctzll(found) / 8;
    }
  }
  return next;
}

#if CPU_AVX2
SIMD_TARGET static inline const uint8_t *find_stop_simd(const uint8_t *next, const uint8_t *end) {
  for (; next < end; next += sizeof(__m256i)) {
    __m256i bytes = _mm256_loadu_si256((const __m256i *)next);
    __m256i marks = _mm256_or_si256(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('"')),
                                    _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\')));
    __m256i others = _mm256_cmpgt_epi8(_mm256_set1_epi8(' '), bytes);
    uint32_t found = (uint32_t)_mm256_movemask_epi8(_mm256_or_si256(marks, others));
    if (found != 0) {
      return next + __builtin_ctz(found);
    }
  }
  return next;
}
#else
static inline const uint8_t *find_stop_simd(const uint8_t *next, const uint8_t *end) {
  for (; next < end; next += sizeof(uint8x16_t)) {
    uint8x16_t bytes = vld1q_u8(next);
    uint8x16_t marks =
        vorrq_u8(vceqq_u8(bytes, vdupq_n_u8('"')), vceqq_u8(bytes, vdupq_n_u8('\\')));
    uint8x16_t others = vcltq_s8(vreinterpretq_s8_u8(bytes), vdupq_n_s8(' '));
    uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(vorrq_u8(marks, others)), 4);
    uint64_t found = vget_lane_u64(vreinterpret_u64_u8(nibbles), 0);
    if (found != 0) {
      return next + __builtin_ctzll(found) / 4;
    }
  }
  return next;
}
#endif

/* What was made of a string. */
typedef struct {
  const uint8_t *stop; /* its closing quote, or the fault */
  JsonKind kind;
  JsonStatus status;
} StringEnd;

/* Passes an escape. Jackson looks only at the low byte of each digit's char. */
static JsonStatus pass_escape(const uint8_t **next, const uint8_t *end, unsigned dialect) {
  static const bool letters[UINT8_MAX + 1] = {
      ['"'] = true, ['\\'] = true, ['/'] = true, ['n'] = true,
      ['r'] = true, ['t'] = true,  ['b'] = true, ['f'] = true};
  if (++*next == end) {
    return JSON_MALFORMED;
  }
  if (**next != 'u') {
    if (!letters[**next] && (**next != '\'' || (dialect & JSON_SINGLE_QUOTES) == 0)) {
      return **next == '\'' ? JSON_UNUSUAL : JSON_MALFORMED;
    }
    ++*next;
    return JSON_FINE;
  }
  ++*next;
  for (int i = 0; i < JSON_UNIT_DIGITS; i++, ++*next) {
    if (*next == end || digit_value(**next) >= 16) {
      return *next != end && **next >= 0x80 ? JSON_UNUSUAL : JSON_MALFORMED;
    }
  }
  return JSON_FINE;
}

/* As FindStop, but passes the escapes of a document that is held in a string. */
ALWAYS_INLINE const uint8_t *pass_common(const uint8_t *next, const uint8_t *end, ByteMasks masks) {
  for (; next < end; next += MASK_BYTES) {
    uint64_t escapes = masks.equal(next, '\\');
    uint64_t quotes = masks.equal(next, '"');
    uint64_t letters = quotes | masks.equal(next, '/') | masks.equal(next, 'n');
    uint64_t stops =
        (quotes & ~(escapes << 1)) | (escapes & ~(letters >> 1)) | masks.not_printable(next);
    if (stops != 0) {
      return next + __builtin_ctzll(stops);
    }
  }
  return next;
}

SIMD_TARGET static const uint8_t *pass_common_simd(const uint8_t *next, const uint8_t *end) {
  return pass_common(next, end, SIMD_MASKS);
}

static const uint8_t *pass_common_portable(const uint8_t *next, const uint8_t *end) {
  return pass_common(next, end, PORTABLE_MASKS);
}

/* Goes on through a string that is not plain. */
static StringEnd finish_string(const uint8_t *next, const uint8_t *end, uint8_t quote,
                               unsigned dialect) {
  JsonKind kind = JSON_RAW_STRING;
  JsonStatus status = JSON_FINE;
  while (status == JSON_FINE && next < end && *next != quote) {
    if (*next == '\\') {
      kind = JSON_ENCODED_STRING;
      status = pass_escape(&next, end, dialect);
      if (status == JSON_FINE && quote == '"') {
        next = (cpu_use_simd() ? pass_common_simd : pass_common_portable)(next, end);
      }
    } else if (*next >= 0x80) {
      bool valid;
      next += utf8_scan((Text){next, (size_t)(end - next)}, 0, REPAIR_AS_JAVA, &valid);
      kind = valid ? kind : JSON_ENCODED_STRING;
      status = valid || (dialect & JSON_FROM_BYTES) == 0 ? JSON_FINE : JSON_UNUSUAL;
    } else if (*next < ' ' && (dialect & JSON_RAW_CONTROLS) == 0) {
      status = JSON_MALFORMED;
    } else {
      next = quote == '"' ? find_stop_portable(next + 1, end) : next + 1;
    }
  }
  if (status == JSON_FINE && next >= end) {
    return (StringEnd){end, kind, JSON_MALFORMED};
  }
  return (StringEnd){next, kind, status};
}

/* It never leaves inlined code, and so lives in registers. */
typedef struct {
  const uint8_t *text;
  const uint8_t *next;
  const uint8_t *end;
  Writer *out;
  JsonToken *tokens; /* the writer's data */
  size_t count;
  size_t room;
  size_t parent; /* the innermost open token, whose extent is its own parent meanwhile; or zero */
  uint8_t closer;
  uint32_t depth;
  unsigned dialect;
  JsonStatus status;
  uint8_t broken_quote; /* of the value in which a fault lies, or zero */
} Scanner;

ALWAYS_INLINE bool stop(Scanner *self, JsonStatus status) {
  self->status = status;
  return false;
}

ALWAYS_INLINE void make_room(Scanner *self, size_t tokens) {
  if (UNLIKELY(self->count + tokens > self->room)) {
    self->out->size = sizeof(JsonToken) * self->count;
    writer_extend(self->out, sizeof(JsonToken) * tokens);
    self->tokens = (JsonToken *)self->out->data;
    self->room = self->out->capacity / sizeof(JsonToken);
  }
}

ALWAYS_INLINE void add_token(Scanner *self, JsonKind kind, const uint8_t *start, size_t extent) {
  uint64_t bits = (uint64_t)(start - self->text) | (uint64_t)kind << 24 | (uint64_t)extent << 32;
  memcpy(&self->tokens[self->count++], &bits, sizeof bits);
}

/* The next byte, or zero at the end. */
ALWAYS_INLINE uint8_t current(const Scanner *self) {
  return LIKELY(self->next < self->end) ? *self->next : 0;
}

ALWAYS_INLINE bool is_space(uint8_t byte) {
  return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

/* Moves to the next byte that is no space, and returns it. */
ALWAYS_INLINE uint8_t peek(Scanner *self) {
  uint8_t byte = current(self);
  while (UNLIKELY(byte <= ' ') && is_space(byte)) {
    self->next++;
    byte = current(self);
  }
  return byte;
}

ALWAYS_INLINE bool starts_string(const Scanner *self, uint8_t byte) {
  return LIKELY(byte == '"') || (byte == '\'' && (self->dialect & JSON_SINGLE_QUOTES) != 0);
}

ALWAYS_INLINE bool scan_string(Scanner *self, uint8_t quote, FindStop find_stop) {
  const uint8_t *start = self->next + 1;
  StringEnd found = {quote == '"' ? find_stop(start, self->end) : start, JSON_PLAIN_STRING};
  if (UNLIKELY(quote != '"' || found.stop >= self->end || *found.stop != '"')) {
    found = finish_string(found.stop, self->end, quote, self->dialect);
    if (found.status != JSON_FINE) {
      self->next = found.stop;
      return stop(self, found.status);
    }
  }
  add_token(self, found.kind, start, (size_t)(found.stop - start));
  self->next = found.stop + 1;
  return true;
}

ALWAYS_INLINE bool scan_name(Scanner *self, FindStop find_stop) {
  uint8_t quote = peek(self);
  const uint8_t *start = self->next;
  if (!starts_string(self, quote)) {
    return stop(self, JSON_MALFORMED);
  }
  if (!scan_string(self, quote, find_stop)) {
    return false;
  }
  if (UNLIKELY(self->next - start > MOST_NAME_BYTES)) {
    return stop(self, JSON_UNUSUAL);
  }
  if (UNLIKELY(peek(self) != ':')) {
    return stop(self, JSON_MALFORMED);
  }
  self->next++;
  return true;
}

ALWAYS_INLINE bool take_digits(Scanner *self) {
  const uint8_t *start = self->next;
  for (size_t taken = 8; taken == 8 && self->next < self->end; self->next += taken) {
    uint64_t digits = load64(self->next) ^ EACH_BYTE * '0';
    uint64_t others = (digits | (digits + EACH_BYTE * (0x80 - 10))) & HIGH_BITS;
    taken = others == 0 ? 8 : (size_t)__builtin_ctzll(others) / 8;
  }
  self->next = MIN(self->next, self->end);
  return self->next > start;
}

ALWAYS_INLINE bool take_word(Scanner *self, const char *word, JsonKind kind) {
  size_t size = strlen(word);
  if (size > (size_t)(self->end - self->next) || memcmp(self->next, word, size) != 0) {
    return stop(self, JSON_MALFORMED);
  }
  add_token(self, kind, self->next, size);
  self->next += size;
  return true;
}

/* Jackson has further spellings of infinity. */
ALWAYS_INLINE bool scan_non_number(Scanner *self) {
  if ((self->dialect & JSON_NON_NUMBERS) == 0) {
    return stop(self, JSON_MALFORMED);
  }
  if (take_word(self, "NaN", JSON_NON_NUMBER) || take_word(self, "Infinity", JSON_NON_NUMBER) ||
      take_word(self, "-Infinity", JSON_NON_NUMBER)) {
    self->status = JSON_FINE;
    return true;
  }
  bool is_signed = current(self) == '+' || current(self) == '-';
  return stop(self, is_signed && self->next[1] == 'I' ? JSON_UNUSUAL : JSON_MALFORMED);
}

ALWAYS_INLINE bool scan_number(Scanner *self, uint8_t first) {
  const uint8_t *start = self->next;
  self->next += first == '-';
  const uint8_t *whole = self->next;
  if (UNLIKELY(!take_digits(self))) {
    self->next = start;
    return scan_non_number(self);
  }
  bool valid = *whole != '0' || self->next == whole + 1;
  JsonKind kind = JSON_INTEGER;
  if (current(self) == '.') {
    self->next++;
    valid &= take_digits(self);
    kind = JSON_REAL;
  }
  if (UNLIKELY((current(self) | 0x20) == 'e')) {
    self->next++;
    self->next += current(self) == '+' || current(self) == '-';
    valid &= take_digits(self);
    kind = JSON_REAL;
  }
  if (UNLIKELY(!valid || self->next - start > MOST_NUMBER_BYTES)) {
    return stop(self, valid ? JSON_UNUSUAL : JSON_MALFORMED);
  }
  add_token(self, kind, start, (size_t)(self->next - start));
  return true;
}

ALWAYS_INLINE bool scan_scalar(Scanner *self, uint8_t first, FindStop find_stop) {
  if (starts_string(self, first)) {
    self->broken_quote = scan_string(self, first, find_stop) ? 0 : first;
    return self->broken_quote == 0;
  }
  if (first < 'f') {
    return scan_number(self, first);
  }
  if (first == 'n') {
    return take_word(self, "null", JSON_NULL);
  }
  return first == 't' ? take_word(self, "true", JSON_TRUE) : take_word(self, "false", JSON_FALSE);
}

ALWAYS_INLINE void enter(Scanner *self, uint8_t opener) {
  add_token(self, opener == '{' ? JSON_OBJECT : JSON_ARRAY, self->next++, self->parent);
  self->parent = self->count - 1;
  self->closer = opener == '{' ? '}' : ']';
  self->depth++;
}

ALWAYS_INLINE void leave(Scanner *self) {
  make_room(self, 1);
  add_token(self, JSON_END, self->next++, 1);
  JsonToken *opened = &self->tokens[self->parent];
  size_t outer = opened->extent;
  opened->extent = (uint32_t)(self->count - self->parent);
  self->parent = outer;
  self->closer = self->tokens[outer].kind == JSON_OBJECT ? '}' : ']';
  self->depth--;
}

/* After a value, passes closing brackets and then a comma. Returns whether another is due. */
ALWAYS_INLINE bool scan_separator(Scanner *self) {
  while (self->parent != 0) {
    uint8_t byte = peek(self);
    if (LIKELY(byte == ',')) {
      self->next++;
      return true;
    }
    if (byte != self->closer) {
      return stop(self, JSON_MALFORMED);
    }
    leave(self);
  }
  return false;
}

/* Reads a field or an element, but only the start of one that has members. */
ALWAYS_INLINE bool scan_member(Scanner *self, FindStop find_stop) {
  make_room(self, TURN_TOKENS);
  if (self->closer == '}' && !scan_name(self, find_stop)) {
    return false;
  }
  uint8_t first = peek(self);
  if ((first | 0x20) != '{') {
    return scan_scalar(self, first, find_stop) && scan_separator(self);
  }
  enter(self, first);
  if (UNLIKELY(self->depth > MOST_DEPTH)) {
    return stop(self, JSON_UNUSUAL);
  }
  return peek(self) != self->closer || scan_separator(self);
}

/* Space must follow a number that stands alone. Whatever cannot be in a Java name may follow a
 * keyword. */
static JsonStatus judge_lone_word(JsonKind kind, uint8_t follower) {
  if (is_space(follower)) {
    return JSON_FINE;
  }
  if (kind <= JSON_REAL || digit_value(follower) < MOST_RADIX || follower == '_') {
    return JSON_MALFORMED;
  }
  return follower >= 0x7F ? JSON_UNUSUAL : JSON_FINE;
}

/* Whether the last token in an open object is a name. */
static bool ends_with_name(const JsonToken *object, const JsonToken *end) {
  bool is_name = false;
  for (const JsonToken *token = object + 1; token < end; token = json_after(token)) {
    is_name = !is_name;
  }
  return is_name;
}

/* Jackson reads a value with its name, but for the characters within double quotes. */
ALWAYS_INLINE JsonStatus judge_fault(const Scanner *self, Text text) {
  bool may_be_encoded = (self->dialect & JSON_FROM_BYTES) != 0 &&
                        (text.data[0] >= 0x80 || memchr(text.data, 0, MIN(text.size, 4)) != NULL);
  if (may_be_encoded || (self->dialect & JSON_MORE_SYNTAX) != 0) {
    return JSON_UNUSUAL;
  }
  bool is_with_name = self->closer == '}' && self->broken_quote != '"' &&
                      ends_with_name(&self->tokens[self->parent], &self->tokens[self->count]);
  return self->next == self->end && !is_with_name ? JSON_CUT : JSON_MALFORMED;
}

ALWAYS_INLINE uint32_t find_broken_name(const Scanner *self) {
  if (self->parent == 0 || self->tokens[ROOT].kind != JSON_OBJECT) {
    return 0;
  }
  if (self->parent == ROOT) {
    return self->broken_quote != 0 ? (uint32_t)self->count - 1 : 0;
  }
  size_t value = self->parent;
  while (self->tokens[value].extent != ROOT) {
    value = self->tokens[value].extent;
  }
  return (uint32_t)value - 1;
}

ALWAYS_INLINE void scan(Writer *out, Text text, unsigned dialect, FindStop find_stop) {
  Scanner self = {text.data, text.data, text.data + text.size, out, .dialect = dialect};
  make_room(&self, FIRST_TOKENS);
  add_token(&self, JSON_END, text.data, 0);
  peek(&self);
  if (self.next == self.end || text.size > MOST_DOCUMENT_BYTES) {
    self.status = self.next == self.end ? JSON_BLANK : JSON_UNUSUAL;
  } else {
    while (scan_member(&self, find_stop)) {
    }
  }
  if (self.status == JSON_FINE && self.tokens[ROOT].kind >= JSON_INTEGER && self.next < self.end) {
    self.status = judge_lone_word(self.tokens[ROOT].kind, *self.next);
  }
  if (self.status == JSON_MALFORMED) {
    self.status = judge_fault(&self, text);
    self.tokens[0].extent = find_broken_name(&self);
  }
  self.tokens[0].kind = self.status;
  out->size = sizeof(JsonToken) * self.count;
}

SIMD_TARGET static void scan_simd(Writer *out, Text text, unsigned dialect) {
  scan(out, text, dialect, find_stop_simd);
}

static void scan_portable(Writer *out, Text text, unsigned dialect) {
  scan(out, text, dialect, find_stop_portable);
}

void json_index(Writer *out, Writer *scratch, Text text, unsigned dialect) {
  (cpu_use_simd() ? scan_simd : scan_portable)(out, text, dialect);
  if ((dialect & JSON_UNIQUE_NAMES) != 0) {
    JsonDocument document = json_open(text, writer_text(out), scratch);
    if (document.status == JSON_FINE && json_may_repeat_names(&document)) {
      ((JsonToken *)out->data)->kind = JSON_UNUSUAL;
    }
  }
}
