/* Structs, lists, maps and variants through the Parquet writer. */
#include "varied_rows.h"
#include "vector/packed.h"
#include "written_file.h"

enum {
  SEEDS = 200,
  COLUMN_COUNT = 3,
};

static Type draw_type(Fixture *fixture, uint32_t depth) {
  const Type leaves[] = {T_BOOLEAN, T_INT,
                         T_LONG,    T_DOUBLE,
                         T_STRING,  T_DECIMAL(38, 4),
                         T_FLOAT,   {.kind = TYPE_VARIANT}};
  if (varied_below(fixture, 4) < depth) {
    return leaves[varied_below(fixture, COUNT_OF(leaves))];
  }
  Type type = {.kind = TYPE_STRUCT + varied_below(fixture, 3)};
  type.child_count = type.kind == TYPE_STRUCT ? 1 + varied_below(fixture, 3)
                     : type.kind == TYPE_MAP  ? 2
                                              : 1;
  Type *children = ARENA_NEW(&fixture->arena, Type, type.child_count);
  for (uint32_t i = 0; i < type.child_count; i++) {
    children[i] = draw_type(fixture, depth + 1);
  }
  type.children = children;
  return type;
}

/* Short strings, with an empty dictionary. */
static Vector draw_variants(Fixture *fixture, const uint8_t *nulls, uint32_t count) {
  static const uint8_t metadata[] = {1, 0, 0};
  StringView *views = ARENA_NEW(&fixture->arena, StringView, count);
  for (uint32_t i = 0; i < count; i++) {
    uint8_t value[] = "?a string of some length";
    uint32_t size = varied_below(fixture, sizeof value - 1);
    value[0] = (uint8_t)(size << 2 | 1);
    views[i] =
        pack_variant(&fixture->arena, (Variant){{value, 1 + size}, {metadata, sizeof metadata}});
  }
  return vector_flat((Type){.kind = TYPE_VARIANT}, views, nulls);
}

static const uint8_t *draw_nulls(Fixture *fixture, uint32_t count) {
  static const uint32_t percents[] = {0, 10, 30, 100};
  uint32_t percent = percents[varied_below(fixture, varied_below(fixture, 4) == 0 ? 4 : 3)];
  uint8_t *nulls = ARENA_NEW(&fixture->arena, uint8_t, count);
  for (uint32_t i = 0; i < count; i++) {
    nulls[i] = varied_below(fixture, 100) < percent;
  }
  return nulls;
}

/* Makes some of the column and its parts required. */
static Vector draw_values(Fixture *fixture, ParquetColumn *column, uint32_t count) {
  Arena *arena = &fixture->arena;
  Type type = column->type;
  column->required |= varied_below(fixture, 3) == 0;
  const uint8_t *nulls = column->required ? NULL : draw_nulls(fixture, count);
  if (!type_is_packed(type)) {
    Vector values = varied_rows(fixture, SCHEMA(type), count).columns[0];
    values.nulls = nulls;
    return values;
  }
  if (type.kind == TYPE_VARIANT) {
    return draw_variants(fixture, nulls, count);
  }
  uint32_t *offsets = arena_allocate_zeroed(arena, sizeof(uint32_t) * (count + 1));
  for (uint32_t i = 0; i < count; i++) {
    offsets[i + 1] = offsets[i] + (type.kind == TYPE_STRUCT ? 1 : varied_below(fixture, 4));
  }
  Vector parts[3] = {0};
  for (uint32_t i = 0; i < type.child_count; i++) {
    parts[i] = draw_values(fixture, (ParquetColumn *)&column->children[i], offsets[count]);
  }
  if (type.kind == TYPE_STRUCT) {
    return pack_structs(arena, type, parts, nulls, count);
  }
  Elements elements = {offsets, parts[0]};
  return type.kind == TYPE_MAP ? pack_maps(arena, type, elements, &parts[1], nulls, count)
                               : pack_arrays(arena, type, elements, nulls, count);
}

static void write_and_read(void *argument) {
  Fixture *fixture = argument;
  Type types[COLUMN_COUNT];
  for (uint32_t i = 0; i < COLUMN_COUNT; i++) {
    types[i] = draw_type(fixture, i);
  }
  ParquetColumn *columns = written_columns(fixture, (Schema){types, COLUMN_COUNT});
  Vector vectors[COLUMN_COUNT];
  Batch rows = {vectors, COLUMN_COUNT, varied_below(fixture, 600), NULL};
  for (uint32_t i = 0; i < COLUMN_COUNT; i++) {
    vectors[i] = draw_values(fixture, &columns[i], rows.row_count);
  }
  ParquetOptions options = written_random_options(fixture, columns, COLUMN_COUNT);
  written_assert_rows(written_file(fixture, options, rows), rows);
}

static void test_random_shapes(void **state) {
  (void)state;
  for (uint64_t seed = 1; seed <= SEEDS; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed;
    if (!context_try(fixture->context, write_and_read, fixture)) {
      fail_msg("seed %d: %s", (int)seed, context_error(fixture->context)->message);
    }
    fixture_destroy(fixture);
  }
}

static void assert_counts(ParquetLeafMetrics leaf, bool repeated, uint64_t values, uint64_t nulls) {
  assert_int_equal(leaf.repeated, repeated);
  assert_int_equal(leaf.value_count, values);
  assert_int_equal(leaf.null_count, nulls);
}

static void test_counts_include_null_parents_and_empty_lists(void **state) {
  Fixture *fixture = *state;
  Schema fields = SCHEMA(T_DOUBLE, {.kind = TYPE_NULL}, T_INT);
  Schema schema = SCHEMA({.kind = TYPE_STRUCT, .child_count = 3, .children = fields.types},
                         {.kind = TYPE_ARRAY, .child_count = 1, .children = &fields.types[2]});
  Batch flat = fixture_batch(fixture, fields, "nan|null|1;null|null|2;-5|null|9;2.5|null|null");
  const uint8_t *nulls = fixture_batch(fixture, SCHEMA(T_INT), "0;0;null;0").columns[0].nulls;
  Elements elements = {(const uint32_t[]){0, 2, 2, 2, 4}, flat.columns[2]};
  Vector vectors[] = {pack_structs(&fixture->arena, schema.types[0], flat.columns, nulls, 4),
                      pack_arrays(&fixture->arena, schema.types[1], elements, nulls, 4)};
  Batch rows = {vectors, 2, 4, NULL};
  WrittenFile *file =
      written_file(fixture, written_options(written_columns(fixture, schema), 2), rows);
  written_assert_rows(file, rows);
  const ParquetLeafMetrics *leaves = file->metrics.leaves;
  assert_int_equal(file->metrics.leaf_count, 3);
  assert_counts(leaves[0], false, 4, 2);
  assert_int_equal(leaves[0].nan_count, 1);
  assert_memory_equal(leaves[0].lowest.data, &(double){2.5}, sizeof(double));
  assert_counts(leaves[1], false, 4, 2);
  assert_int_equal(load32(leaves[1].highest.data), 2);
  assert_counts(leaves[2], true, 6, 3);
}

static void write_all_shapes(void *argument) {
  Fixture *fixture = argument;
  Schema parts = SCHEMA(T_STRING, {.kind = TYPE_VARIANT});
  Schema fields =
      SCHEMA({.kind = TYPE_MAP, .child_count = 2, .children = parts.types}, T_DECIMAL(38, 4));
  ParquetColumn *column = written_columns(
      fixture, SCHEMA({.kind = TYPE_STRUCT, .child_count = 2, .children = fields.types}));
  Vector vector = draw_values(fixture, column, 150);
  ParquetOptions options = written_options(column, 1);
  options.page_rows = 40;
  options.row_group_bytes = 1;
  parquet_writer_free(written_file(fixture, options, (Batch){&vector, 1, 150, NULL})->writer);
}

static void test_every_allocation_may_fail(void **state) {
  (void)state;
  fixture_fail_each_allocation(write_all_shapes);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_random_shapes),
                                     FIXTURE_TEST(test_counts_include_null_parents_and_empty_lists),
                                     cmocka_unit_test(test_every_allocation_may_fail)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
