#include "functions/variant/variant_parser.h"

#include <stdlib.h>

#include "functions/variant/variant_builder.h"
#include "functions/variant/variant_reader.h"

/* The numbers of the primitive types. Wider integers and decimals follow the first. */
enum {
  PRIMITIVE_NULL = 0,
  PRIMITIVE_TRUE = 1,
  PRIMITIVE_FALSE = 2,
  PRIMITIVE_INT8 = 3,
  PRIMITIVE_DOUBLE = 7,
  PRIMITIVE_DECIMAL4 = 8,
  PRIMITIVE_STRING = 16
};

enum {
  SHORT_STRING_BYTES = 63,
  FEW_FIELDS = 32 /* are sorted by insertion */
};

/* One variant in the making. */
typedef struct {
  VariantParser *room;
  Writer *out;
  JsonDocument *document;
  uint32_t slot_bits;
} Parse;

/* Appends a header and the first `size` bytes of a value. */
ALWAYS_INLINE void write_primitive(Writer *out, uint32_t type, uint64_t bits, size_t size) {
  uint8_t *next = writer_extend(out, 1 + sizeof bits);
  *next = (uint8_t)(type << 2 | BASIC_PRIMITIVE);
  memcpy(next + 1, &bits, sizeof bits);
  out->size -= sizeof bits - size;
}

static void write_integer(Writer *out, int64_t value) {
  uint32_t order =
      (uint32_t)(value != (int8_t)value) + (value != (int16_t)value) + (value != (int32_t)value);
  write_primitive(out, PRIMITIVE_INT8 + order, (uint64_t)value, (size_t)1 << order);
}

/* Returns false if the number has an exponent, or too many digits. */
static bool write_decimal(Writer *out, Text number) {
  bool negative = number.data[0] == '-';
  UInt128 digits = 0;
  size_t precision = 0;
  size_t scale = 0;
  for (size_t i = negative; i < number.size; i++) {
    uint8_t byte = number.data[i];
    if (byte == '.') {
      scale = number.size - i - 1;
    } else if (byte > '9') {
      return false;
    } else {
      digits = digits * 10 + (uint8_t)(byte - '0');
      precision += precision > 0 || byte != '0';
    }
  }
  size_t most = MAX(precision, scale);
  if (most > DECIMAL_MAX_PRECISION) {
    return false;
  }
  uint32_t order = (uint32_t)(most > 9) + (most > DECIMAL_INT64_PRECISION);
  write_primitive(out, PRIMITIVE_DECIMAL4 + order, scale, 1);
  digits = negative ? -digits : digits;
  memcpy(writer_extend(out, sizeof digits), &digits, sizeof digits);
  out->size -= sizeof digits - ((size_t)4 << order);
  return true;
}

static void write_number(Parse *self, const JsonToken *token) {
  Text number = json_text(self->document, token);
  int64_t whole;
  if (token->kind == JSON_INTEGER && json_long(number, &whole)) {
    write_integer(self->out, whole);
  } else if (!write_decimal(self->out, number)) {
    write_primitive(self->out, PRIMITIVE_DOUBLE, load64(&(double){json_real(number, false)}), 8);
  }
}

static void write_characters(Writer *out, Text text) {
  if (text.size > SHORT_STRING_BYTES) {
    write_primitive(out, PRIMITIVE_STRING, text.size, 4);
  } else {
    write_byte(out, (uint8_t)(text.size << 2 | BASIC_SHORT_STRING));
  }
  write_text(out, text);
}

/* Names are numbered in order of first use. */
static uint32_t find_id(Parse *self, const JsonToken *token) {
  Text name = json_string(self->document, token);
  Writer *names = &self->room->names;
  uint32_t *slots = (uint32_t *)self->room->slots.data;
  size_t slot = json_name_hash(name, 0) >> (64 - self->slot_bits);
  for (; slots[slot] != 0; slot = (slot + 1) & ((1U << self->slot_bits) - 1)) {
    if (json_names_equal(((const Text *)names->data)[slots[slot] - 1], name)) {
      return slots[slot] - 1;
    }
  }
  if (token->kind == JSON_ENCODED_STRING) {
    name.data = memcpy(arena_allocate(names->arena, name.size), name.data, name.size);
  }
  *(Text *)writer_extend(names, sizeof name) = name;
  slots[slot] = (uint32_t)(names->size / sizeof name);
  return slots[slot] - 1;
}

typedef struct {
  uint64_t prefix; /* which orders ASCII; zero if the name starts otherwise */
  const Text *name;
  VariantMember member;
} FieldKey;

static inline int order_keys(const void *left_key, const void *right_key) {
  const FieldKey *left = left_key;
  const FieldKey *right = right_key;
  if (left->prefix != right->prefix && left->prefix != 0 && right->prefix != 0) {
    return left->prefix < right->prefix ? -1 : 1;
  }
  return variant_order_valid_names(*left->name, *right->name);
}

static void sort_fields(Parse *self, VariantMember *members, uint32_t count) {
  self->room->keys.size = 0;
  FieldKey *keys = (FieldKey *)writer_extend(&self->room->keys, sizeof *keys * count);
  for (uint32_t i = 0; i < count; i++) {
    const Text *name = (const Text *)self->room->names.data + members[i].id;
    uint64_t head = json_name_head(*name);
    FieldKey key = {(head & HIGH_BITS) == 0 ? __builtin_bswap64(head) : 0, name, members[i]};
    uint32_t place = i;
    for (; count <= FEW_FIELDS && place > 0 && order_keys(&key, &keys[place - 1]) < 0; place--) {
      keys[place] = keys[place - 1];
    }
    keys[place] = key;
  }
  if (count > FEW_FIELDS) {
    qsort(keys, count, sizeof *keys, order_keys);
  }
  for (uint32_t i = 0; i < count; i++) {
    members[i] = keys[i].member;
    if (i > 0 && members[i].id == members[i - 1].id) {
      self->document->status = JSON_UNUSUAL;
    }
  }
}

static bool is_kept(const Step *kept, Text name) {
  while (kept->kind != STEP_END && !json_names_equal(kept->name, name)) {
    kept++;
  }
  return kept->kind != STEP_END;
}

static void write_value(Parse *self, const JsonToken *value);

static void write_members(Parse *self, const JsonToken *owner) {
  bool is_object = owner->kind == JSON_OBJECT;
  const Step *kept = is_object && owner == self->document->root ? self->room->kept : NULL;
  Writer *listed = &self->room->members;
  size_t first = listed->size;
  size_t start = self->out->size;
  for (const JsonToken *token = owner + 1; token->kind != JSON_END; token = json_after(token)) {
    if (kept != NULL && !is_kept(kept, json_string(self->document, token))) {
      token++;
      continue;
    }
    VariantMember member = {is_object ? find_id(self, token++) : 0,
                            (uint32_t)(self->out->size - start)};
    *(VariantMember *)writer_extend(listed, sizeof member) = member;
    write_value(self, token);
  }
  VariantMember *members = (VariantMember *)(listed->data + first);
  uint32_t count = (uint32_t)((listed->size - first) / sizeof *members);
  if (is_object) {
    sort_fields(self, members, count);
  }
  variant_insert_header(self->out, start, is_object, members, count);
  listed->size = first;
}

static void write_value(Parse *self, const JsonToken *value) {
  if (json_is_string(value)) {
    write_characters(self->out, json_string(self->document, value));
  } else if (value->kind == JSON_INTEGER || value->kind == JSON_REAL) {
    write_number(self, value);
  } else if (value->kind <= JSON_ARRAY) {
    write_members(self, value);
  } else if (value->kind == JSON_NON_NUMBER) {
    self->document->status = JSON_UNUSUAL;
  } else if (value->kind == JSON_NULL) {
    write_primitive(self->out, PRIMITIVE_NULL, 0, 0);
  } else {
    write_primitive(self->out, value->kind == JSON_TRUE ? PRIMITIVE_TRUE : PRIMITIVE_FALSE, 0, 0);
  }
}

VariantParser variant_parser_start(Arena *arena) {
  return (VariantParser){writer_start(arena, 0), writer_start(arena, 0), writer_start(arena, 0),
                         writer_start(arena, 0)};
}

StringView variant_parse(VariantParser *parser, Writer *out, JsonDocument *document,
                         const JsonToken *value) {
  const JsonToken *last = json_after(value) - 1;
  if (last->start + last->extent - value->start > VARIANT_MOST_JSON_BYTES) {
    document->status = JSON_UNUSUAL;
    return (StringView){0};
  }
  Parse parse = {parser, out, document, bit_width((uint64_t)(last - value)) + 1};
  size_t slot_bytes = sizeof(uint32_t) << parse.slot_bits;
  parser->slots.size = 0;
  parser->names.size = 0;
  memset(writer_extend(&parser->slots, slot_bytes), 0, slot_bytes);
  variant_start(out);
  write_value(&parse, value);
  variant_finish(out, (const Text *)parser->names.data,
                 (uint32_t)(parser->names.size / sizeof(Text)));
  return writer_finish(out);
}
