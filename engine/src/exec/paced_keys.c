#include "exec/paced_keys.h"

#include "expr/call.h"

typedef struct {
  const Batch *whole;
  KeysBody *body;
  void *state;
} Prefix;

static void run_prefix(void *state, uint32_t count) {
  const Prefix *prefix = state;
  Batch rows = *prefix->whole;
  rows.row_count = count;
  prefix->body(prefix->state, &rows);
}

/* The evaluator itself bounds the inner values of the other keys. */
static bool may_be_large(ExprList keys) {
  bool found = false;
  for (uint32_t i = 0; i < keys.count; i++) {
    found |= expr_may_swell(keys.items[i]) && type_storage(keys.items[i]->type) == STORAGE_STRING;
  }
  return found;
}

void paced_keys_run(Operator *input, ExprList keys, Arena *arena, KeysBody *body, void *state) {
  if (!may_be_large(keys)) {
    body(state, &input->batch);
    return;
  }
  Prefix prefix = {&input->batch, body, state};
  operator_take_only(
      input, pace_run(&input->reader_pace, arena, input->batch.row_count, run_prefix, &prefix));
}

typedef struct {
  ExprList keys;
  Arena *arena;
  const Vector *values;
} Evaluating;

static void evaluate(void *state, const Batch *rows) {
  Evaluating *self = state;
  self->values = expr_evaluate_list(self->keys, self->arena, rows);
}

const Vector *paced_keys_evaluate(Operator *input, ExprList keys, Arena *arena) {
  Evaluating evaluating = {keys, arena, NULL};
  paced_keys_run(input, keys, arena, evaluate, &evaluating);
  return evaluating.values;
}
