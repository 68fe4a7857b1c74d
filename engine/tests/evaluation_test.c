/* Shared calls and failed rows, seen through a host that keeps a list of the rows it is given. */
#include "expr_support.h"

#include <stdio.h>

#include "exec/aggregate/aggregate.h"
#include "exec/limit.h"
#include "exec/row_wise.h"
#include "expr/host_request.h"

enum {
  INPUT = FIXTURE_INPUTS - 1
};

/* The arguments that the host has seen, as "1 2 3 ". */
static char seen[256];

/* Returns its one long, but fails on 13. */
static bool echo(void *state, uint32_t host_expression, SeracBytes bytes, int64_t *size) {
  (void)host_expression;
  Fixture *fixture = state;
  const HostRequest *request = (const HostRequest *)bytes.data;
  uint32_t count = 0;
  for (; count < request->row_count; count++) {
    const HostArgument *given = request->arguments;
    int64_t value = ((const int64_t *)given->values)[count];
    ((int64_t *)request->values)[count] = value;
    request->nulls[count] = given->nulls != NULL && given->nulls[count];
    (void)snprintf(seen + strlen(seen), sizeof seen - strlen(seen), "%lld ", (long long)value);
    if (value == 13) {
      break;
    }
  }
  HostReply reply = {count, count < request->row_count};
  fixture_add_chunk(fixture, INPUT, (SeracBytes){(const uint8_t *)&reply, sizeof reply});
  return fixture->host.next_chunk(fixture, INPUT, size);
}

static Fixture *with_host(void **state) {
  Fixture *fixture = *state;
  fixture->host.evaluate = echo;
  seen[0] = '\0';
  return fixture;
}

#define X COLUMN(T_LONG, 0)
#define LONG(text) LITERAL(T_LONG, text)
#define HOST(argument) CALL_IN(EVAL_ANSI, "host", T_LONG, argument)
#define ABOVE(value, text) CALL("greater", T_BOOLEAN, value, LONG(text))
#define SIX_OVER(value) CALL_IN(EVAL_ANSI, "quotient", T_LONG, LONG("6"), value)
#define LIST(...) ((ExprList){(Expr *[]){__VA_ARGS__}, COUNT_OF(((Expr *[]){__VA_ARGS__}))})

static Expr *shared(Expr *call, uint32_t number) {
  expr_share(call, 2, number);
  return call;
}

static Operator *longs(Fixture *fixture, const char *table) {
  return fixture_source(fixture, fixture_batch(fixture, SCHEMA(T_LONG), table));
}

static const char *values_of(Fixture *fixture, ExprList list, const char *table) {
  Batch rows = fixture_batch(fixture, SCHEMA(T_LONG), table);
  const Vector *values = expr_evaluate_list(list, &fixture->arena, &rows);
  return fixture_format(fixture, &(Batch){values, list.count, rows.row_count});
}

static void branches_compute_a_shared_call_once_and_only_on_their_rows(void **state) {
  Fixture *fixture = with_host(state);
  Expr *echoed = shared(HOST(X), 3);
  ExprList list = LIST(CALL("case", T_LONG, ABOVE(X, "20"), echoed, LONG("0")),
                       CALL("case", T_LONG, ABOVE(X, "14"), echoed, LONG("0")),
                       CALL("case", T_LONG, ABOVE(X, "30"), echoed, LONG("0")));
  assert_string_equal(values_of(fixture, list, "15;40;13;25;16"),
                      "0|15|0;40|40|40;0|0|0;25|25|0;0|16|0");
  assert_string_equal(seen, "40 25 15 16 ");
}

static void a_projection_uses_what_the_filter_below_has_computed(void **state) {
  Fixture *fixture = with_host(state);
  Expr *echoed = shared(HOST(X), 0);
  Operator *filter =
      filter_create(longs(fixture, "1;2;3;4;5;6;7;8;9"), LIST(ABOVE(echoed, "0"), ABOVE(X, "0")));
  Operator *project = project_create(filter, LIST(echoed));
  assert_string_equal(fixture_drain(fixture, project, false), "1;2;3;4;5;6;7;8;9");
  assert_string_equal(seen, "1 2 3 4 5 6 7 8 9 ");
}

static void drain(void *source) {
  while (operator_next(source) != NULL) {
  }
}

static void the_host_sees_no_row_again_and_none_after_a_failure(void **state) {
  Fixture *fixture = with_host(state);
  ExprList list = LIST(SIX_OVER(X), HOST(X));
  Operator *limited = limit_create(project_create(longs(fixture, "1;2;0;3"), list), 0, 2);
  assert_string_equal(fixture_drain(fixture, limited, false), "6|1;3|2");
  assert_false(
      context_try(fixture->context, drain, project_create(longs(fixture, "4;13;5"), list)));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_VALUE);
  assert_string_equal(seen, "1 2 4 13 ");
}

static void only_the_rows_that_fail_are_deferred(void **state) {
  Fixture *fixture = with_host(state);
  Expr *deferred = CALL("deferred", T_LONG, SIX_OVER(X), HOST(X));
  assert_string_equal(values_of(fixture, LIST(deferred), "2;0;3;0"), "3;0;2;0");
  assert_string_equal(seen, "0 0 ");
}

static void a_shared_failure_outlasts_a_deferral(void **state) {
  Fixture *fixture = with_host(state);
  Expr *echoed = shared(HOST(X), 0);
  Expr *deferred = CALL("deferred", T_LONG, SIX_OVER(echoed), HOST(echoed));
  Operator *project = project_create(longs(fixture, "2;13;3"), LIST(deferred));
  assert_string_equal(fixture_format(fixture, operator_next(project)), "3");
  assert_false(context_try(fixture->context, drain, project));
  assert_string_equal(seen, "2 13 3 ");
}

static void a_deferred_failure_keeps_no_memory(void **state) {
  Fixture *fixture = *state;
  Expr *deferred = CALL("deferred", T_LONG, SIX_OVER(X), X);
  Batch rows = fixture_batch(fixture, SCHEMA(T_LONG), "0;1");
  Arena arena = {.context = fixture->context};
  int64_t before = context_used_bytes(fixture->context);
  Vector values = expr_evaluate(deferred, &arena, &rows);
  assert_int_equal(*(const int64_t *)vector_value(&values, 1), 6);
  arena_release(&arena);
  assert_int_equal(context_used_bytes(fixture->context), before);
}

static const char *pick(Fixture *fixture, AggregateFunction function, ExprList others) {
  AggregateCall aggregate = {
      .function = function, .type = T_LONG, .argument = HOST(X), .others = others};
  AggregateSpec spec = {.aggregates = &aggregate, .aggregate_count = 1};
  return fixture_drain(fixture, aggregate_create(longs(fixture, "20;13;30;25"), spec), false);
}

static void a_pick_evaluates_only_the_rows_that_it_keeps(void **state) {
  Fixture *fixture = with_host(state);
  assert_string_equal(pick(fixture, AGGREGATE_FIRST, (ExprList){0}), "20");
  assert_string_equal(pick(fixture, AGGREGATE_MAX_BY, LIST(X)), "30");
  assert_string_equal(seen, "20 20 30 ");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(branches_compute_a_shared_call_once_and_only_on_their_rows),
      FIXTURE_TEST(a_projection_uses_what_the_filter_below_has_computed),
      FIXTURE_TEST(the_host_sees_no_row_again_and_none_after_a_failure),
      FIXTURE_TEST(only_the_rows_that_fail_are_deferred),
      FIXTURE_TEST(a_shared_failure_outlasts_a_deferral),
      FIXTURE_TEST(a_deferred_failure_keeps_no_memory),
      FIXTURE_TEST(a_pick_evaluates_only_the_rows_that_it_keeps),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
