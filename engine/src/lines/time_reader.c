#include "lines/time_reader.h"

#include "expr/expr.h"
#include "functions/time/calendar.h"

enum {
  DATE_BYTES = 10 /* no zone starts within so many */
};

struct TimeReader {
  Type type;
  Expr *parse;       /* on a column of strings; it gives a timestamp for a date with a pattern */
  bool refuses_zone; /* which `parse` would ignore */
};

static Expr *binary_literal(Context *context, ProtobufCBinaryData bytes) {
  SeracBytes value = {bytes.data == NULL ? (const uint8_t *)"" : bytes.data, bytes.len};
  return expr_literal(context, (Type){.kind = TYPE_BINARY}, value);
}

static Expr *build_call(Context *context, Type type, const Serac__TimeFormat *format) {
  Expr *text = expr_column(context, (Type){.kind = TYPE_STRING}, 0);
  Expr *zone = binary_literal(context, format->zone);
  if (format->has_pattern) {
    Expr *arguments[] = {text, binary_literal(context, format->pattern), zone};
    Type parsed = {.kind = type.kind == TYPE_DATE ? TYPE_TIMESTAMP_NTZ : type.kind};
    return expr_call(context, "parse_time", parsed, (ExprList){arguments, 3}, EVAL_TRY, 0);
  }
  Expr *arguments[] = {text, zone};
  return type.kind == TYPE_DATE
             ? expr_call(context, "text_to_date", type, (ExprList){arguments, 1}, EVAL_TRY, 0)
             : expr_call(context, "text_to_timestamp", type, (ExprList){arguments, 2}, EVAL_TRY, 0);
}

TimeReader *time_reader_create(Context *context, Type type, const Serac__TimeFormat *format) {
  TimeReader *reader = CONTEXT_NEW(context, TimeReader, 1);
  *reader = (TimeReader){type, build_call(context, type, format),
                         type.kind == TYPE_TIMESTAMP_NTZ && !format->has_pattern};
  return reader;
}

/* Every zone's name or offset has a sign, or a letter other than the T that may start a time. */
static bool may_have_zone(const StringView *text) {
  const uint8_t *bytes = string_data(text);
  bool found = false;
  for (uint32_t i = DATE_BYTES; i < text->size; i++) {
    found |= (uint8_t)(bytes[i] - '.') > ':' - '.' && bytes[i] != ' ' && bytes[i] != 'T';
  }
  return found;
}

static const uint8_t *nulls_and_zones(Arena *arena, const Vector *texts, uint32_t count) {
  uint8_t *nulls = ARENA_NEW(arena, uint8_t, count);
  for (uint32_t i = 0; i < count; i++) {
    nulls[i] = vector_is_null(texts, i) || may_have_zone((const StringView *)texts->values + i);
  }
  return nulls;
}

static Vector dates_of(Arena *arena, Type type, const Vector *timestamps, uint32_t count) {
  const int64_t *micros = timestamps->values;
  int32_t *days = ARENA_NEW(arena, int32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    days[i] = (int32_t)floor_divide(micros[i], DAY_MICROS);
  }
  return vector_flat(type, days, timestamps->nulls);
}

Vector time_reader_read(TimeReader *reader, Arena *arena, Vector texts, uint32_t count) {
  if (reader->refuses_zone) {
    texts.nulls = nulls_and_zones(arena, &texts, count);
  }
  Vector parsed = expr_evaluate(reader->parse, arena, &(Batch){&texts, 1, count});
  Vector flat = vector_flatten(arena, &parsed, count);
  return flat.type.kind == reader->type.kind ? flat : dates_of(arena, reader->type, &flat, count);
}
