#include "varied_rows.h"

#include "base/cpu.h"
#include "exec/shuffle/partitioner.h"
#include "vector/murmur3.h"

#define KIND(name) ((Type){.kind = (name)})

static void assert_hashes(Fixture *fixture, Schema schema, const char *table,
                          const char *expected) {
  Batch rows = fixture_batch(fixture, schema, table);
  for (int simd = 0; simd <= 1; simd++) {
    cpu_allow_simd(simd);
    const uint32_t *hashes =
        murmur3_hash_rows(&fixture->arena, rows.columns, rows.column_count, rows.row_count);
    Vector column = vector_flat(T_INT, hashes, NULL);
    assert_string_equal(fixture_format(fixture, &(Batch){&column, 1, rows.row_count, NULL}),
                        expected);
  }
}

/* The expected values come from HashPartitioning.partitionIdExpression in Spark 4.1.4. */
static void hashes_are_sparks(void **state) {
  Fixture *fixture = *state;
  assert_hashes(fixture, SCHEMA(T_BOOLEAN), "0;1;null", "933211791;-559580957;42");
  assert_hashes(fixture, SCHEMA(KIND(TYPE_BYTE)), "-128;127", "1110053733;1135925485");
  assert_hashes(fixture, SCHEMA(KIND(TYPE_SHORT)), "-32768;5", "-1871935946;1023896466");
  assert_hashes(fixture, SCHEMA(T_INT), "0;-1;2147483647;-2147483648",
                "933211791;-1604776387;133916647;723455942");
  assert_hashes(fixture, SCHEMA(T_DATE), "20103", "-1986833601");
  assert_hashes(fixture, SCHEMA(T_LONG), "0;-1;4294967296;-9223372036854775808",
                "-1670924195;-939490007;-1307033787;-853646085");
  assert_hashes(fixture, SCHEMA(KIND(TYPE_TIMESTAMP)), "1736899200000000", "-515197433");
  assert_hashes(fixture, SCHEMA(KIND(TYPE_TIMESTAMP_NTZ)), "-1736899200000000", "1826405631");
  assert_hashes(fixture, SCHEMA(T_FLOAT), "0;-0;nan;-nan;1.5;-inf",
                "933211791;933211791;-349261430;-349261430;-221251528;427440766");
  assert_hashes(fixture, SCHEMA(T_DOUBLE), "0;-0;nan;-nan;1.5;-inf",
                "-1670924195;-1670924195;-1281358385;-1281358385;1290763749;461104036");
  assert_hashes(fixture, SCHEMA(T_DECIMAL(18, 2)), "12345;-999999999999999999",
                "1416086240;1962370902");
  assert_hashes(fixture, SCHEMA(T_DECIMAL(19, 2)), "0;-1;127;128;-128;-129;9223372036854775807",
                "-783713497;1398487324;1185089389;-544401882;775851899;-771458971;-1627571634");
  assert_hashes(fixture, SCHEMA(T_DECIMAL(38, 2)),
                "9223372036854775808;-18446744073709551616;-99999999999999999999999999999999999999",
                "1479175736;-1195937909;1400911110");
  assert_hashes(fixture, SCHEMA(T_STRING), ";a;abcd;é;abcd€;a long string, é",
                "142593372;1485273170;-396302900;2119106806;-2082997815;-1428811683");
  assert_hashes(fixture, SCHEMA(KIND(TYPE_BINARY)), "é;abcde", "2119106806;814637928");
  assert_hashes(fixture, SCHEMA(T_INT, T_STRING, T_LONG), "1|a|2;null|a|2;1|null|-7;null|null|null",
                "-947240264;755554277;980568596;42");
}

/* The partition of each row, in the order in which the partitioner meets them. */
static uint32_t *place_all(Fixture *fixture, Partitioning partitioning, Batch rows) {
  Partitioner partitioner;
  partitioner_init(&partitioner, partitioning, varied_source(fixture, rows));
  uint32_t *all = arena_allocate_zeroed(&fixture->arena, sizeof *all * rows.row_count);
  uint32_t *next = all;
  for (const Batch *batch = NULL; (batch = operator_next(partitioner.input)) != NULL;) {
    const uint32_t *places = partitioner_place(&partitioner, &fixture->arena, batch);
    if (places != NULL) {
      memcpy(next, places, sizeof *places * batch->row_count);
    }
    next += batch->row_count;
  }
  return all;
}

static void a_row_goes_to_the_remainder_of_its_portable_hash(void **state) {
  (void)state;
  static const int32_t counts[] = {1, 2, 3, 64, 200, 9973, MAX_PARTITIONS - 1, MAX_PARTITIONS};
  for (uint32_t seed = 0; seed < 200; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed;
    Batch rows = varied_rows(fixture, varied_schema(), 1 + varied_below(fixture, 600));
    ExprList keys = varied_keys(fixture, varied_schema()).expressions;
    cpu_allow_simd(false);
    const uint32_t *hashes =
        murmur3_hash_rows(&fixture->arena, expr_evaluate_list(keys, &fixture->arena, &rows),
                          keys.count, rows.row_count);
    cpu_allow_simd(true);
    int32_t count = counts[seed % COUNT_OF(counts)];
    const uint32_t *places =
        place_all(fixture, (Partitioning){PARTITION_HASH, count, .hash_keys = keys}, rows);
    for (uint32_t i = 0; i < rows.row_count; i++) {
      assert_int_equal(places[i], ((int32_t)hashes[i] % count + count) % count);
    }
    fixture_destroy(fixture);
  }
}

static void a_row_goes_to_the_first_bound_that_it_does_not_pass(void **state) {
  (void)state;
  for (uint32_t seed = 0; seed < 300; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed;
    fixture->execution.batch_rows = 50;
    Batch rows = varied_rows(fixture, varied_schema(), 300);
    SortKeys keys = varied_keys(fixture, varied_schema());
    Batch picks = {rows.columns, rows.column_count, seed % 20, NULL};
    picks = varied_sorted(fixture, &keys, picks);
    Batch bounds = {expr_evaluate_list(keys.expressions, &fixture->arena, &picks),
                    keys.expressions.count, picks.row_count, NULL};
    const uint32_t *places = place_all(
        fixture, (Partitioning){PARTITION_RANGE, 20, .range_keys = keys, .range_bounds = bounds},
        rows);
    for (uint32_t i = 0; i < rows.row_count; i++) {
      uint32_t expected = 0;
      while (expected < picks.row_count &&
             varied_compare(&keys, rows.columns, i, picks.selection[expected]) > 0) {
        expected++;
      }
      assert_int_equal(places[i], expected);
    }
    fixture_destroy(fixture);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(hashes_are_sparks),
      cmocka_unit_test(a_row_goes_to_the_remainder_of_its_portable_hash),
      cmocka_unit_test(a_row_goes_to_the_first_bound_that_it_does_not_pass),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
