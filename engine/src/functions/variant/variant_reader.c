#include "functions/variant/variant_reader.h"

enum {
  MOST_BYTES = 16 << 20, /* the lower of Spark's limits */
  SIZE_BYTES = 4,
  PRIMITIVE_TRUE = 1,
  LEAST_SORTED_FIELDS = 32 /* Spark searches smaller objects in order, sorted or not */
};

/* The primitive types by number. A string's or a binary's size is its own. */
static const struct {
  VariantKind kind;
  uint8_t size;
  uint8_t digits;
  bool known;
} PRIMITIVES[64] = {
    {VARIANT_NULL, 0, 0, true},      {VARIANT_BOOLEAN, 0, 0, true},
    {VARIANT_BOOLEAN, 0, 0, true},   {VARIANT_LONG, 1, 0, true},
    {VARIANT_LONG, 2, 0, true},      {VARIANT_LONG, 4, 0, true},
    {VARIANT_LONG, 8, 0, true},      {VARIANT_DOUBLE, 8, 0, true},
    {VARIANT_DECIMAL, 4, 9, true},   {VARIANT_DECIMAL, 8, 18, true},
    {VARIANT_DECIMAL, 16, 38, true}, {VARIANT_DATE, 4, 0, true},
    {VARIANT_TIMESTAMP, 8, 0, true}, {VARIANT_TIMESTAMP_NTZ, 8, 0, true},
    {VARIANT_FLOAT, 4, 0, true},     {VARIANT_BINARY, 0, 0, true},
    {VARIANT_STRING, 0, 0, true},    [20] = {VARIANT_UUID, 16, 0, true},
};

static Text read_bytes(VariantReader *reader, Text part, size_t position, size_t size) {
  if (position > part.size || size > part.size - position) {
    reader->failed = true;
    return text_slice(part, 0, 0);
  }
  return text_slice(part, position, position + size);
}

static uint32_t read_unsigned(VariantReader *reader, Text part, size_t position, size_t width) {
  Text bytes = read_bytes(reader, part, position, width);
  return (uint32_t)(load32(bytes.data) & ((UINT64_C(1) << 8 * bytes.size) - 1));
}

static Int128 signed_value(Text bytes) {
  UInt128 value = bytes.size > 0 && bytes.data[bytes.size - 1] >= 0x80 ? ~(UInt128)0 : 0;
  memcpy(&value, bytes.data, bytes.size);
  return (Int128)value;
}

static void read_primitive(VariantReader *reader, size_t position, uint32_t type,
                           VariantValue *value) {
  Text part = reader->variant.value;
  size_t size = PRIMITIVES[type].size;
  reader->failed |= !PRIMITIVES[type].known;
  value->kind = PRIMITIVES[type].kind;
  if (value->kind == VARIANT_STRING || value->kind == VARIANT_BINARY) {
    size = read_unsigned(reader, part, position, SIZE_BYTES);
    value->bytes = read_bytes(reader, part, position + SIZE_BYTES, size);
    return;
  }
  if (value->kind == VARIANT_DECIMAL) {
    value->scale = read_unsigned(reader, part, position++, 1);
  }
  value->bytes = read_bytes(reader, part, position, size);
  value->number = size == 0 ? type == PRIMITIVE_TRUE : signed_value(value->bytes);
  if (value->kind == VARIANT_DECIMAL) {
    Int128 limit = power_of_ten(PRIMITIVES[type].digits);
    reader->failed |=
        value->scale > PRIMITIVES[type].digits || value->number >= limit || value->number <= -limit;
  }
}

static void read_container(VariantReader *reader, size_t position, uint32_t header,
                           VariantValue *value) {
  bool is_object = (header & 3) == BASIC_OBJECT;
  size_t count_width = header >> (is_object ? 6 : 4) & 1 ? SIZE_BYTES : 1;
  value->kind = is_object ? VARIANT_OBJECT : VARIANT_ARRAY;
  value->count = read_unsigned(reader, reader->variant.value, position, count_width);
  value->id_width = is_object ? (header >> 4 & 3) + 1 : 0;
  value->offset_width = (header >> 2 & 3) + 1;
  value->ids = position + count_width;
  value->offsets = value->ids + (size_t)value->count * value->id_width;
  value->members = value->offsets + ((size_t)value->count + 1) * value->offset_width;
  reader->failed |= value->members > reader->variant.value.size;
}

static VariantValue read_value(VariantReader *reader, size_t position) {
  Text part = reader->variant.value;
  VariantValue value = {.kind = VARIANT_STRING};
  uint32_t header = read_unsigned(reader, part, position, 1);
  if ((header & 3) == BASIC_PRIMITIVE) {
    read_primitive(reader, position + 1, header >> 2, &value);
  } else if ((header & 3) == BASIC_SHORT_STRING) {
    value.bytes = read_bytes(reader, part, position + 1, header >> 2);
  } else {
    read_container(reader, position + 1, header, &value);
  }
  reader->failed |= reader->reads_left-- == 0;
  if (reader->failed) {
    return (VariantValue){.kind = VARIANT_NULL, .encoded = text_slice(part, 0, 0)};
  }
  if (value.bytes.data != NULL) {
    size_t end = (size_t)(value.bytes.data - part.data) + value.bytes.size;
    value.encoded = text_slice(part, position, end);
  }
  return value;
}

VariantValue variant_open(VariantReader *reader, Text packed) {
  *reader = (VariantReader){.failed = packed.size > MOST_BYTES};
  size_t size = read_unsigned(reader, packed, 0, SIZE_BYTES);
  reader->variant.value = read_bytes(reader, packed, SIZE_BYTES, size);
  reader->variant.metadata =
      read_bytes(reader, packed, SIZE_BYTES + size, packed.size - SIZE_BYTES - size);
  reader->reads_left = size;
  uint32_t version = read_unsigned(reader, reader->variant.metadata, 0, 1) & 15;
  reader->failed |= version != VARIANT_VERSION;
  return read_value(reader, 0);
}

VariantValue variant_member(VariantReader *reader, const VariantValue *owner, uint32_t index) {
  size_t slot = owner->offsets + (size_t)index * owner->offset_width;
  size_t offset = read_unsigned(reader, reader->variant.value, slot, owner->offset_width);
  return read_value(reader, owner->members + offset);
}

uint32_t variant_field_id(VariantReader *reader, const VariantValue *object, uint32_t index) {
  size_t slot = object->ids + (size_t)index * object->id_width;
  return read_unsigned(reader, reader->variant.value, slot, object->id_width);
}

/* After its first byte, the metadata has a count and offsets, all of one width. */
static size_t metadata_width(VariantReader *reader) {
  return (read_unsigned(reader, reader->variant.metadata, 0, 1) >> 6) + 1;
}

uint32_t variant_name_count(VariantReader *reader) {
  uint32_t count = read_unsigned(reader, reader->variant.metadata, 1, metadata_width(reader));
  reader->failed |= count >= reader->variant.metadata.size;
  return reader->failed ? 0 : count;
}

Text variant_name(VariantReader *reader, uint32_t id) {
  Text metadata = reader->variant.metadata;
  size_t width = metadata_width(reader);
  size_t count = variant_name_count(reader);
  size_t start = read_unsigned(reader, metadata, 1 + ((size_t)id + 1) * width, width);
  size_t end = read_unsigned(reader, metadata, 1 + ((size_t)id + 2) * width, width);
  reader->failed |= id >= count;
  return read_bytes(reader, metadata, 1 + (count + 2) * width + start, end - start);
}

/* In UTF-16, supplementary characters come before those from U+E000 on. */
static uint32_t rank_in_utf16(uint8_t byte) {
  return byte == 0xEE || byte == 0xEF ? byte + 0x100U : byte;
}

int variant_order_valid_names(Text left, Text right) {
  for (size_t i = 0; i < MIN(left.size, right.size); i++) {
    if (left.data[i] != right.data[i]) {
      return rank_in_utf16(left.data[i]) < rank_in_utf16(right.data[i]) ? -1 : 1;
    }
  }
  return (left.size > right.size) - (left.size < right.size);
}

int variant_order_names(VariantReader *reader, Text stored, Text other) {
  reader->failed |= !text_is_ascii(stored) && !utf8_is_valid(stored);
  return variant_order_valid_names(stored, other);
}

uint32_t variant_find_field(VariantReader *reader, const VariantValue *object, Text name) {
  bool sorted = object->count >= LEAST_SORTED_FIELDS;
  for (uint32_t low = 0, end = object->count; low < end;) {
    uint32_t tried = sorted ? (low + end - 1) / 2 : low;
    Text stored = variant_name(reader, variant_field_id(reader, object, tried));
    int order = variant_order_names(reader, stored, name);
    if (order == 0) {
      return tried;
    }
    if (order > 0 && sorted) {
      end = tried;
    } else {
      low = tried + 1;
    }
  }
  return object->count;
}
