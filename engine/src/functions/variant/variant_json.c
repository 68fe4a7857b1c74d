/* Variants as text. */
#include "functions/json/json_writer.h"
#include "functions/variant/variant_writer.h"

/* Without trailing zeros, and without an exponent. */
static void write_decimal(Writer *out, Int128 value, uint32_t scale) {
  for (; scale > 0 && value % 10 == 0; scale--) {
    value /= 10;
  }
  uint8_t text[DECIMAL_MAX_PRECISION + sizeof "-0."];
  size_t first = sizeof text;
  UInt128 rest = (UInt128)(value < 0 ? -value : value);
  for (uint32_t place = 0; rest != 0 || place <= scale; place++, rest /= 10) {
    if (place == scale && scale > 0) {
      text[--first] = '.';
    }
    text[--first] = (uint8_t)('0' + rest % 10);
  }
  write_string(out, value < 0 ? "-" : "");
  write_text(out, (Text){text + first, sizeof text - first});
}

void variant_write_uuid(Writer *out, const VariantValue *value) {
  static const size_t edges[] = {0, 4, 6, 8, 10, 16};
  for (size_t i = 1; i < COUNT_OF(edges); i++) {
    write_string(out, i == 1 ? "" : "-");
    write_hex(out, text_slice(value->bytes, edges[i - 1], edges[i]), false);
  }
}

static void write_json(Writer *out, VariantReader *reader, const VariantValue *value,
                       uint32_t depth);

static void write_members(Writer *out, VariantReader *reader, const VariantValue *value,
                          uint32_t depth) {
  bool is_object = value->kind == VARIANT_OBJECT;
  reader->failed |= depth > VARIANT_MOST_DEPTH;
  write_byte(out, is_object ? '{' : '[');
  for (uint32_t i = 0; i < value->count && !reader->failed; i++) {
    write_string(out, i == 0 ? "" : ",");
    if (is_object) {
      json_write_string(out, variant_name(reader, variant_field_id(reader, value, i)), false);
      write_byte(out, ':');
    }
    VariantValue member = variant_member(reader, value, i);
    write_json(out, reader, &member, depth + 1);
  }
  write_byte(out, is_object ? '}' : ']');
}

static void write_json(Writer *out, VariantReader *reader, const VariantValue *value,
                       uint32_t depth) {
  switch (value->kind) {
  case VARIANT_NULL:
    write_string(out, "null");
    break;
  case VARIANT_BOOLEAN:
    write_string(out, value->number != 0 ? "true" : "false");
    break;
  case VARIANT_LONG:
  case VARIANT_DECIMAL:
    write_decimal(out, value->number, value->scale);
    break;
  case VARIANT_FLOAT:
    json_write_real(out, *(const float *)&value->number, true);
    break;
  case VARIANT_DOUBLE:
    json_write_real(out, *(const double *)&value->number, false);
    break;
  case VARIANT_STRING:
    json_write_string(out, value->bytes, false);
    break;
  case VARIANT_UUID:
    write_byte(out, '"');
    variant_write_uuid(out, value);
    write_byte(out, '"');
    break;
  case VARIANT_OBJECT:
  case VARIANT_ARRAY:
    write_members(out, reader, value, depth);
    break;
  default:
    reader->failed = true;
  }
}

void variant_write_json(Writer *out, VariantReader *reader, const VariantValue *value) {
  write_json(out, reader, value, 0);
}
