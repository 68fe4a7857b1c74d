#include "support.h"

#include "plan/builder.h"

/* A plan that cuts (int, string) rows into three ranges: by the int descending, then the string. */
typedef struct {
  Fixture *fixture;
  Builder builder;
  Serac__Type types[2];
  Serac__Expression columns[2];
  Serac__SortKey keys[2];
  Serac__SortKey *key_list[2];
  Serac__Expression bounds[4];
  Serac__Expression *bound_list[4];
  Serac__Partitioning partitioning;
} RangePlan;

static void range_plan_init(RangePlan *plan, Fixture *fixture) {
  static const ProtobufCBinaryData values[] = {
      {4, (uint8_t *)"\5\0\0"}, {1, (uint8_t *)"m"}, {4, (uint8_t *)"\2\0\0"}, {0, NULL}};
  *plan = (RangePlan){.fixture = fixture,
                      .builder = {.execution = &fixture->execution, .context = fixture->context}};
  for (uint32_t i = 0; i < 2; i++) {
    plan->types[i].kind = i == 0 ? SERAC__TYPE__KIND__INT : SERAC__TYPE__KIND__STRING;
    plan->columns[i] = (Serac__Expression){
        .type = &plan->types[i], .kind_case = SERAC__EXPRESSION__KIND_COLUMN, .column = i};
    plan->keys[i] =
        (Serac__SortKey){.expression = &plan->columns[i], .descending = !i, .nulls_first = true};
    plan->key_list[i] = &plan->keys[i];
  }
  for (uint32_t i = 0; i < 4; i++) {
    plan->bounds[i] = (Serac__Expression){.type = &plan->types[i % 2], .literal = values[i]};
    plan->bounds[i].kind_case =
        values[i].data == NULL ? SERAC__EXPRESSION__KIND__NOT_SET : SERAC__EXPRESSION__KIND_LITERAL;
    plan->bound_list[i] = &plan->bounds[i];
  }
  plan->partitioning = (Serac__Partitioning){.kind = SERAC__PARTITIONING__KIND__RANGE,
                                             .partitions = 3,
                                             .n_range_keys = 2,
                                             .range_keys = plan->key_list,
                                             .n_range_bounds = 4,
                                             .range_bounds = plan->bound_list};
}

static BlockWriter *build_writer(RangePlan *plan) {
  Batch rows =
      fixture_batch(plan->fixture, SCHEMA(T_INT, T_STRING), "2|a;5|n;5|m;1|z;2|null;null|q;9|z");
  return build_block_writer(&plan->builder, &plan->partitioning,
                            fixture_source(plan->fixture, rows));
}

static void ranges_are_written_read_and_sorted(void **state) {
  static const char *const expected[] = {"null|q;9|z", "5|n;2|null", "2|a;1|z"};
  RangePlan plan;
  range_plan_init(&plan, *state);
  BlockWriter *writer = build_writer(&plan);
  Serac__Source source = {.n_types = 2, .types = (Serac__Type *[]){plan.types, plan.types + 1}};
  Serac__Sort top_two = {.n_keys = 2, .keys = plan.key_list, .has_limit = true, .limit = 2};
  SeracBlock block;
  for (uint32_t partition = 0; partition < 3; partition++) {
    block_writer_next(writer, &block);
    assert_int_equal(block.partition, partition);
    assert_int_equal(load32(block.bytes.data + 4), partition == 0 ? 3 : 2);
    fixture_add_chunk(*state, 0, block.bytes);
    Operator *top = build_sort(&plan.builder, &top_two, build_block_source(&plan.builder, &source));
    assert_string_equal(fixture_drain(*state, top, false), expected[partition]);
  }
  block_writer_next(writer, &block);
  assert_int_equal(block.bytes.size, 0);
}

static void try_to_build(void *plan) {
  build_writer(plan);
}

/* Checks that a plan is refused, and makes it sound again. */
static void assert_refused(RangePlan *plan, const char *reason) {
  Context *context = plan->fixture->context;
  assert_false(context_try(context, try_to_build, plan));
  assert_int_equal(context_error(context)->kind, SERAC_ERROR_PLAN);
  assert_non_null(strstr(context_error(context)->message, reason));
  range_plan_init(plan, plan->fixture);
}

static void malformed_partitionings_are_refused(void **state) {
  RangePlan plan;
  range_plan_init(&plan, *state);
  plan.partitioning.partitions = 0;
  assert_refused(&plan, "16,777,216 partitions");
  plan.partitioning.partitions = 2;
  assert_refused(&plan, "fewer bounds");
  plan.partitioning.n_range_bounds = 3;
  assert_refused(&plan, "each range key");
  plan.partitioning.n_range_keys = 0;
  assert_refused(&plan, "each range key");
  plan.bound_list[0] = &plan.bounds[1];
  assert_refused(&plan, "their keys' types");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(ranges_are_written_read_and_sorted),
      FIXTURE_TEST(malformed_partitionings_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
