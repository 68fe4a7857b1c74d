#include "join_case.h"

enum {
  NUMBERS = 300 /* from -150 to 149 */
};

Expr *binary_call(Fixture *fixture, const char *name, Type type, Expr *left, Expr *right) {
  return expr_call(fixture->context, name, type, (ExprList){(Expr *[]){left, right}, 2}, EVAL_ANSI,
                   0);
}

JoinSpec join_on_first(Fixture *fixture, JoinKind kind, Operator *probe, Operator *build,
                       uint32_t key_count) {
  return (JoinSpec){.kind = kind,
                    .probe = probe,
                    .probe_keys = first_columns(fixture, probe->schema, key_count),
                    .build = build,
                    .build_keys = first_columns(fixture, build->schema, key_count)};
}

void join_case_add_column(Fixture *fixture, JoinCase *test, Vector pool) {
  DrawnRows *sides[] = {&test->probe, &test->build};
  for (uint32_t i = 0; i < 2; i++) {
    Order order = (Order)random_below(fixture, ORDER_COUNT);
    drawn_add_column(fixture, sides[i], pool, order, random_below(fixture, 3) == 0);
  }
}

/* Makes the first build key unique, though shuffled if asked. */
static void make_unique(Fixture *fixture, DrawnRows *build, bool shuffled) {
  build->row_count = MIN(build->row_count, build->pools[0].entry_count);
  for (uint32_t i = 0; i < build->row_count; i++) {
    uint32_t other = shuffled ? random_below(fixture, i + 1) : i;
    build->draws[0][i] = build->draws[0][other];
    build->draws[0][other] = (int32_t)(i * build->pools[0].entry_count / build->row_count);
  }
}

JoinCase join_case_random(Fixture *fixture, JoinKind kind) {
  static const uint32_t sizes[] = {0, 1, 9, 60, 60, 200, 200};
  static const uint32_t key_counts[] = {0, 1, 1, 1, 1, 1, 2, 2, 2, 3};
  bool null_aware = kind == JOIN_NULL_AWARE_ANTI;
  JoinCase test = {.kind = kind,
                   .key_count = null_aware ? 1 : key_counts[random_below(fixture, 10)],
                   .condition =
                       null_aware ? CONDITION_NONE : random_below(fixture, CONDITION_COUNT),
                   .shared = random_below(fixture, 2),
                   .pairs_in_order = true,
                   .matched_before = (uint8_t)random_below(fixture, 256)};
  test.probe.row_count = sizes[random_below(fixture, COUNT_OF(sizes))];
  test.build.row_count = sizes[random_below(fixture, COUNT_OF(sizes))];
  for (uint32_t i = 0; i < test.key_count; i++) {
    join_case_add_column(fixture, &test,
                         pool_random(fixture, 1 + random_below(fixture, i == 0 ? 150 : 4)));
  }
  join_case_add_column(fixture, &test,
                       test.condition >= CONDITION_BOUNDED
                           ? pool_random(fixture, 1 + random_below(fixture, NUMBERS))
                           : pool_create(fixture, T_LONG,
                                         test.condition == CONDITION_LESS ? 10 : NUMBERS,
                                         SPREAD_DENSE));
  join_case_add_column(fixture, &test, pool_random(fixture, 100));
  if (random_below(fixture, 3) == 0) {
    make_unique(fixture, &test.build, random_below(fixture, 2));
  }
  for (uint32_t i = 0; i < 2 * test.probe.column_count; i++) {
    bool hidden = i < test.probe.column_count ? join_filters_build(kind) : join_filters_probe(kind);
    if (!hidden && random_below(fixture, 2)) {
      test.output[test.output_count++] = i;
    }
  }
  if (join_has_flag(kind)) {
    test.output[test.output_count++] = JOIN_FLAG_COLUMN;
  }
  return test;
}

static Expr *long_literal(Fixture *fixture, int64_t value) {
  return expr_literal(fixture->context, T_LONG,
                      (SeracBytes){(const uint8_t *)&value, sizeof value});
}

/* Adds a comparison of one of each side's columns to the condition and to the bounds. */
static void add_bound(Fixture *fixture, const JoinCase *test, JoinSpec *spec, uint32_t column,
                      bool build_is_greater) {
  Context *context = fixture->context;
  Type type = test->probe.pools[column].type;
  Expr *own = expr_column(context, type, column);
  Expr *built = expr_column(context, type, test->probe.column_count + column);
  Expr *comparison =
      binary_call(fixture, build_is_greater ? "less" : "greater_equal", T_BOOLEAN, own, built);
  spec->condition = spec->condition == NULL
                        ? comparison
                        : binary_call(fixture, "and", T_BOOLEAN, spec->condition, comparison);
  JoinBound bound = {own, NULL, build_is_greater, build_is_greater};
  spec->probe_bounds.items[spec->probe_bounds.count++] = bound;
  spec->build_bounds.items[spec->build_bounds.count++] = bound;
}

JoinSpec join_case_spec(Fixture *fixture, const JoinCase *test) {
  Operator *probe = drawn_source(fixture, &test->probe);
  JoinSpec spec = join_on_first(fixture, test->kind, probe, drawn_source(fixture, &test->build),
                                test->key_count);
  spec.output = test->output;
  spec.output_count = test->output_count;
  spec.matched = (SeracBytes){&test->matched_before, 1};
  spec.pairs_in_order = test->pairs_in_order;
  if (test->condition >= CONDITION_BOUNDED) {
    add_bound(fixture, test, &spec, test->key_count, true);
  }
  if (test->condition == CONDITION_OVERLAP) {
    add_bound(fixture, test, &spec, test->key_count + 1, false);
  }
  if (test->shared) {
    spec.shared = join_table_build(spec.build, spec.build_keys, spec.build_bounds);
    spec.build = NULL;
  }
  Expr *left = expr_column(fixture->context, T_LONG, test->key_count);
  Expr *right = expr_column(fixture->context, T_LONG, test->probe.column_count + test->key_count);
  if (test->condition == CONDITION_LESS) {
    spec.condition = binary_call(fixture, "less", T_BOOLEAN, left, right);
  } else if (test->condition == CONDITION_DIVIDING) {
    Expr *sum = binary_call(fixture, "add", T_LONG, left, right);
    Expr *share = binary_call(fixture, "quotient", T_LONG, long_literal(fixture, NUMBERS), sum);
    spec.condition = binary_call(fixture, "less", T_BOOLEAN, long_literal(fixture, 0), share);
  }
  return spec;
}

typedef enum {
  PAIR_DIFFERS,
  PAIR_MATCHES,
  PAIR_FAILS
} Verdict;

static Verdict judge(const JoinCase *test, uint32_t probe_row, uint32_t build_row) {
  for (uint32_t i = 0; i < test->key_count + (test->condition != CONDITION_NONE); i++) {
    int32_t probe = test->probe.draws[i][probe_row];
    int32_t build = test->build.draws[i][build_row];
    if (probe == DRAWN_NULL || build == DRAWN_NULL) {
      return test->kind == JOIN_NULL_AWARE_ANTI ? PAIR_MATCHES : PAIR_DIFFERS;
    }
    if (i == test->key_count && test->condition == CONDITION_DIVIDING) {
      return probe + build == NUMBERS ? PAIR_FAILS : (Verdict)(probe + build > NUMBERS);
    }
    if (i < test->key_count ? probe != build : probe >= build) {
      return PAIR_DIFFERS;
    }
  }
  if (test->condition == CONDITION_OVERLAP) {
    int32_t probe = test->probe.draws[test->key_count + 1][probe_row];
    int32_t build = test->build.draws[test->key_count + 1][build_row];
    return (Verdict)(build != DRAWN_NULL && probe >= build);
  }
  return PAIR_MATCHES;
}

static void append_row(RowStore *store, const JoinCase *test, int64_t probe_row, int64_t build_row,
                       uint8_t flag) {
  Vector values[2 * DRAWN_COLUMNS];
  for (uint32_t i = 0; i < test->output_count; i++) {
    uint32_t column = test->output[i];
    values[i] = column == JOIN_FLAG_COLUMN ? vector_flat(T_BOOLEAN, &flag, NULL)
                : column < test->probe.column_count
                    ? drawn_value(&test->probe, column, probe_row)
                    : drawn_value(&test->build, column - test->probe.column_count, build_row);
  }
  row_store_append(store, &(Batch){values, test->output_count, 1, NULL});
}

/* Returns false if the row fails. */
static bool join_probe_row(RowStore *store, const JoinCase *test, uint32_t probe,
                           bool *build_matched) {
  JoinKind kind = test->kind;
  bool matched = false;
  for (uint32_t build = 0; build < test->build.row_count; build++) {
    bool is_settled =
        join_filters_build(kind) ? build_matched[build] : matched && join_filters_probe(kind);
    Verdict verdict = is_settled ? PAIR_DIFFERS : judge(test, probe, build);
    if (verdict == PAIR_FAILS ||
        (verdict == PAIR_MATCHES && matched && kind == JOIN_PROBE_SINGLE)) {
      return false;
    }
    if (verdict == PAIR_MATCHES) {
      matched = build_matched[build] = true;
      if (!join_filters_probe(kind) && !join_filters_build(kind)) {
        append_row(store, test, probe, build, true);
      }
    }
  }
  if (kind == JOIN_PROBE_EXISTENCE ||
      ((join_keeps_lone_probe_rows(kind) || join_filters_probe(kind)) &&
       matched == (kind == JOIN_PROBE_SEMI))) {
    append_row(store, test, probe, -1, matched);
  }
  return true;
}

JoinAnswer join_case_expected(Fixture *fixture, const JoinCase *test, Schema schema, bool sorted) {
  JoinKind kind = test->kind;
  RowStore store;
  row_store_init(&store, fixture->context, schema);
  bool *matched = CONTEXT_NEW(fixture->context, bool, test->build.row_count);
  for (uint32_t build = 0; build < MIN(test->build.row_count, 8); build++) {
    matched[build] = test->matched_before >> build & 1;
  }
  bool fails = false;
  for (uint32_t probe = 0; probe < test->probe.row_count && !fails; probe++) {
    fails = !join_probe_row(&store, test, probe, matched);
  }
  for (uint32_t build = 0; !fails && join_marks_build(kind) && build < test->build.row_count;
       build++) {
    if (kind == JOIN_BUILD_EXISTENCE || matched[build] == (kind == JOIN_BUILD_SEMI)) {
      append_row(&store, test, -1, build, matched[build]);
    }
  }
  Batch rows = row_store_batch(&store);
  return (JoinAnswer){sorted ? fixture_drain(fixture, fixture_source(fixture, rows), true)
                             : fixture_format(fixture, &rows),
                      rows.row_count, fails};
}

typedef struct {
  Operator base;
  Operator *input;
  bool has_failed;
} UntilFailure;

static bool until_failure_step(Operator *base, Batch *batch) {
  UntilFailure *self = (UntilFailure *)base;
  const Batch *next = operator_relay(base, self->input);
  if (next == NULL) {
    self->has_failed = base->failure != NULL;
    base->failure = NULL;
    return false;
  }
  *batch = *next;
  return true;
}

JoinAnswer join_answer(Fixture *fixture, Operator *join, bool sorted) {
  UntilFailure *rows =
      operator_create(&fixture->execution, sizeof *rows, join->schema, until_failure_step);
  rows->input = join;
  const char *text = fixture_drain(fixture, &rows->base, sorted);
  return (JoinAnswer){text, (uint32_t)rows->base.metrics->rows, rows->has_failed};
}
