#include "exec/join/join.h"
#include "plan/builder.h"

static void check_keys(const Builder *builder, const JoinSpec *spec) {
  const KeptColumns *shared = spec->shared == NULL ? NULL : &spec->shared->kept;
  uint32_t count = shared == NULL ? spec->build_keys.count : shared->key_count;
  builder_require(builder, spec->probe_keys.count == count, "as many probe keys as build keys");
  for (uint32_t i = 0; i < count; i++) {
    Type probe = spec->probe_keys.items[i]->type;
    Type build = shared == NULL ? spec->build_keys.items[i]->type
                                : shared->schema.types[shared->key_places[i]];
    builder_require(builder, probe.kind == build.kind && probe.scale == build.scale,
                    "join keys of the same types");
  }
  builder_require(builder,
                  spec->kind != JOIN_NULL_AWARE_ANTI || (count == 1 && spec->condition == NULL),
                  "one key and no condition in a null-aware join");
}

static JoinBounds build_bounds(const Builder *builder, Serac__Bound *const *messages, size_t count,
                               Schema input) {
  builder_require(builder, count <= MOST_BOUNDS, "at most two bounds in a join");
  JoinBounds bounds = {.count = (uint32_t)count};
  for (uint32_t i = 0; i < bounds.count; i++) {
    JoinBound *bound = &bounds.items[i];
    bound->value = build_expression(builder, messages[i]->value, input);
    builder_require(builder, !type_is_packed(bound->value->type), "a bound that is not nested");
    if (messages[i]->waived != NULL) {
      bound->waived = build_expression(builder, messages[i]->waived, input);
      builder_require(builder, bound->waived->type.kind == TYPE_BOOLEAN, "a boolean in a bound");
    }
    bound->build_is_greater = messages[i]->build_is_greater;
    bound->is_strict = messages[i]->strict;
  }
  return bounds;
}

static void check_bounds(const Builder *builder, const JoinSpec *spec) {
  const JoinBounds *built = spec->shared == NULL ? &spec->build_bounds : &spec->shared->bounds;
  builder_require(builder,
                  spec->probe_bounds.count == built->count &&
                      (built->count == 0 || spec->condition != NULL),
                  "a condition and both sides for each bound");
  for (uint32_t i = 0; i < MIN(built->count, spec->probe_bounds.count); i++) {
    Type probe = spec->probe_bounds.items[i].value->type;
    Type build = built->items[i].value->type;
    builder_require(builder,
                    probe.kind == build.kind && probe.scale == build.scale &&
                        type_is_wide_decimal(probe) == type_is_wide_decimal(build),
                    "bounds of the same types");
  }
}

static void check_output(const Builder *builder, const JoinSpec *spec, Schema pair) {
  uint32_t probe_columns = spec->probe->schema.count;
  uint32_t first = join_filters_build(spec->kind) ? probe_columns : 0;
  uint32_t end = join_filters_probe(spec->kind) ? probe_columns : pair.count;
  for (uint32_t i = 0; i < spec->output_count; i++) {
    bool is_flag = spec->output[i] == JOIN_FLAG_COLUMN && join_has_flag(spec->kind);
    builder_require(builder, is_flag || (spec->output[i] >= first && spec->output[i] < end),
                    "output columns that the kind of join returns");
  }
}

JoinSpec build_join_spec(const Builder *builder, const Serac__Join *message, Operator *probe,
                         Operator *build) {
  JoinSpec spec = {.kind = (JoinKind)message->kind,
                   .probe = probe,
                   .output = message->output,
                   .output_count = (uint32_t)message->n_output,
                   .matched = {message->matched.data, message->matched.len},
                   .host_expression = message->host_expression,
                   .keeps_order = message->keeps_order,
                   .drains_probe = message->drains_probe,
                   .pairs_in_order = message->pairs_in_order};
  builder_require(builder, spec.kind <= JOIN_PROBE_SINGLE, "a known kind of join");
  builder_require(builder, !spec.keeps_order || !join_marks_build(spec.kind),
                  "a kind of join that can keep its order");
  spec.probe_keys =
      build_expressions(builder, message->probe_keys, message->n_probe_keys, probe->schema);
  spec.probe_bounds =
      build_bounds(builder, message->probe_bounds, message->n_probe_bounds, probe->schema);
  spec.shared = message->has_shared ? builder_shared(builder, message->shared).join_table : NULL;
  if (spec.shared == NULL) {
    spec.build = build;
    spec.build_keys =
        build_expressions(builder, message->build_keys, message->n_build_keys, build->schema);
    spec.build_bounds =
        build_bounds(builder, message->build_bounds, message->n_build_bounds, build->schema);
  }
  Schema pair = join_pair_schema(&spec);
  if (message->condition != NULL) {
    spec.condition = build_expression(builder, message->condition, pair);
    builder_require(builder, spec.condition->type.kind == TYPE_BOOLEAN, "a boolean join condition");
  }
  check_keys(builder, &spec);
  check_bounds(builder, &spec);
  check_output(builder, &spec, pair);
  return spec;
}

Operator *build_join(const Builder *builder, const Serac__Join *message, Operator *probe,
                     Operator *build) {
  return join_create(build_join_spec(builder, message, probe, build));
}

static KeyFilter *drain_into_filter(Operator *input, Expr *key, size_t most_bytes) {
  Arena arena = {.context = input->context};
  ColumnStore store;
  column_store_init(&store, input->context, key->type);
  for (const Batch *batch = operator_next(input); batch != NULL; batch = operator_next(input)) {
    arena_reset(&arena);
    Vector values = expr_evaluate(key, &arena, batch);
    column_store_append(&store, &values, NULL, batch->row_count);
  }
  Vector keys = column_store_vector(&store);
  KeyFilter *filter = key_filter_build(input->context, &keys, store.row_count, most_bytes);
  column_store_release(&store);
  arena_release(&arena);
  return filter;
}

SharedContent build_shared(const Builder *builder, const Serac__SharedBuild *message,
                           Operator *input) {
  ExprList keys = build_expressions(builder, message->keys, message->n_keys, input->schema);
  if (message->kind == SERAC__SHARED_BUILD__KIND__JOIN_TABLE) {
    JoinBounds bounds = build_bounds(builder, message->bounds, message->n_bounds, input->schema);
    return (SharedContent){.join_table = join_table_build(input, keys, bounds)};
  }
  builder_require(builder, keys.count == 1, "one key in a key filter");
  Type type = keys.items[0]->type;
  builder_require(
      builder, type.kind != TYPE_FLOAT && type.kind != TYPE_DOUBLE && !type_is_wide_decimal(type),
      "a key filter on neither floating-point values nor wide decimals");
  return (SharedContent){.key_filter =
                             drain_into_filter(input, keys.items[0], message->filter_bytes)};
}
