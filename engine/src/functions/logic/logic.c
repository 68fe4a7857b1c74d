/* NOT, and AND and OR of any number of arguments. */
#include "expr/kernel.h"
#include "expr/mask.h"

static void negate(Invocation *invocation) {
  invocation->result.storage = STORAGE_BOOL;
  invocation->result.values =
      mask_not(invocation->arena, invocation->operands[0].values, invocation->count);
}

/* Adds a mask over a subset's rows to one over all rows. */
static void add_to_mask(uint8_t *whole, const Subset *rows, const uint8_t *part) {
  const uint32_t *positions = rows->positions;
  size_t count = rows->batch.row_count;
  if (positions == NULL) {
    for (size_t i = 0; i < count; i++) {
      whole[i] |= part[i];
    }
  } else {
    for (size_t i = 0; i < count; i++) {
      whole[positions[i]] |= part[i];
    }
  }
}

/* The rows that an argument must see. Picking out the undecided ones costs more than it saves when
 * they are the majority, so a harmless argument then sees all. */
static Subset undecided_rows(Arena *arena, const Batch *batch, const uint8_t *decided,
                             const Expr *argument) {
  Subset all = {*batch, NULL};
  uint32_t decided_count = 0;
  for (size_t i = 0; i < all.batch.row_count; i++) {
    decided_count += decided[i];
  }
  uint32_t tolerated = expr_can_fail(argument) ? 0 : batch->row_count / 2;
  return decided_count <= tolerated ? all : subset_unless(arena, &all, decided);
}

/* The variant is the value that decides a row: false for AND, true for OR. */
static Vector connect(Call *call, Arena *arena, const Batch *batch) {
  bool deciding = call->variant;
  uint32_t count = batch->row_count;
  uint8_t *decided = mask_filled(arena, false, count);
  uint8_t *unknown = NULL;
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    Expr *argument = call->expr.arguments[i];
    Subset rows = undecided_rows(arena, batch, decided, argument);
    if (rows.batch.row_count == 0) {
      break;
    }
    Vector values = expr_evaluate(argument, arena, &rows.batch);
    add_to_mask(decided, &rows, mask_of_value(arena, &values, deciding, rows.batch.row_count));
    const uint8_t *nulls = mask_of_nulls(arena, &values, rows.batch.row_count);
    if (nulls != NULL) {
      unknown = unknown == NULL ? mask_filled(arena, false, count) : unknown;
      add_to_mask(unknown, &rows, nulls);
    }
  }
  return vector_flat(call->expr.type, deciding ? decided : mask_not(arena, decided, count),
                     unknown == NULL ? NULL : mask_except(arena, unknown, decided, count));
}

static const uint8_t *test_any(Call *call, Arena *arena, const Batch *batch) {
  uint8_t *met = mask_filled(arena, false, batch->row_count);
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    Expr *argument = call->expr.arguments[i];
    Subset rows = undecided_rows(arena, batch, met, argument);
    add_to_mask(met, &rows, expr_test(argument, arena, &rows.batch));
  }
  return met;
}

static void filter_all(Call *call, Arena *arena, Batch *batch) {
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    expr_filter(call->expr.arguments[i], arena, batch);
  }
}

static const uint8_t *test_all(Call *call, Arena *arena, const Batch *batch) {
  Subset rows = {*batch, NULL};
  uint32_t last = call->expr.argument_count - 1;
  for (uint32_t i = 0; i < last; i++) {
    rows = subset_where(arena, &rows, expr_test(call->expr.arguments[i], arena, &rows.batch));
  }
  uint8_t *met = mask_filled(arena, false, batch->row_count);
  add_to_mask(met, &rows, expr_test(call->expr.arguments[last], arena, &rows.batch));
  return met;
}

static void require_booleans(const Call *call) {
  call_require(call, call->expr.type.kind == TYPE_BOOLEAN);
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    call_require(call, argument_type(call, i).kind == TYPE_BOOLEAN);
  }
}

static void prepare_not(Call *call) {
  require_booleans(call);
  call->kernel = negate;
}

static void prepare_and(Call *call) {
  require_booleans(call);
  call->evaluate = connect;
  for (uint32_t i = 1; i < call->expr.argument_count; i++) {
    if (expr_can_fail(call->expr.arguments[i])) {
      return; /* Spark goes on after a null, so dropping such rows could hide an error */
    }
  }
  call->test = test_all;
  call->filter = filter_all;
}

static void prepare_or(Call *call) {
  require_booleans(call);
  call->evaluate = connect;
  call->test = test_any;
}

const Function logic_functions[] = {
    {"not", 1, prepare_not, .meaning = MEANS_NOT},
    {"and", 0, prepare_and, false, .meaning = MEANS_AND},
    {"or", 0, prepare_or, true, .meaning = MEANS_OR},
    {0},
};
