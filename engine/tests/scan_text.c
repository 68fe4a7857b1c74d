#include "scan_text.h"

#include <stdio.h>

#include "parquet/pruning.h"
#include "parquet_encoder.h"
#include "vector/packed.h"

static void put_integer(Buffer *text, Int128 value) {
  if (value < 0) {
    put_bytes(text, "-", 1);
  }
  Int128 rest = value < 0 ? -(value / 10) : value / 10;
  if (rest > 0) {
    put_integer(text, rest);
  }
  put_bytes(text, &"9876543210123456789"[9 + (int)(value % 10)], 1);
}

static void put_collection(Arena *arena, const Vector *one, Buffer *text) {
  bool map = one->type.kind == TYPE_MAP;
  Elements parts[2];
  for (uint32_t part = 0; part < (map ? 2U : 1U); part++) {
    Vector array = map ? unpack_map(arena, one, 1, part) : *one;
    parts[part] = unpack_elements(arena, &array, 1);
  }
  put_bytes(text, map ? "<" : "[", 1);
  for (uint32_t i = 0; i < parts[0].offsets[1]; i++) {
    put_bytes(text, ",", i > 0);
    nested_text(arena, &parts[0].values, i, text);
    if (map) {
      put_bytes(text, ":", 1);
      nested_text(arena, &parts[1].values, i, text);
    }
  }
  put_bytes(text, map ? ">" : "]", 1);
}

void nested_text(Arena *arena, const Vector *vector, uint32_t row, Buffer *text) {
  Vector one = vector_slice(vector, row);
  SeracBytes bytes = vector_value_bytes(vector, row);
  if (bytes.data == NULL) {
    put_bytes(text, "null", 4);
  } else if (one.type.kind == TYPE_STRUCT) {
    for (uint32_t i = 0; i < one.type.child_count; i++) {
      Vector field = unpack_field(arena, &one, 1, i);
      put_bytes(text, i == 0 ? "{" : ",", 1);
      nested_text(arena, &field, 0, text);
    }
    put_bytes(text, "}", 1);
  } else if (one.type.kind == TYPE_ARRAY || one.type.kind == TYPE_MAP) {
    put_collection(arena, &one, text);
  } else if (one.type.kind == TYPE_VARIANT) {
    SeracBytes value = packed_variant(vector_value(vector, row)).value;
    for (size_t i = 0; i < value.size; i++) {
      (void)snprintf(buffer_extend(text, 2), 3, "%02x", value.data[i]);
    }
  } else if (one.storage == STORAGE_STRING) {
    put_bytes(text, bytes.data, bytes.size);
  } else {
    put_integer(text, scalar_at(vector, row).integer);
  }
}

const char *nested_rows(Fixture *fixture, Operator *source) {
  Buffer text = {.context = fixture->context};
  for (const Batch *batch = operator_next(source); batch != NULL; batch = operator_next(source)) {
    for (uint32_t i = 0; i < batch->row_count * batch->column_count; i++) {
      uint32_t column = i % batch->column_count;
      uint32_t row = i / batch->column_count;
      put_bytes(&text, column == 0 ? ";" : "|", text.size > 0);
      nested_text(&fixture->arena, &batch->columns[column],
                  batch->selection == NULL ? row : batch->selection[row], &text);
    }
  }
  put_bytes(&text, "", 1);
  return (const char *)text.data;
}
