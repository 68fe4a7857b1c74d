#include "parquet/thrift.h"

enum {
  MAX_DEPTH = 32
};

void thrift_require(Thrift *thrift, bool condition) {
  if (UNLIKELY(!condition)) {
    thrift->failed = true;
    thrift->next = thrift->end;
  }
}

const uint8_t *thrift_take(Thrift *thrift, uint64_t size) {
  thrift_require(thrift, size <= (size_t)(thrift->end - thrift->next));
  if (thrift->failed) {
    return NULL;
  }
  thrift->next += size;
  return thrift->next - size;
}

static uint8_t take_byte(Thrift *thrift) {
  const uint8_t *byte = thrift_take(thrift, 1);
  return byte == NULL ? 0 : *byte;
}

uint64_t thrift_varint(Thrift *thrift) {
  uint64_t value = 0;
  for (uint32_t shift = 0; shift < 64 && thrift->next < thrift->end; shift += 7) {
    uint8_t byte = *thrift->next++;
    value |= (uint64_t)(byte & 127) << shift;
    if (byte < 128) {
      return value;
    }
  }
  thrift_require(thrift, false);
  return 0;
}

ThriftField thrift_struct(Thrift *thrift, ThriftType type) {
  thrift_require(thrift, type == THRIFT_STRUCT);
  return (ThriftField){0};
}

bool thrift_next_field(Thrift *thrift, ThriftField *field) {
  uint8_t header = take_byte(thrift);
  field->type = header & 15;
  if (field->type == THRIFT_STOP) {
    return false;
  }
  field->id =
      (int16_t)(header < 16 ? thrift_integer(thrift, THRIFT_INT16) : field->id + header / 16);
  return !thrift->failed;
}

int64_t thrift_integer(Thrift *thrift, ThriftType type) {
  if (type == THRIFT_BYTE) {
    return (int8_t)take_byte(thrift);
  }
  thrift_require(thrift, type >= THRIFT_INT16 && type <= THRIFT_INT64);
  uint64_t zigzag = thrift_varint(thrift);
  return (int64_t)((zigzag >> 1) ^ -(zigzag & 1));
}

uint32_t thrift_count(Thrift *thrift, ThriftType type) {
  int64_t value = thrift_integer(thrift, type);
  thrift_require(thrift, value >= 0 && value <= INT32_MAX);
  return thrift->failed ? 0 : (uint32_t)value;
}

SeracBytes thrift_binary(Thrift *thrift, ThriftType type) {
  thrift_require(thrift, type == THRIFT_BINARY);
  uint64_t size = thrift_varint(thrift);
  const uint8_t *data = thrift_take(thrift, size);
  return (SeracBytes){data, data == NULL ? 0 : size};
}

static ThriftType element_type(uint8_t nibble) {
  return nibble == THRIFT_TRUE || nibble == THRIFT_FALSE ? THRIFT_BYTE : nibble;
}

ThriftList thrift_list(Thrift *thrift, ThriftType type) {
  thrift_require(thrift, type == THRIFT_LIST || type == THRIFT_SET);
  uint8_t header = take_byte(thrift);
  uint64_t count = header / 16 == 15 ? thrift_varint(thrift) : header / 16;
  thrift_require(thrift, count <= (size_t)(thrift->end - thrift->next));
  return (ThriftList){thrift->failed ? 0 : (uint32_t)count, element_type(header & 15)};
}

static void skip(Thrift *thrift, ThriftType type, uint32_t depth);

static void skip_container(Thrift *thrift, ThriftType type, uint32_t depth) {
  thrift_require(thrift, depth <= MAX_DEPTH);
  if (type == THRIFT_STRUCT) {
    for (ThriftField field = {0}; thrift_next_field(thrift, &field);) {
      skip(thrift, field.type, depth);
    }
  } else if (type == THRIFT_MAP) {
    uint64_t count = thrift_varint(thrift);
    uint8_t types = count == 0 ? 0 : take_byte(thrift);
    for (uint64_t i = 0; i < count && !thrift->failed; i++) {
      skip(thrift, element_type(types / 16), depth);
      skip(thrift, element_type(types & 15), depth);
    }
  } else {
    ThriftList list = thrift_list(thrift, type);
    for (uint32_t i = 0; i < list.count && !thrift->failed; i++) {
      skip(thrift, list.type, depth);
    }
  }
}

static void skip(Thrift *thrift, ThriftType type, uint32_t depth) {
  if (type >= THRIFT_BYTE && type <= THRIFT_INT64) {
    thrift_integer(thrift, type);
  } else if (type == THRIFT_BINARY) {
    thrift_binary(thrift, type);
  } else if (type == THRIFT_DOUBLE || type == THRIFT_UUID) {
    thrift_take(thrift, type == THRIFT_DOUBLE ? 8 : 16);
  } else if (type != THRIFT_TRUE && type != THRIFT_FALSE) {
    skip_container(thrift, type, depth + 1);
  }
}

void thrift_skip(Thrift *thrift, ThriftType type) {
  skip(thrift, type, 0);
}

int16_t thrift_union(Thrift *thrift, ThriftType type) {
  ThriftField field = thrift_struct(thrift, type);
  while (thrift_next_field(thrift, &field)) {
    thrift_skip(thrift, field.type);
  }
  return field.id;
}
