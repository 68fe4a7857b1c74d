/* Functions of an array and a lambda. Their arguments are the array, the values that the lambda
 * captures, and the lambda, whose columns are an element, its index, then those values. */
#include "expr/mask.h"
#include "functions/nested/collections.h"

/* The arrays of a batch, and what the lambda makes of their elements. */
typedef struct {
  Arguments arguments;
  const uint8_t *nulls;
  Elements elements;
  Vector results;
} Applied;

/* A captured array is not copied: all of a row's elements share it. */
static Applied apply(Call *call, Arena *arena, const Batch *batch) {
  uint32_t column_count = call->expr.argument_count;
  Arguments arguments = arguments_evaluate(call, column_count - 1, arena, batch);
  uint32_t count = arguments.row_count;
  Elements elements = array_elements(arena, arguments.values, count);
  uint32_t total = elements.offsets[count];
  const uint32_t *rows = element_rows(arena, elements.offsets, count);
  uint32_t *indices = ARENA_NEW(arena, uint32_t, total);
  for (uint32_t i = 0; i < total; i++) {
    indices[i] = i - elements.offsets[rows[i]];
  }
  Vector *columns = ARENA_NEW(arena, Vector, column_count);
  columns[0] = elements.values;
  columns[1] = vector_flat((Type){.kind = TYPE_INT}, indices, NULL);
  for (uint32_t i = 2; i < column_count; i++) {
    const Vector *captured = &arguments.values[i - 1];
    columns[i] =
        count == 1 ? vector_repeat(arena, captured, 0) : vector_take(arena, captured, rows, total);
  }
  Vector results = lambda_evaluate(lambda_body(call), arena, &(Batch){columns, column_count, total},
                                   batch, arguments.are_constant ? NULL : rows);
  return (Applied){arguments, mask_of_nulls(arena, arguments.values, count), elements, results};
}

static Vector applied_arrays(const Call *call, Arena *arena, const Applied *applied,
                             Elements elements) {
  return arguments_result(
      arena, applied->arguments,
      arrays_of(arena, call->expr.type, elements, applied->nulls, applied->arguments.row_count));
}

static Vector transform(Call *call, Arena *arena, const Batch *batch) {
  Applied applied = apply(call, arena, batch);
  return applied_arrays(call, arena, &applied,
                        (Elements){applied.elements.offsets, applied.results});
}

static Vector filter(Call *call, Arena *arena, const Batch *batch) {
  Applied applied = apply(call, arena, batch);
  uint32_t count = applied.arguments.row_count;
  const uint8_t *passes =
      mask_of_value(arena, &applied.results, true, applied.elements.offsets[count]);
  return applied_arrays(call, arena, &applied,
                        elements_where(arena, applied.elements, count, passes));
}

/* The variant is the answer that one element can force: true for EXISTS, false for FORALL. */
static Vector quantify(Call *call, Arena *arena, const Batch *batch) {
  Applied applied = apply(call, arena, batch);
  uint32_t count = applied.arguments.row_count;
  const uint32_t *offsets = applied.elements.offsets;
  const uint8_t *forcing = mask_of_value(arena, &applied.results, call->variant, offsets[count]);
  const uint8_t *unknown = mask_of_nulls(arena, &applied.results, offsets[count]);
  uint8_t *answers = ARENA_NEW(arena, uint8_t, count);
  uint8_t *nulls = ARENA_NEW(arena, uint8_t, count);
  for (uint32_t row = 0; row < count; row++) {
    uint32_t length = offsets[row + 1] - offsets[row];
    bool forced = mask_any(forcing + offsets[row], length);
    answers[row] = forced == call->variant;
    nulls[row] = !forced && unknown != NULL && mask_any(unknown + offsets[row], length);
  }
  return arguments_result(
      arena, applied.arguments,
      vector_flat(call->expr.type, answers, mask_or(arena, nulls, applied.nulls, count)));
}

/* Sorts by the lambda's values. The variant is a SortManner. */
static Vector sort_by(Call *call, Arena *arena, const Batch *batch) {
  Applied applied = apply(call, arena, batch);
  Elements elements = applied.elements;
  uint32_t count = applied.arguments.row_count;
  uint32_t total = elements.offsets[count];
  const uint32_t *order = elements_sort(arena, (Elements){elements.offsets, applied.results},
                                        (SortManner)call->variant, count);
  elements.values = vector_take(arena, &elements.values, order, total);
  return applied_arrays(call, arena, &applied, elements);
}

static Type require_lambda(const Call *call) {
  require_argument(call, 0, TYPE_ARRAY);
  call_require(call, lambda_body(call) != NULL);
  return lambda_body(call)->type;
}

static void prepare_transform(Call *call) {
  call_require(call, call->expr.type.kind == TYPE_ARRAY);
  require_alike(call, require_lambda(call), call->expr.type.children[0]);
  call->evaluate = transform;
}

static void prepare_filter(Call *call) {
  call_require(call, require_lambda(call).kind == TYPE_BOOLEAN);
  require_alike(call, argument_type(call, 0), call->expr.type);
  call->evaluate = filter;
}

static void prepare_quantifier(Call *call) {
  call_require(call,
               require_lambda(call).kind == TYPE_BOOLEAN && call->expr.type.kind == TYPE_BOOLEAN);
  call->evaluate = quantify;
}

static void prepare_sort_by(Call *call) {
  require_lambda(call);
  require_alike(call, argument_type(call, 0), call->expr.type);
  call->evaluate = sort_by;
}

const Function higher_order_functions[] = {
    {"array_transform", 0, prepare_transform},
    {"array_filter", 0, prepare_filter},
    {"array_exists", 0, prepare_quantifier, true},
    {"array_forall", 0, prepare_quantifier, false},
    {"sort_by", 0, prepare_sort_by},
    {"sort_by_descending", 0, prepare_sort_by, DESCENDING},
    {"sort_by_null_greatest", 0, prepare_sort_by, NULL_GREATEST},
    {"sort_by_descending_null_greatest", 0, prepare_sort_by, DESCENDING_NULL_GREATEST},
    {0},
};
