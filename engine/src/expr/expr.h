/* Expression graphs and their evaluation, with Spark's semantics.
 *
 * A graph belongs to one task, and its nodes may keep state between batches. Results are dense: row
 * i of a result belongs to the batch's i-th live row. Only live rows are evaluated, and a branch
 * sees only the rows that reach it, so a row that Spark skips never fails. evaluation.h says what
 * becomes of a row that does. */
#ifndef SERAC_EXPR_EXPR_H
#define SERAC_EXPR_EXPR_H

#include "expr/evaluation.h"
#include "expr/meaning.h"

/* Numbered as EvalMode in plan.proto. */
typedef enum {
  EVAL_LEGACY,
  EVAL_ANSI,
  EVAL_TRY
} EvalMode;

typedef enum {
  EXPR_COLUMN,
  EXPR_LITERAL,
  EXPR_CALL
} ExprKind;

/* A node. Other parts of the engine may read these fields, to prune for instance. */
typedef struct Expr {
  ExprKind kind;
  Type type;
  uint32_t column;  /* EXPR_COLUMN */
  Vector literal;   /* EXPR_LITERAL: a constant vector */
  const char *name; /* EXPR_CALL, as are the rest */
  Meaning meaning;
  struct Expr **arguments;
  uint32_t argument_count;
  EvalMode mode;
  uint32_t host_expression;
} Expr;

/* Expressions that are evaluated together on each batch. */
typedef struct {
  Expr **items;
  uint32_t count;
} ExprList;

/* A reference to a batch's column. */
Expr *expr_column(Context *context, Type type, uint32_t column);

/* A literal with a copy of `value`, or a null if its data is NULL. */
Expr *expr_literal(Context *context, Type type, SeracBytes value);

/* A call of a function by name, with a copy of the list of arguments. Raises SERAC_ERROR_PLAN for
 * an unknown function or the wrong arguments. Only a call in ANSI mode can fail, and only trees
 * that cannot get every shortcut, so hosts ask for that mode only where it matters. */
Expr *expr_call(Context *context, const char *name, Type type, ExprList arguments, EvalMode mode,
                uint32_t host_expression);

/* Declares how many times a new call will be used. If more than once, an evaluation computes it
 * once for each row, and keeps its values under `number`, which is small and its own. */
void expr_share(Expr *expr, uint32_t uses, uint32_t number);

/* Sets the entry of each column that an expression names. */
void expr_find_columns(Expr *expr, bool *columns);

/* An argument that holds an expression over other columns than its batch's, and so names none of
 * them. Only a higher-order function can evaluate it. */
Expr *expr_lambda(Context *context, Expr *body);

/* The value for each live row, in any form. It lasts while the arena and the batch do, and until
 * the expression is next evaluated. */
Vector expr_evaluate(Expr *expr, Arena *arena, const Batch *batch);

/* The same, but nested values may be columnar (see nested.h), whereas above they are packed. Both
 * take batches with either kind. */
Vector expr_evaluate_columnar(Expr *expr, Arena *arena, const Batch *batch);

/* The values of all the expressions. */
Vector *expr_evaluate_list(ExprList list, Arena *arena, const Batch *batch);

/* Narrows the batch's selection to the rows where a boolean expression is true. The selection may
 * be left NULL if that is all of them. Only the columns that the expression names are touched. */
void expr_filter(Expr *expr, Arena *arena, Batch *batch);

#endif
