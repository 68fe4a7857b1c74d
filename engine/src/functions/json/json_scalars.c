#include "functions/json/json_scalars.h"

#include <math.h>

#include "functions/cast/read_text.h"
#include "functions/json/json_writer.h"
#include "functions/text/radix.h"

enum {
  MOST_EXPONENT_BYTES = 4 /* Java's work grows with a decimal's exponent */
};

ALWAYS_INLINE Fit fit_if(bool condition) {
  return condition ? FIT_WHOLE : FIT_NOT;
}

static Fit read_boolean(UNUSED JsonFilling *self, const JsonToken *value, void *slot) {
  *(uint8_t *)slot = value->kind == JSON_TRUE;
  return fit_if(value->kind == JSON_TRUE || value->kind == JSON_FALSE);
}

static Fit read_long(JsonFilling *self, const JsonToken *value, void *slot) {
  return fit_if(value->kind == JSON_INTEGER && json_long(json_text(&self->document, value), slot));
}

ALWAYS_INLINE Fit read_between(JsonFilling *self, const JsonToken *value, int32_t *slot,
                               int64_t least, int64_t most) {
  int64_t number = 0;
  bool fits = read_long(self, value, &number) == FIT_WHOLE && number >= least && number <= most;
  *slot = fits ? (int32_t)number : 0;
  return fit_if(fits);
}

static Fit read_int(JsonFilling *self, const JsonToken *value, void *slot) {
  return read_between(self, value, slot, INT32_MIN, INT32_MAX);
}

static Fit read_short(JsonFilling *self, const JsonToken *value, void *slot) {
  return read_between(self, value, slot, INT16_MIN, INT16_MAX);
}

/* Jackson takes unsigned bytes too. */
static Fit read_byte(JsonFilling *self, const JsonToken *value, void *slot) {
  int32_t number;
  Fit fit = read_between(self, value, &number, INT8_MIN, UINT8_MAX);
  *(int32_t *)slot = number > INT8_MAX ? number - (UINT8_MAX + 1) : number;
  return fit;
}

static Fit read_spelled_real(JsonFilling *self, Text text, double *real) {
  Reader whole = {text.data, text.data + text.size};
  Reader word = whole;
  *real = reader_is(whole, "NaN") ? NAN : read_minus(&word) ? -INFINITY : INFINITY;
  bool is_signed = word.next != whole.next;
  return fit_if(
      (self->options & PARSE_NON_NUMBERS) != 0 &&
      (isnan(*real) || reader_is(word, "Infinity") || (is_signed && reader_is(word, "INF"))));
}

/* An integer's zero has no sign. */
ALWAYS_INLINE Fit read_real(JsonFilling *self, const JsonToken *value, double *real,
                            bool as_float) {
  if (value->kind >= JSON_INTEGER && value->kind <= JSON_NON_NUMBER) {
    *real = json_real(json_text(&self->document, value), as_float);
    *real = value->kind == JSON_INTEGER && *real == 0 ? 0 : *real;
    return FIT_WHOLE;
  }
  return json_is_string(value) ? read_spelled_real(self, json_string(&self->document, value), real)
                               : FIT_NOT;
}

static Fit read_double(JsonFilling *self, const JsonToken *value, void *slot) {
  return read_real(self, value, slot, false);
}

static Fit read_float(JsonFilling *self, const JsonToken *value, void *slot) {
  double real = 0;
  Fit fit = read_real(self, value, &real, true);
  *(float *)slot = (float)real;
  return fit;
}

static Fit read_string(JsonFilling *self, const JsonToken *value, void *slot) {
  StringView *string = slot;
  if (LIKELY(json_is_string(value))) {
    *string = json_string_view(&self->out, &self->document, value);
  } else if ((self->options & PARSE_KEEPS_TEXT) != 0) {
    const JsonToken *last = json_after(value) - 1;
    *string =
        string_view(self->document.text + value->start, last->start + last->extent - value->start);
  } else {
    *string = json_value_as_string(&self->out, &self->document, value);
  }
  return FIT_WHOLE;
}

static Fit read_variant(JsonFilling *self, const JsonToken *value, void *slot) {
  *(StringView *)slot = variant_parse(&self->variants, &self->out, &self->document, value);
  return FIT_WHOLE;
}

/* Spark drops commas, and takes the digits of any script, but no spaces. */
static Fit judge_decimal(Text text) {
  Fit fit = FIT_WHOLE;
  for (size_t i = 0; i < text.size; i++) {
    uint8_t byte = text.data[i];
    if (byte == ',' || byte >= 0x80) {
      return FIT_UNSURE;
    }
    if ((byte | 0x20) == 'e' && i > 0 && text.data[i - 1] <= '9') {
      fit = MAX(fit, text.size - i > MOST_EXPONENT_BYTES ? FIT_UNSURE : FIT_WHOLE);
    } else if (byte > '9' || byte <= ' ') {
      fit = MAX(fit, FIT_NOT);
    }
  }
  return fit;
}

static Fit read_decimal(JsonFilling *self, const JsonToken *value, void *slot) {
  if (!json_is_string(value) && value->kind != JSON_INTEGER && value->kind != JSON_REAL) {
    return value->kind == JSON_NON_NUMBER ? FIT_UNSURE : FIT_NOT;
  }
  *(StringView *)slot = json_string_view(&self->out, &self->document, value);
  Text text = text_of(slot);
  return text.size == 0 ? FIT_NOT : judge_decimal(text);
}

static Fit read_time_text(JsonFilling *self, const JsonToken *value, void *slot) {
  return json_is_string(value) && value->extent > 0 ? read_string(self, value, slot) : FIT_NOT;
}

static Fit read_local_time(JsonFilling *self, const JsonToken *value, void *slot) {
  Fit fit = read_time_text(self, value, slot);
  Text text = text_of(slot);
  const uint8_t *time = memchr(text.data, ':', text.size);
  if ((self->options & PARSE_CASTS_LOCAL_TIMES) != 0 && time != NULL) {
    for (; time < text.data + text.size; time++) {
      fit = (*time >= '0' && *time <= ':') || *time == '.' ? fit : FIT_UNSURE;
    }
  }
  return fit;
}

/* Only base64 in its usual form is sure. */
static Fit read_binary(JsonFilling *self, const JsonToken *value, void *slot) {
  if (!json_is_string(value)) {
    return FIT_NOT;
  }
  read_string(self, value, slot);
  Text text = text_of(slot);
  size_t digits = text.size;
  while (digits > 0 && digits + 2 > text.size && text.data[digits - 1] == '=') {
    digits--;
  }
  bool usual = text.size % 4 == 0;
  for (size_t i = 0; i < digits; i++) {
    usual &= digit_value(text.data[i]) < MOST_RADIX || text.data[i] == '+' || text.data[i] == '/';
  }
  return usual ? FIT_WHOLE : FIT_UNSURE;
}

JsonScalarReader json_scalar_reader(TypeKind kind) {
  static const JsonScalarReader readers[TYPE_VARIANT + 1] = {
      [TYPE_BOOLEAN] = read_boolean,     [TYPE_BYTE] = read_byte,
      [TYPE_SHORT] = read_short,         [TYPE_INT] = read_int,
      [TYPE_LONG] = read_long,           [TYPE_FLOAT] = read_float,
      [TYPE_DOUBLE] = read_double,       [TYPE_DATE] = read_time_text,
      [TYPE_TIMESTAMP] = read_time_text, [TYPE_TIMESTAMP_NTZ] = read_local_time,
      [TYPE_DECIMAL] = read_decimal,     [TYPE_STRING] = read_string,
      [TYPE_BINARY] = read_binary,       [TYPE_VARIANT] = read_variant};
  return readers[kind];
}

bool json_is_converted(TypeKind kind) {
  return (kind >= TYPE_DATE && kind <= TYPE_DECIMAL) || kind == TYPE_BINARY;
}

/* Spark tries a time again without "GMT", and a date as a number of days. */
bool json_surely_rejects(const JsonFilling *filling, TypeKind kind, Text text) {
  if (kind == TYPE_DECIMAL) {
    return true;
  }
  Reader number = {text.data, text.data + text.size};
  (void)read_minus(&number);
  skip_digits(&number);
  return (filling->options & PARSE_DOUBTS_TIMES) == 0 && text_is_ascii(text) &&
         memmem(text.data, text.size, "GMT", 3) == NULL &&
         !(kind == TYPE_DATE && reader_done(&number));
}
