/* Expand, generators, ranges and random samples. */
#include "support.h"

#include "exec/expand.h"
#include "exec/generate.h"
#include "exec/random_sample.h"
#include "exec/range.h"
#include "exec/row_wise.h"
#include "vector/packed.h"

static void add_longs(Fixture *fixture, uint32_t input, const int64_t *values, size_t count) {
  fixture_add_chunk(fixture, input, (SeracBytes){(const uint8_t *)values, count * sizeof *values});
}

/* The rows whose first column, a boolean, is true: batches with a selection. */
static Operator *selected(Fixture *fixture, Batch rows) {
  Expr **condition = CONTEXT_NEW(fixture->context, Expr *, 1);
  *condition = expr_column(fixture->context, T_BOOLEAN, 0);
  return filter_create(fixture_source(fixture, rows), (ExprList){condition, 1});
}

static Operator *expanded(Fixture *fixture, bool keeps_order) {
  static const uint32_t choices[] = {1, 2, 1, 3};
  Batch rows =
      fixture_batch(fixture, SCHEMA(T_BOOLEAN, T_STRING, T_DECIMAL(30, 0), T_DECIMAL(30, 0)),
                    "1|a|-1|null;0|b|2|3;1|c|null|100000000000000000000");
  return expand_create(selected(fixture, rows), (ExpandSpec){choices, 2, 2, keeps_order});
}

static void an_expansion_keeps_the_order_of_rows_only_if_asked(void **state) {
  Fixture *fixture = *state;
  assert_string_equal(fixture_drain(fixture, expanded(fixture, false), false),
                      "a|-1;c|null;a|null;c|100000000000000000000");
  for (uint32_t rows = 1; rows <= 4; rows++) {
    fixture->execution.batch_rows = rows;
    assert_string_equal(fixture_drain(fixture, expanded(fixture, true), false),
                        "a|-1;a|null;c|null;c|100000000000000000000");
  }
}

/* Five rows, of three entries, one that is filtered out, none, null and two. */
static Operator *generated(Fixture *fixture, GenerateKind kind, bool outer) {
  static const uint32_t offsets[] = {0, 3, 4, 4, 4, 6};
  static const uint8_t nulls[] = {0, 0, 0, 1, 0};
  static const uint8_t null_structs[] = {0, 0, 1, 0, 0, 0};
  static const uint32_t kept[] = {1};
  static const Type parts[] = {{.kind = TYPE_INT}, {.kind = TYPE_STRING}};
  static const Type pair = {.kind = TYPE_STRUCT, .child_count = 2, .children = parts};
  Arena *arena = &fixture->arena;
  const Vector *entries =
      fixture_batch(fixture, (Schema){parts, 2}, "1|a;2|null;3|c;4|d;5|more than a view holds;6|f")
          .columns;
  Vector *columns = ARENA_NEW(arena, Vector, 3);
  Batch rows = fixture_batch(fixture, SCHEMA(T_BOOLEAN, T_STRING), "1|p;0|q;1|r;1|s;1|t");
  memcpy(columns, rows.columns, 2 * sizeof *columns);
  if (kind == GENERATE_ENTRIES) {
    Type map = {.kind = TYPE_MAP, .child_count = 2, .children = parts};
    columns[2] = pack_maps(arena, map, (Elements){offsets, entries[0]}, &entries[1], nulls, 5);
  } else {
    bool inlines = kind == GENERATE_FIELDS;
    Type array = {.kind = TYPE_ARRAY, .child_count = 1, .children = inlines ? &pair : &parts[1]};
    Vector values = inlines ? pack_structs(arena, pair, entries, null_structs, 6) : entries[1];
    columns[2] = pack_arrays(arena, array, (Elements){offsets, values}, nulls, 5);
  }
  return generate_create(selected(fixture, (Batch){columns, 3, 5, NULL}),
                         (GenerateSpec){kind, 2, kept, 1, outer, .position = outer});
}

static void check_generators(void *state) {
  Fixture *fixture = state;
  assert_string_equal(fixture_drain(fixture, generated(fixture, GENERATE_ELEMENTS, false), false),
                      "p|a;p|null;p|c;t|more than a view holds;t|f");
  assert_string_equal(fixture_drain(fixture, generated(fixture, GENERATE_FIELDS, false), false),
                      "p|1|a;p|2|null;p|null|null;t|5|more than a view holds;t|6|f");
  assert_string_equal(fixture_drain(fixture, generated(fixture, GENERATE_ENTRIES, true), false),
                      "p|0|1|a;p|1|2|null;p|2|3|c;r|null|null|null;s|null|null|null;"
                      "t|0|5|more than a view holds;t|1|6|f");
}

static void generators_tell_null_from_empty_in_batches_of_any_size(void **state) {
  Fixture *fixture = *state;
  for (fixture->execution.batch_rows = 1; fixture->execution.batch_rows <= 8;
       fixture->execution.batch_rows++) {
    check_generators(fixture);
  }
  fixture_fail_each_allocation(check_generators);
}

static void copies_come_a_batch_at_a_time(void **state) {
  Fixture *fixture = *state;
  fixture->execution.batch_rows = 4;
  Batch rows = fixture_batch(fixture, SCHEMA(T_LONG), "2;-1;null;9000000000000000000");
  Operator *copies = generate_create(
      fixture_source(fixture, rows),
      (GenerateSpec){.kind = GENERATE_COPIES, .kept = (const uint32_t[]){0}, .kept_count = 1});
  assert_string_equal(fixture_format(fixture, operator_next(copies)),
                      "2;2;9000000000000000000;9000000000000000000");
  assert_int_equal(operator_next(copies)->row_count, 4);
}

static void a_range_may_span_all_longs(void **state) {
  Fixture *fixture = *state;
  fixture->execution.batch_rows = 2;
  add_longs(fixture, 0, (const int64_t[]){5, 0}, 2);
  add_longs(fixture, 0, (const int64_t[]){INT64_MIN, 3}, 2);
  assert_string_equal(
      fixture_drain(fixture, range_create(&fixture->execution, 0, INT64_MAX), false),
      "-9223372036854775808;-1;9223372036854775806");
}

static Operator *seeded_numbers(Fixture *fixture, uint32_t batch_rows) {
  fixture->execution.batch_rows = batch_rows;
  add_longs(fixture, 0, (const int64_t[]){0, 2000}, 2);
  add_longs(fixture, 1, (const int64_t[]){-123456789123456789}, 1);
  return range_create(&fixture->execution, 0, 1);
}

/* The SQL tests compare the rows with Spark's. */
static void samples_have_their_size_whatever_the_batches(void **state) {
  Fixture *fixture = *state;
  const char *first[2] = {NULL, NULL};
  for (uint32_t rows = 7; rows < 5000; rows *= 20) {
    Operator *once = bernoulli_sample_create(seeded_numbers(fixture, rows), 1, 0.25, 0.5);
    const char *drawn = fixture_drain(fixture, once, false);
    assert_in_range(once->metrics->rows, 430, 570);
    first[0] = first[0] == NULL ? drawn : first[0];
    assert_string_equal(drawn, first[0]);
    Operator *again = poisson_sample_create(seeded_numbers(fixture, rows), 1, 2, 0.1353);
    drawn = fixture_drain(fixture, again, false);
    assert_in_range(again->metrics->rows, 3750, 4250);
    first[1] = first[1] == NULL ? drawn : first[1];
    assert_string_equal(drawn, first[1]);
  }
}

static void expand_and_sample(void *state) {
  an_expansion_keeps_the_order_of_rows_only_if_asked(&state);
  a_range_may_span_all_longs(&state);
  Operator *all = bernoulli_sample_create(seeded_numbers(state, 700), 1, 0, 1);
  fixture_drain(state, all, false);
  assert_int_equal(all->metrics->rows, 2000);
  Operator *again = poisson_sample_create(seeded_numbers(state, 700), 1, 2, 0.1353);
  fixture_drain(state, again, false);
  assert_in_range(again->metrics->rows, 3750, 4250);
}

static void each_allocation_and_read_may_fail(void **state) {
  (void)state;
  fixture_fail_each_allocation(expand_and_sample);
  fixture_fail_each_call(expand_and_sample);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(an_expansion_keeps_the_order_of_rows_only_if_asked),
      FIXTURE_TEST(generators_tell_null_from_empty_in_batches_of_any_size),
      FIXTURE_TEST(copies_come_a_batch_at_a_time),
      FIXTURE_TEST(a_range_may_span_all_longs),
      FIXTURE_TEST(samples_have_their_size_whatever_the_batches),
      cmocka_unit_test(each_allocation_and_read_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
