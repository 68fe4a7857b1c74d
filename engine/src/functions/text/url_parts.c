/* Takes URLs apart by the grammar of java.net.URI, which is RFC 2396 with a few allowances.
 *
 * "url_layout" checks a URL and notes where its parts lie, so that all the parts that a query wants
 * share that work. The functions that cut them out are deferred, and fail where Spark must decide.
 */
#include <arpa/inet.h>

#include "functions/cast/read_text.h"
#include "functions/row.h"
#include "functions/text/radix.h"

typedef enum {
  URL_VALID,
  URL_INVALID,
  URL_ODD /* malformed UTF-8, an unusual address in brackets, or too long for a Layout */
} Verdict;

/* Offsets into a valid URL. It travels as a binary value, which is one byte for other verdicts. */
typedef struct {
  uint16_t scheme_size; /* zero if there is none */
  uint16_t host_start;
  uint16_t host_end;   /* zero unless the authority names a server */
  uint16_t path_start; /* OPAQUE if there is no path, as in mailto:a@b */
  uint16_t path_end;
  uint16_t query_end; /* a fragment takes the rest */
} Layout;

enum {
  OPAQUE = UINT16_MAX
};

typedef int8_t Bytes16 __attribute__((vector_size(16)));

/* Whether every byte is ASCII that may stand anywhere after the authority, '%' and '#' aside. */
static bool is_plain(Text url) {
  static const Bytes16 places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  Bytes16 found = {0};
  for (size_t i = 0; i < url.size; i += sizeof found) {
    Bytes16 bytes;
    memcpy(&bytes, url.data + i, sizeof bytes);
    Bytes16 odd = (bytes <= ' ') | (bytes == '"') | (bytes == '<') | (bytes == '>') |
                  ((bytes >= '[') & (bytes <= '`') & (bytes != '_')) |
                  ((bytes >= '{') & (bytes != '~'));
    found |= odd & (places < (int8_t)MIN(url.size - i, sizeof bytes));
  }
  return (load64(&found) | load64((const uint8_t *)&found + 8)) == 0;
}

/* Unicode's controls and spaces. */
static bool is_blank(uint32_t code) {
  return code <= ' ' || (code >= 0x7F && code <= 0xA0) || code == 0x1680 ||
         (code >= 0x2000 && code <= 0x200A) || code == 0x2028 || code == 0x2029 || code == 0x202F ||
         code == 0x205F || code == 0x3000;
}

static Verdict check_characters(Text url) {
  if (!utf8_is_valid(url)) {
    return URL_ODD;
  }
  for (size_t i = 0; i < url.size;) {
    uint32_t code = utf8_decode(url, &i);
    if (is_blank(code) || code == '"' || code == '<' || code == '>' || code == '\\' ||
        code == '^' || code == '`' || (code >= '{' && code <= '}')) {
      return URL_INVALID;
    }
  }
  return URL_VALID;
}

/* The offset of the first such byte from `start` up to `end`, or else `end`. */
ALWAYS_INLINE size_t find_byte(Text url, size_t start, size_t end, uint8_t byte) {
  const uint8_t *found = memchr(url.data + start, byte, end - start);
  return found == NULL ? end : (size_t)(found - url.data);
}

static bool has_bracket(Text url, size_t start, size_t end) {
  return find_byte(url, start, end, '[') < end || find_byte(url, start, end, ']') < end;
}

static bool escapes_are_whole(Text url) {
  for (size_t i = find_byte(url, 0, url.size, '%'); i < url.size;
       i = find_byte(url, i + 3, url.size, '%')) {
    if (i + 2 >= url.size || digit_value(url.data[i + 1]) >= 16 ||
        digit_value(url.data[i + 2]) >= 16) {
      return false;
    }
  }
  return true;
}

ALWAYS_INLINE bool is_letter(uint8_t byte) {
  return (uint8_t)((byte | 0x20) - 'a') < 26;
}

ALWAYS_INLINE bool is_alphanumeric(uint8_t byte) {
  return is_letter(byte) | ((uint8_t)(byte - '0') < 10);
}

/* Takes one or more digits, if they make no more than `most`. */
static bool read_up_to(Reader *reader, uint64_t most) {
  uint64_t value = 0;
  const uint8_t *start = reader->next;
  while (reader_at_digit(reader) && value <= most) {
    value = value * 10 + (uint64_t)(*reader->next++ - '0');
  }
  return reader->next > start && value <= most;
}

static bool is_ipv4(Reader host) {
  for (int part = 0; part < 4; part++) {
    if ((part > 0 && !read_character(&host, '.')) || !read_up_to(&host, UINT8_MAX)) {
      return false;
    }
  }
  return reader_done(&host);
}

static bool is_ipv6(Text host) {
  char address[INET6_ADDRSTRLEN] = {0};
  struct in6_addr parsed;
  if (host.size < 2 || host.size - 2 >= sizeof address || host.data[0] != '[') {
    return false;
  }
  memcpy(address, host.data + 1, host.size - 2);
  return inet_pton(AF_INET6, address, &parsed) == 1;
}

/* Labels have dashes only inside, and of several the last starts with a letter. */
static bool is_host_name(Reader host) {
  const uint8_t *first = host.next;
  const uint8_t *label = NULL;
  do {
    label = host.next;
    while (!reader_done(&host) && (is_alphanumeric(*host.next) || *host.next == '-')) {
      host.next++;
    }
    if (host.next == label || *label == '-' || host.next[-1] == '-') {
      return false;
    }
  } while (read_character(&host, '.') && !reader_done(&host));
  return reader_done(&host) && (label == first || is_letter(*label));
}

/* Whether the rest of an authority is nothing, or a colon and perhaps a number. */
static bool is_port(Reader rest) {
  return reader_done(&rest) ||
         (read_character(&rest, ':') &&
          (reader_done(&rest) || (read_up_to(&rest, INT32_MAX) && reader_done(&rest))));
}

/* An authority that names no server is still valid, unless it has brackets. */
static Verdict read_authority(Text url, size_t start, size_t end, bool plain, Layout *layout) {
  size_t at = find_byte(url, start, end, '@');
  size_t host = at < end ? at + 1 : start;
  bool bracketed = !plain && has_bracket(url, start, end);
  size_t host_end = find_byte(url, host, end, bracketed ? ']' : ':') + bracketed;
  Reader name = {url.data + host, url.data + MIN(host_end, end)};
  bool is_server = bracketed ? host_end <= end && !has_bracket(url, start, host) &&
                                   is_ipv6(text_slice(url, host, host_end))
                             : is_host_name(name) || is_ipv4(name);
  if (is_server && is_port((Reader){name.end, url.data + end})) {
    layout->host_start = (uint16_t)host;
    layout->host_end = (uint16_t)host_end;
    return URL_VALID;
  }
  return bracketed ? URL_ODD : URL_VALID;
}

/* A colon before the first slash must end a scheme. */
static bool read_scheme(Text url, size_t end, Layout *layout) {
  bool is_name = end > 0 && is_letter(url.data[0]);
  for (size_t i = 0; i < end && url.data[i] != '/'; i++) {
    uint8_t byte = url.data[i];
    if (byte == ':') {
      layout->scheme_size = (uint16_t)i;
      return is_name;
    }
    is_name &= is_alphanumeric(byte) || byte == '+' || byte == '-' || byte == '.';
  }
  return true;
}

ALWAYS_INLINE size_t after_scheme(Layout layout) {
  return (size_t)layout.scheme_size + (layout.scheme_size > 0);
}

static Verdict read_hierarchy(Text url, bool plain, Layout *layout) {
  size_t path = after_scheme(*layout);
  size_t end = layout->path_end;
  Verdict verdict = URL_VALID;
  if (path + 2 <= end && url.data[path] == '/' && url.data[path + 1] == '/') {
    size_t authority = path + 2;
    path = find_byte(url, authority, end, '/');
    verdict =
        authority == url.size ? URL_INVALID : read_authority(url, authority, path, plain, layout);
  }
  layout->path_start = (uint16_t)path;
  return !plain && has_bracket(url, path, end) ? URL_INVALID : verdict;
}

static Verdict lay_out(Text url, Layout *layout) {
  bool plain = is_plain(url);
  Verdict verdict = plain ? URL_VALID : check_characters(url);
  if (verdict != URL_VALID || url.size >= OPAQUE) {
    return verdict == URL_VALID ? URL_ODD : verdict;
  }
  if (!escapes_are_whole(url)) {
    return plain ? URL_INVALID : URL_ODD; /* in brackets, a percent sign starts a scope */
  }
  size_t hash = find_byte(url, 0, url.size, '#');
  layout->query_end = (uint16_t)hash;
  layout->path_end = (uint16_t)find_byte(url, 0, hash, '?');
  if ((hash < url.size && find_byte(url, hash + 1, url.size, '#') < url.size) ||
      !read_scheme(url, layout->path_end, layout)) {
    return URL_INVALID;
  }
  size_t rest = after_scheme(*layout);
  if (rest > 0 && (rest == hash || url.data[rest] != '/')) {
    layout->path_start = OPAQUE;
    return rest == hash ? URL_INVALID : URL_VALID;
  }
  return read_hierarchy(url, plain, layout);
}

static Outcome url_layout(Row *row, StringView *result) {
  Layout layout = {0};
  Verdict verdict = lay_out(row_text(row, 0), &layout);
  if (verdict == URL_VALID) {
    result->inline_size = sizeof layout;
    memcpy(result->inline_bytes, &layout, sizeof layout);
  } else {
    *result = (StringView){.inline_size = 1, .inline_bytes = {(uint8_t)verdict}};
  }
  return ROW_VALUE;
}

/* Numbered as UrlFunctions.scala lists them. */
typedef enum {
  PART_PROTOCOL,
  PART_AUTHORITY,
  PART_USERINFO,
  PART_HOST,
  PART_PATH,
  PART_QUERY,
  PART_FILE,
  PART_REF
} Part;

ALWAYS_INLINE Outcome cut_if(bool present, Text url, size_t start, size_t end, Text *part) {
  if (!present || start > end || end > url.size) {
    return ROW_NULL;
  }
  *part = text_slice(url, start, end);
  return ROW_VALUE;
}

/* The operands are a URL, its layout, and whether an invalid one is an error. */
ALWAYS_INLINE Outcome cut_part(const Row *row, Part wanted, Text *part) {
  Text url = row_text(row, 0);
  const StringView *stored = row_view(row, 1);
  Layout at;
  if (stored->size != sizeof at) {
    return stored->inline_bytes[0] == URL_INVALID && !row_flag(row, 2) ? ROW_NULL : ROW_FAILED;
  }
  memcpy(&at, stored->inline_bytes, sizeof at);
  bool has_path = at.path_start != OPAQUE;
  size_t authority = after_scheme(at) + 2;
  switch (wanted) {
  case PART_PROTOCOL:
    return cut_if(at.scheme_size > 0, url, 0, at.scheme_size, part);
  case PART_AUTHORITY:
    return cut_if(has_path && at.path_start > authority, url, authority, at.path_start, part);
  case PART_USERINFO:
    return cut_if(at.host_start > authority, url, authority, (size_t)at.host_start - 1, part);
  case PART_HOST:
    return cut_if(at.host_end > 0, url, at.host_start, at.host_end, part);
  case PART_PATH:
    return cut_if(has_path, url, at.path_start, at.path_end, part);
  case PART_QUERY:
    return cut_if(has_path, url, (size_t)at.path_end + 1, at.query_end, part);
  case PART_FILE:
    return cut_if(has_path, url, at.path_start, at.query_end, part);
  case PART_REF:
    return cut_if(true, url, (size_t)at.query_end + 1, url.size, part);
  default:
    return ROW_NULL;
  }
}

static Outcome url_part(Row *row, StringView *result) {
  Text part;
  Outcome outcome = cut_part(row, (Part)row_int(row, 3), &part);
  return outcome == ROW_VALUE ? row_viewed(part, result) : outcome;
}

/* Spark puts the key in a regular expression, where only such bytes stand for themselves. */
static bool is_plain_key(Text key) {
  for (size_t i = 0; i < key.size; i++) {
    if (!is_alphanumeric(key.data[i]) && key.data[i] != '_' && key.data[i] != '-') {
      return false;
    }
  }
  return true;
}

static Outcome url_parameter(Row *row, StringView *result) {
  Text query;
  Text key = row_text(row, 3);
  Outcome outcome = cut_part(row, PART_QUERY, &query);
  if (outcome != ROW_VALUE) {
    return outcome;
  }
  if (row->call->expr.arguments[3]->kind != EXPR_LITERAL && !is_plain_key(key)) {
    return ROW_FAILED;
  }
  for (size_t start = 0; start + key.size < query.size;) {
    size_t end = find_byte(query, start, query.size, '&');
    size_t equals = start + key.size;
    if (equals < end && query.data[equals] == '=' &&
        text_equal(text_slice(query, start, equals), key)) {
      return row_viewed(text_slice(query, equals + 1, end), result);
    }
    start = end + 1;
  }
  return ROW_NULL;
}

KERNEL(url_layout, STRING, LIVE_ROWS)
KERNEL(url_part, STRING, LIVE_ROWS)
KERNEL(url_parameter, STRING, LIVE_ROWS)

const Function url_part_functions[] = {
    {"url_layout", 1, .signature = "s:s", .kernel = url_layout_kernel},
    {"url_part", 4, .signature = "ssbi:s", .kernel = url_part_kernel},
    {"url_parameter", 4, .signature = "ssbs:s", .kernel = url_parameter_kernel},
    {0},
};
