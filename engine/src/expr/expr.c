/* Builds expression graphs. */
#include "expr/call.h"

Expr *expr_column(Context *context, Type type, uint32_t column) {
  Expr *expr = CONTEXT_NEW(context, Expr, 1);
  *expr = (Expr){.kind = EXPR_COLUMN, .type = type, .column = column};
  return expr;
}

static void *copy_of(Context *context, const void *bytes, size_t size) {
  return memcpy(context_allocate_zeroed(context, size), bytes, size);
}

Expr *expr_literal(Context *context, Type type, SeracBytes value) {
  /* An arena's smallest chunk is too large to keep for each member of a long IN list. */
  Arena scratch = {.context = context};
  Vector literal = vector_constant(&scratch, type, value);
  StringView *stored = copy_of(context, literal.values, sizeof(StringView));
  if (literal.storage == STORAGE_STRING && stored->size > STRING_INLINE_BYTES) {
    stored->pointer = copy_of(context, stored->pointer, stored->size);
  }
  literal.values = stored;
  if (literal.nulls != NULL) {
    literal.nulls = copy_of(context, literal.nulls, 1);
  }
  arena_release(&scratch);
  Expr *expr = CONTEXT_NEW(context, Expr, 1);
  *expr = (Expr){.kind = EXPR_LITERAL, .type = type, .literal = literal};
  return expr;
}

static uint32_t sole_column(const Expr *expr) {
  if (expr->kind == EXPR_CALL) {
    return ((const Call *)expr)->sole_column;
  }
  return expr->kind == EXPR_COLUMN ? expr->column : NO_COLUMN;
}

static void inherit_from_arguments(Call *call) {
  call->can_fail = call->expr.mode == EVAL_ANSI;
  call->may_swell |= type_storage(call->expr.type) == STORAGE_STRING;
  call->pace.rows = UINT32_MAX;
  call->sole_column = NO_COLUMN;
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    const Expr *argument = call->expr.arguments[i];
    call->can_fail |= expr_can_fail(argument);
    call->may_swell |=
        expr_may_swell(argument) || (type_is_packed(argument->type) && !call->ignores_values);
    if (argument->kind == EXPR_CALL) {
      call->most_uses = MAX(call->most_uses, ((const Call *)argument)->most_uses);
    }
    uint32_t column = sole_column(argument);
    if (column != NO_COLUMN && column != call->sole_column) {
      call->sole_column = call->sole_column == NO_COLUMN ? column : MANY_COLUMNS;
    }
  }
}

Expr *expr_call(Context *context, const char *name, Type type, ExprList arguments, EvalMode mode,
                uint32_t host_expression) {
  const Function *function = function_find(context, name);
  Call *call = CONTEXT_NEW(context, Call, 1);
  call->expr = (Expr){.kind = EXPR_CALL,
                      .type = type,
                      .name = function->name,
                      .argument_count = arguments.count,
                      .mode = mode,
                      .host_expression = host_expression};
  call->context = context;
  call->expr.arguments = copy_of(context, arguments.items, sizeof(Expr *) * arguments.count);
  function_prepare(function, call);
  inherit_from_arguments(call);
  return &call->expr;
}

void expr_share(Expr *expr, uint32_t uses, uint32_t number) {
  Call *call = (Call *)expr;
  call->is_shared = uses > 1;
  call->shared_number = number;
  call->most_uses = MAX(call->most_uses, uses);
}

void expr_find_columns(Expr *expr, bool *columns) {
  if (expr->kind == EXPR_COLUMN) {
    columns[expr->column] = true;
  }
  if (expr->kind != EXPR_CALL || ((Call *)expr)->found_into == columns) {
    return;
  }
  ((Call *)expr)->found_into = columns;
  for (uint32_t i = 0; i < expr->argument_count; i++) {
    expr_find_columns(expr->arguments[i], columns);
  }
}

static Vector refuse_lambda(Call *call, Arena *arena, const Batch *batch) {
  (void)arena, (void)batch;
  context_raise(call->context, SERAC_ERROR_PLAN, "a lambda is not its function's last argument");
}

Expr *expr_lambda(Context *context, Expr *body) {
  Call *call = CONTEXT_NEW(context, Call, 1);
  *call = (Call){.expr = {.kind = EXPR_CALL, .type = body->type, .name = "lambda"},
                 .context = context,
                 .evaluate = refuse_lambda,
                 .body = body,
                 .can_fail = expr_can_fail(body),
                 .sole_column = NO_COLUMN};
  return &call->expr;
}

void call_require(const Call *call, bool condition) {
  if (!condition) {
    context_raise(call->context, SERAC_ERROR_PLAN, "%s is called with the wrong arguments",
                  call->expr.name);
  }
}
