#include "varied_rows.h"

#include "vector/arrow.h"

static bool bit_at(const void *bits, size_t index) {
  return ((const uint8_t *)bits)[index / 8] >> index % 8 & 1;
}

static size_t arrow_width(Type type) {
  switch (type.kind) {
  case TYPE_BYTE:
    return 1;
  case TYPE_SHORT:
    return 2;
  case TYPE_DECIMAL:
    return 16;
  default:
    return storage_width(type_storage(type));
  }
}

static void check_value(const struct ArrowArray *array, Type type, size_t row, SeracBytes value) {
  const uint8_t *values = array->buffers[1];
  if (type.kind == TYPE_BOOLEAN) {
    assert_int_equal(bit_at(values, row), *value.data);
  } else if (type_storage(type) == STORAGE_STRING) {
    const int64_t *offsets = array->buffers[1];
    assert_int_equal(offsets[row + 1] - offsets[row], value.size);
    assert_memory_equal((const uint8_t *)array->buffers[2] + offsets[row], value.data, value.size);
  } else {
    Int128 extended = value.data[value.size - 1] >= 128 ? -1 : 0;
    memcpy(&extended, value.data, value.size);
    assert_memory_equal(values + arrow_width(type) * row, &extended, arrow_width(type));
  }
}

static void check_column(const struct ArrowArray *array, const Vector *column, uint32_t count) {
  assert_int_equal(array->length, count);
  assert_int_equal(array->offset, 0);
  bool has_buffers = column->type.kind != TYPE_NULL;
  assert_int_equal(array->n_buffers, has_buffers ? 2 + (column->storage == STORAGE_STRING) : 0);
  int64_t null_count = 0;
  for (uint32_t row = 0; row < count; row++) {
    bool valid = has_buffers && (array->buffers[0] == NULL || bit_at(array->buffers[0], row));
    assert_int_equal(valid, !vector_is_null(column, row));
    null_count += !valid;
    if (valid) {
      check_value(array, column->type, row, vector_value_bytes(column, row));
    }
  }
  assert_int_equal(array->null_count, null_count);
}

static void every_type_and_form_is_flattened(void **state) {
  Fixture *fixture = *state;
  for (uint32_t count = 1; count < 150; count++) {
    Batch rows = varied_rows(fixture, varied_schema(), count);
    Batch disguised = varied_disguise(fixture, &fixture->arena, rows);
    const struct ArrowArray *array = arrow_export(&fixture->arena, &disguised);
    assert_int_equal(array->length, count);
    assert_int_equal(array->n_children, rows.column_count);
    for (uint32_t i = 0; i < rows.column_count; i++) {
      check_column(array->children[i], &rows.columns[i], count);
    }
  }
}

static void a_batch_without_columns_keeps_its_rows(void **state) {
  Fixture *fixture = *state;
  struct ArrowArray array = *arrow_export(&fixture->arena, &(Batch){.row_count = 7});
  assert_int_equal(array.length, 7);
  assert_int_equal(array.n_children, 0);
  assert_int_equal(array.n_buffers, 1);
  assert_null(array.buffers[0]);
  array.release(&array);
  assert_null(array.release);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(every_type_and_form_is_flattened),
      FIXTURE_TEST(a_batch_without_columns_keeps_its_rows),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
