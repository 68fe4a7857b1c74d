#include "csv/columns.h"

#include "csv/numbers.h"

/* What a loop over one column needs at hand. */
typedef struct {
  Arena *arena;
  const CsvSyntax *syntax;
  const ValueRules *rules;
  Type type;
  uint8_t quote;
  bool trims;
  size_t null_size;
} Loop;

/* Reads a token that is not null. */
typedef TokenOutcome Conversion(const Loop *loop, const TokenRow *row, Text token, void *value);

ValueRules value_rules_create(Context *context, const Serac__CsvFormat *message) {
  ValueRules rules = {(Verdict)MIN((uint32_t)message->malformed, RECORD_UNSURE),
                      {csv_text_create(context, message->nan_text),
                       csv_text_create(context, message->negative_infinity_text),
                       csv_text_create(context, message->infinity_text)}};
  for (size_t i = 0; i < COUNT_OF(rules.specials); i++) {
    Text text = rules.specials[i];
    rules.special_endings[text.size == 0 ? 0 : text.data[text.size - 1]] = true;
  }
  return rules;
}

bool column_reads(Type type) {
  return type.kind > TYPE_NULL && type.kind <= TYPE_STRING;
}

static bool is_time(Type type) {
  return type.kind == TYPE_DATE || type.kind == TYPE_TIMESTAMP || type.kind == TYPE_TIMESTAMP_NTZ;
}

Column column_create(Arena *arena, Type type, uint32_t column, uint32_t count) {
  type = is_time(type) ? (Type){.kind = TYPE_STRING} : type;
  Storage storage = type_is_wide_decimal(type) ? STORAGE_INT128 : type_storage(type);
  return (Column){type, storage, column, ARENA_NEW(arena, uint8_t, storage_width(storage) * count),
                  arena_allocate_zeroed(arena, count + MEMORY_PADDING)};
}

/* Spark reads a blank token as null or as empty, depending on where it lies. */
static TokenOutcome trim(const CsvSyntax *syntax, Text *token) {
  size_t first = text_skip_blanks(*token, 0);
  if (first == token->size) {
    return syntax->trims_leading && text_equal(syntax->null_text, syntax->empty_text)
               ? TOKEN_NULL
               : TOKEN_UNSURE;
  }
  size_t end = token->size;
  while (syntax->trims_trailing && token->data[end - 1] <= ' ') {
    end--;
  }
  *token = text_slice(*token, syntax->trims_leading ? first : 0, end);
  return TOKEN_VALUE;
}

static Text unescaped(const CsvSyntax *syntax, Arena *arena, Text text) {
  uint8_t *value = arena_allocate(arena, text.size);
  return (Text){value, (size_t)(csv_unescape(syntax, text, value) - value)};
}

ALWAYS_INLINE TokenOutcome token_at(const Loop *loop, const TokenRow *row, const uint32_t *bounds,
                                    Text *token) {
  uint32_t start = bounds[0] + 1;
  if (bounds[1] == start) {
    return TOKEN_NULL;
  }
  *token = (Text){row->bytes + start, bounds[1] - start};
  if (token->data[0] == loop->quote) {
    *token = text_slice(*token, 1, token->size - 1);
    if (token->size == 0) {
      *token = loop->syntax->empty_text;
    } else if (row->has_escapes) {
      *token = unescaped(loop->syntax, loop->arena, *token);
    }
  } else if (UNLIKELY(loop->trims)) {
    Text trimmed = *token;
    TokenOutcome outcome = trim(loop->syntax, &trimmed);
    if (outcome != TOKEN_VALUE) {
      return outcome;
    }
    *token = trimmed;
  }
  return token->size == loop->null_size && text_equal(*token, loop->syntax->null_text)
             ? TOKEN_NULL
             : TOKEN_VALUE;
}

ALWAYS_INLINE TokenOutcome to_boolean(const Loop *loop, const TokenRow *row, Text token,
                                      void *value) {
  (void)loop;
  (void)row;
  return token_boolean(token, value);
}

ALWAYS_INLINE TokenOutcome to_int(const Loop *loop, const TokenRow *row, Text token, void *value) {
  (void)row;
  TypeKind kind = loop->type.kind;
  int64_t highest = kind == TYPE_BYTE ? INT8_MAX : INT16_MAX;
  int64_t number = 0;
  TokenOutcome outcome = token_integer(token, kind == TYPE_INT ? INT32_MAX : highest, &number);
  *(int32_t *)value = (int32_t)number;
  return outcome;
}

ALWAYS_INLINE TokenOutcome to_long(const Loop *loop, const TokenRow *row, Text token, void *value) {
  (void)loop;
  (void)row;
  return token_integer(token, INT64_MAX, value);
}

/* Each of those texts ends unlike any number, unless a user has chosen otherwise. */
ALWAYS_INLINE bool may_be_special(const ValueRules *rules, Text token) {
  return token.size == 0 || rules->special_endings[token.data[token.size - 1]];
}

static bool is_special(const ValueRules *rules, Text token, double *value) {
  const double values[] = {NAN, -INFINITY, INFINITY};
  for (size_t i = 0; i < COUNT_OF(values); i++) {
    if (text_equal(token, rules->specials[i])) {
      *value = values[i];
      return true;
    }
  }
  return false;
}

ALWAYS_INLINE TokenOutcome to_double(const Loop *loop, const TokenRow *row, Text token,
                                     void *value) {
  (void)row;
  if (UNLIKELY(may_be_special(loop->rules, token)) && is_special(loop->rules, token, value)) {
    return TOKEN_VALUE;
  }
  return token_real(token, loop->type.kind == TYPE_FLOAT, value);
}

ALWAYS_INLINE TokenOutcome to_float(const Loop *loop, const TokenRow *row, Text token,
                                    void *value) {
  double number = 0;
  TokenOutcome outcome = to_double(loop, row, token, &number);
  *(float *)value = (float)number;
  return outcome;
}

ALWAYS_INLINE TokenOutcome to_wide_decimal(const Loop *loop, const TokenRow *row, Text token,
                                           void *value) {
  (void)row;
  Type type = loop->type;
  PlainNumber number;
  if (LIKELY(read_plain_number(token, true, &number) && number.count <= PLAIN_DIGITS &&
             number.places <= type.scale && type.scale - number.places <= PLAIN_DIGITS &&
             number.count - number.places + type.scale <= type.precision)) {
    Int128 magnitude = (Int128)((UInt128)number.digits * SMALL_POWERS[type.scale - number.places]);
    *(Int128 *)value = number.is_negative ? -magnitude : magnitude;
    return TOKEN_VALUE;
  }
  Int128 rare = 0;
  TokenOutcome outcome = token_decimal(token, type, &rare);
  *(Int128 *)value = rare;
  return outcome;
}

ALWAYS_INLINE TokenOutcome to_decimal(const Loop *loop, const TokenRow *row, Text token,
                                      void *value) {
  Int128 number;
  TokenOutcome outcome = to_wide_decimal(loop, row, token, &number);
  *(int64_t *)value = (int64_t)number;
  return outcome;
}

static Text decoded(const CsvSyntax *syntax, Arena *arena, Text text) {
  if (syntax->upper_half == NULL) {
    return utf8_repair(arena, text, REPAIR_AS_JAVA);
  }
  uint8_t *bytes = arena_allocate(arena, UTF8_MOST_BYTES * text.size);
  size_t size = 0;
  for (size_t i = 0; i < text.size; i++) {
    uint8_t byte = text.data[i];
    size += utf8_encode(byte < 0x80 ? byte : syntax->upper_half[byte - 0x80], bytes + size);
  }
  return (Text){bytes, size};
}

/* Spark makes a Java string of each record, and only then looks for the text of a null. */
ALWAYS_INLINE TokenOutcome to_string(const Loop *loop, const TokenRow *row, Text token,
                                     void *value) {
  if (!row->is_ascii && !text_is_ascii(token)) {
    token = decoded(loop->syntax, loop->arena, token);
    if (text_equal(token, loop->syntax->null_text)) {
      return TOKEN_NULL;
    }
  }
  *(StringView *)value = text_view(token);
  return TOKEN_VALUE;
}

ALWAYS_INLINE void fill(Column *column, const Loop *shared, TokenChunk chunk, size_t width,
                        Conversion *convert) {
  const Loop loop = *shared; /* a copy, which the loop's stores cannot alias */
  size_t stride = chunk.tokens->width + 1;
  const uint32_t *bounds = chunk.tokens->bounds + column->column;
  uint8_t *value = column->values + width * chunk.first;
  for (uint32_t i = 0; i < chunk.count; i++, bounds += stride, value += width) {
    const TokenRow *row = &chunk.tokens->rows[i];
    Text token;
    TokenOutcome outcome = token_at(&loop, row, bounds, &token);
    outcome = outcome == TOKEN_VALUE ? convert(&loop, row, token, value) : outcome;
    if (UNLIKELY(outcome != TOKEN_VALUE)) {
      Verdict verdict = outcome == TOKEN_INVALID ? loop.rules->malformed : RECORD_UNSURE;
      memset(value, 0, width);
      column->nulls[chunk.first + i] = 1;
      column->has_nulls = true;
      chunk.verdicts[i] = MAX(chunk.verdicts[i], outcome == TOKEN_NULL ? RECORD_PARSED : verdict);
    }
  }
}

void column_fill(Column *column, Arena *arena, const ValueRules *rules, TokenChunk chunk) {
  const CsvSyntax *syntax = chunk.tokens->syntax;
  Loop loop = {.arena = arena,
               .syntax = syntax,
               .rules = rules,
               .type = column->type,
               .quote = syntax->quote,
               .trims = syntax->trims_leading || syntax->trims_trailing,
               .null_size = syntax->null_text.size};
  switch (column->storage) {
  case STORAGE_BOOL:
    fill(column, &loop, chunk, sizeof(uint8_t), to_boolean);
    break;
  case STORAGE_INT32:
    fill(column, &loop, chunk, sizeof(int32_t), to_int);
    break;
  case STORAGE_INT64:
    if (column->type.kind == TYPE_DECIMAL) {
      fill(column, &loop, chunk, sizeof(int64_t), to_decimal);
    } else {
      fill(column, &loop, chunk, sizeof(int64_t), to_long);
    }
    break;
  case STORAGE_INT128:
    fill(column, &loop, chunk, sizeof(Int128), to_wide_decimal);
    break;
  case STORAGE_FLOAT:
    fill(column, &loop, chunk, sizeof(float), to_float);
    break;
  case STORAGE_DOUBLE:
    fill(column, &loop, chunk, sizeof(double), to_double);
    break;
  default:
    fill(column, &loop, chunk, sizeof(StringView), to_string);
  }
}

Vector column_finish(const Column *column, Arena *arena, uint32_t count) {
  Vector vector =
      vector_flat(column->type, column->values, column->has_nulls ? column->nulls : NULL);
  if (column->storage == STORAGE_INT128) {
    const Int128 *wide = vector.values;
    int64_t *narrow = ARENA_NEW(arena, int64_t, count);
    bool fits = true;
    for (uint32_t i = 0; i < count; i++) {
      narrow[i] = (int64_t)wide[i];
      fits &= narrow[i] == wide[i];
    }
    vector.values = fits ? (const void *)narrow : wide;
    vector.storage = fits ? STORAGE_INT64 : STORAGE_INT128;
  }
  return vector;
}
