/* Expressions that the host evaluates. Both are in ANSI mode, since the host may fail. */
#include "expr/call.h"
#include "vector/host_rows.h"

static SeracBytes ask_host(const Call *call, Arena *arena, SeracBytes rows) {
  const SeracHost *host = context_host(call->context);
  if (rows.size > INT32_MAX) {
    context_raise(call->context, SERAC_ERROR_MEMORY, "a function's arguments pass 2 GiB a batch");
  }
  int64_t size = 0;
  uint8_t *results = NULL;
  bool served = host->evaluate(host->state, call->expr.host_expression, rows, &size);
  if (served && size < 0) {
    context_raise_value(call->context, call->expr.host_expression, NULL, 0);
  }
  if (served) {
    results = arena_allocate(arena, (size_t)size);
    served = host->copy_chunk(host->state, results);
  }
  if (!served) {
    context_raise(call->context, SERAC_ERROR_HOST, "the host could not evaluate an expression");
  }
  return (SeracBytes){results, (size_t)size};
}

static Vector evaluate_in_host(Call *call, Arena *arena, const Batch *batch) {
  ExprList arguments = {call->expr.arguments, call->expr.argument_count};
  const Vector *columns = expr_evaluate_list(arguments, arena, batch);
  SeracBytes results =
      ask_host(call, arena, host_rows_write(arena, columns, arguments.count, batch->row_count));
  Batch answer = host_rows_read(arena, (Schema){&call->expr.type, 1}, &results, batch->row_count);
  if (answer.row_count != batch->row_count) {
    context_raise(call->context, SERAC_ERROR_PLAN, "the host answered for too few rows");
  }
  return answer.columns[0];
}

static void prepare_host(Call *call) {
  call_require(call, call->expr.mode == EVAL_ANSI);
  call->evaluate = evaluate_in_host;
  call->may_swell = true; /* each row gets a copy of a constant */
}

typedef struct {
  Expr *expr;
  Arena *arena;
  const Batch *batch;
  Vector result;
} Attempt;

static void attempt(void *argument) {
  Attempt *self = argument;
  self->result = expr_evaluate_columnar(self->expr, self->arena, self->batch);
}

/* The first argument, or for a batch on which that fails, the second. */
static Vector first_or_second(Call *call, Arena *arena, const Batch *batch) {
  Attempt first = {.expr = call->expr.arguments[0], .arena = arena, .batch = batch};
  if (context_try(call->context, attempt, &first)) {
    return first.result;
  }
  if (context_error(call->context)->kind != SERAC_ERROR_VALUE) {
    context_raise_again(call->context);
  }
  return expr_evaluate(call->expr.arguments[1], arena, batch);
}

static void prepare_deferred(Call *call) {
  call_require(call, types_match(argument_type(call, 0), call->expr.type) &&
                         types_match(argument_type(call, 1), call->expr.type));
  call->evaluate = first_or_second;
}

const Function host_functions[] = {
    {"host", ANY_ARITY, prepare_host, 0},
    {"deferred", 2, prepare_deferred, 0},
    {0},
};
