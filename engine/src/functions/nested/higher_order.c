/* Functions of an array and a lambda. Their arguments are the array, the values that the lambda
 * captures, and the lambda, whose columns are an element, its index, then those values. */
#include "expr/mask.h"
#include "functions/nested/collections.h"

/* The arrays of a batch, and what the lambda makes of their elements. */
typedef struct {
  const uint8_t *nulls;
  Elements elements;
  Vector results;
} Applied;

static Expr *lambda_body(const Call *call) {
  const Expr *last = call->expr.arguments[call->expr.argument_count - 1];
  return last->kind == EXPR_CALL ? ((const Call *)last)->body : NULL;
}

static Applied apply(Call *call, Arena *arena, const Batch *batch) {
  uint32_t count = batch->row_count;
  Vector arrays = expr_evaluate(call->expr.arguments[0], arena, batch);
  Elements elements = unpack_elements(arena, &arrays, count);
  uint32_t total = elements.offsets[count];
  const uint32_t *rows = element_rows(arena, elements.offsets, count);
  uint32_t *indices = ARENA_NEW(arena, uint32_t, total);
  for (uint32_t i = 0; i < total; i++) {
    indices[i] = i - elements.offsets[rows[i]];
  }
  uint32_t column_count = call->expr.argument_count;
  Vector *columns = ARENA_NEW(arena, Vector, column_count);
  columns[0] = elements.values;
  columns[1] = vector_flat((Type){.kind = TYPE_INT}, indices, NULL);
  for (uint32_t i = 2; i < column_count; i++) {
    Vector captured = expr_evaluate(call->expr.arguments[i - 1], arena, batch);
    columns[i] = vector_take(arena, &captured, rows, total);
  }
  Vector results =
      expr_evaluate(lambda_body(call), arena, &(Batch){columns, column_count, total, NULL});
  return (Applied){mask_of_nulls(arena, &arrays, count), elements, results};
}

static Vector transform(Call *call, Arena *arena, const Batch *batch) {
  Applied applied = apply(call, arena, batch);
  return pack_arrays(arena, call->expr.type, (Elements){applied.elements.offsets, applied.results},
                     applied.nulls, batch->row_count);
}

static Vector filter(Call *call, Arena *arena, const Batch *batch) {
  uint32_t count = batch->row_count;
  Applied applied = apply(call, arena, batch);
  const uint32_t *offsets = applied.elements.offsets;
  const uint8_t *passes = mask_of_value(arena, &applied.results, true, offsets[count]);
  Choice kept = choice_start(arena, count, offsets[count]);
  for (uint32_t row = 0; row < count; row++) {
    for (uint32_t i = offsets[row]; i < offsets[row + 1]; i++) {
      if (passes[i]) {
        choice_add(&kept, i);
      }
    }
    choice_end_row(&kept, row);
  }
  return pack_arrays(arena, call->expr.type, choice_take(arena, &kept, &applied.elements.values),
                     applied.nulls, count);
}

/* The variant is the answer that one element can force: true for EXISTS, false for FORALL. */
static Vector quantify(Call *call, Arena *arena, const Batch *batch) {
  uint32_t count = batch->row_count;
  Applied applied = apply(call, arena, batch);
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
  return vector_flat(call->expr.type, answers, mask_or(arena, nulls, applied.nulls, count));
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

const Function higher_order_functions[] = {
    {"array_transform", 0, prepare_transform, 0},
    {"array_filter", 0, prepare_filter, 0},
    {"array_exists", 0, prepare_quantifier, true},
    {"array_forall", 0, prepare_quantifier, false},
    {0},
};
