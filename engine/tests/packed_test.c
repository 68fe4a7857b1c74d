#include "drawn_rows.h"
#include "vector/host_rows.h"
#include "vector/order_key.h"
#include "vector/packed.h"

enum {
  ROUNDS = 200,
  MOST_ROWS = 150
};

static Type *holding(Fixture *fixture, TypeKind kind, const Vector *children, uint16_t count) {
  Type *types = CONTEXT_NEW(fixture->context, Type, count + 1);
  for (uint32_t i = 0; i < count; i++) {
    types[i + 1] = children[i].type;
  }
  types[0] = (Type){.kind = kind, .child_count = count, .children = types + 1};
  return types;
}

static uint8_t *random_nulls(Fixture *fixture, uint32_t count) {
  uint8_t *nulls = ARENA_NEW(&fixture->arena, uint8_t, count);
  for (uint32_t i = 0; i < count; i++) {
    nulls[i] = random_below(fixture, 5) == 0;
  }
  return random_below(fixture, 3) == 0 ? NULL : nulls;
}

/* A dictionary over a pool, whose values ascend with its indices. */
static Vector random_column(Fixture *fixture, uint32_t count) {
  Vector column = pool_random(fixture, 20);
  uint32_t *indices = ARENA_NEW(&fixture->arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    indices[i] = random_below(fixture, column.entry_count);
  }
  column.form = VECTOR_DICTIONARY;
  column.indices = indices;
  column.nulls = random_nulls(fixture, count);
  return column;
}

static const uint32_t *random_offsets(Fixture *fixture, uint32_t count) {
  uint32_t *offsets = arena_allocate_zeroed(&fixture->arena, sizeof(uint32_t) * (count + 1));
  for (uint32_t i = 0; i < count; i++) {
    offsets[i + 1] = offsets[i] + random_below(fixture, i % 16 == 0 ? 140 : 4);
  }
  return offsets;
}

static const char *text(Fixture *fixture, const Vector *vector, uint32_t first, uint32_t count) {
  Vector rows = vector_slice(vector, first);
  return fixture_format(fixture, &(Batch){&rows, 1, count, NULL});
}

static void structs_give_back_their_fields(void **state) {
  Fixture *fixture = *state;
  for (uint32_t round = 0; round < ROUNDS; round++) {
    uint32_t count = random_below(fixture, 20);
    uint16_t width = (uint16_t)(1 + random_below(fixture, round % 10 == 0 ? 70 : 4));
    Vector *fields = ARENA_NEW(&fixture->arena, Vector, width);
    for (uint32_t i = 0; i < width; i++) {
      fields[i] = random_column(fixture, count);
    }
    Type type = *holding(fixture, TYPE_STRUCT, fields, width);
    Vector structs =
        pack_structs(&fixture->arena, type, fields, random_nulls(fixture, count), count);
    for (uint32_t i = 0; i < width; i++) {
      Vector field = unpack_field(&fixture->arena, &structs, count, i);
      for (uint32_t row = 0; row < count; row++) {
        assert_string_equal(text(fixture, &field, row, 1), vector_is_null(&structs, row)
                                                               ? "null"
                                                               : text(fixture, &fields[i], row, 1));
      }
    }
  }
}

static void check_arrays(Fixture *fixture, const Vector *arrays, Elements given, uint32_t count) {
  Elements found = unpack_elements(&fixture->arena, arrays, count);
  uint32_t *seconds = ARENA_NEW(&fixture->arena, uint32_t, count);
  for (uint32_t row = 0; row < count; row++) {
    seconds[row] = 1;
  }
  Vector second = unpack_element(&fixture->arena, arrays, count, seconds);
  for (uint32_t row = 0; row < count; row++) {
    uint32_t first = given.offsets[row];
    uint32_t length = vector_is_null(arrays, row) ? 0 : given.offsets[row + 1] - first;
    assert_int_equal(found.offsets[row + 1] - found.offsets[row], length);
    assert_string_equal(text(fixture, &found.values, found.offsets[row], length),
                        text(fixture, &given.values, first, length));
    assert_string_equal(text(fixture, &second, row, 1),
                        length < 2 ? "null" : text(fixture, &given.values, first + 1, 1));
  }
}

static void arrays_and_maps_give_back_their_elements(void **state) {
  Fixture *fixture = *state;
  Arena *arena = &fixture->arena;
  for (uint32_t round = 0; round < ROUNDS; round++) {
    uint32_t count = random_below(fixture, 20);
    const uint32_t *offsets = random_offsets(fixture, count);
    const uint8_t *nulls = random_nulls(fixture, count);
    Vector parts[] = {random_column(fixture, offsets[count]),
                      random_column(fixture, offsets[count])};
    Elements keys = {offsets, parts[0]};
    Vector arrays = pack_arrays(arena, *holding(fixture, TYPE_ARRAY, parts, 1), keys, nulls, count);
    check_arrays(fixture, &arrays, keys, count);
    Vector maps =
        pack_maps(arena, *holding(fixture, TYPE_MAP, parts, 2), keys, &parts[1], nulls, count);
    for (uint32_t part = 0; part < 2; part++) {
      arrays = unpack_map(arena, &maps, count, part);
      check_arrays(fixture, &arrays, (Elements){offsets, parts[part]}, count);
    }
  }
}

static int64_t rank_of(const Vector *column, uint32_t row) {
  return vector_is_null(column, row) ? -1 : (int64_t)column->indices[row];
}

static int sign(int64_t value) {
  return (value > 0) - (value < 0);
}

static int compare_arrays(Elements elements, uint32_t left, uint32_t right) {
  uint32_t i = elements.offsets[left];
  uint32_t j = elements.offsets[right];
  for (; i < elements.offsets[left + 1] && j < elements.offsets[right + 1]; i++, j++) {
    if (rank_of(&elements.values, i) != rank_of(&elements.values, j)) {
      return sign(rank_of(&elements.values, i) - rank_of(&elements.values, j));
    }
  }
  return (i < elements.offsets[left + 1]) - (j < elements.offsets[right + 1]);
}

static void keys_order_arrays_element_by_element(void **state) {
  Fixture *fixture = *state;
  for (uint32_t round = 0; round < ROUNDS; round++) {
    const uint32_t *offsets = random_offsets(fixture, MOST_ROWS);
    Elements elements = {offsets, random_column(fixture, offsets[MOST_ROWS])};
    Type type = *holding(fixture, TYPE_ARRAY, &elements.values, 1);
    Vector arrays = pack_arrays(&fixture->arena, type, elements, NULL, MOST_ROWS);
    const StringView *keys = order_keys(&fixture->arena, &arrays, MOST_ROWS);
    for (uint32_t row = 1; row < MOST_ROWS; row++) {
      assert_int_equal(sign(string_compare(&keys[row - 1], &keys[row])),
                       compare_arrays(elements, row - 1, row));
    }
  }
}

static void host_rows_survive_the_crossing(void **state) {
  Fixture *fixture = *state;
  Schema schema = SCHEMA(T_BOOLEAN, T_STRING, T_DECIMAL(38, 0), T_FLOAT);
  const char *table = "1|a string too long for its view|-170141183460469231731687303715884|1.5;"
                      "null|null|null|null;0||128|-2";
  Batch batch = fixture_batch(fixture, schema, table);
  SeracBytes rows = host_rows_write(&fixture->arena, batch.columns, schema.count, batch.row_count);
  batch = host_rows_read(&fixture->arena, schema, &rows, 10);
  assert_string_equal(fixture_format(fixture, &batch), table);
  assert_int_equal(rows.size, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(structs_give_back_their_fields),
      FIXTURE_TEST(arrays_and_maps_give_back_their_elements),
      FIXTURE_TEST(keys_order_arrays_element_by_element),
      FIXTURE_TEST(host_rows_survive_the_crossing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
