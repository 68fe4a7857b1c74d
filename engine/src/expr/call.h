/* What lies behind a call node, and how a function makes itself known.
 *
 * A function is a row in its family's table. The row, or its `prepare`, checks the arguments once
 * and sets either `kernel` (null in, null out: see kernel.h) or `evaluate`, if it treats nulls
 * itself or decides which rows reach its arguments. */
#ifndef SERAC_EXPR_CALL_H
#define SERAC_EXPR_CALL_H

#include "expr/expr.h"
#include "vector/pace.h"

typedef struct Call Call;
typedef struct Invocation Invocation;
typedef struct DictionaryCache DictionaryCache;

/* Computes a strict function on flat and constant operands. */
typedef void (*Kernel)(Invocation *invocation);

/* Values of `sole_column` that name no column. */
static const uint32_t NO_COLUMN = UINT32_MAX;
static const uint32_t MANY_COLUMNS = UINT32_MAX - 1;

/* Every Expr of kind EXPR_CALL is one of these. No hook is given an empty batch. */
struct Call {
  Expr expr;
  Context *context;
  int variant; /* from the function's row */
  Kernel kernel;
  uint32_t operand_count; /* how many arguments the kernel gets; `prepare` may lower it */
  Vector (*evaluate)(Call *call, Arena *arena, const Batch *batch);
  /* Optional shortcuts for expr_test and expr_filter. */
  const uint8_t *(*test)(Call *call, Arena *arena, const Batch *batch);
  void (*filter)(Call *call, Arena *arena, Batch *batch);
  const void *state;   /* whatever `prepare` worked out */
  Expr *body;          /* of a lambda */
  bool can_fail;       /* this call or one beneath it is in ANSI mode */
  bool divisor_first;  /* Spark evaluates the right operand first, and may stop at a zero */
  bool ignores_values; /* only nullness matters, so a dictionary saves nothing */
  bool reads_children; /* the kernel's operands may be columnar: see nested.h */
  bool may_swell;      /* this call or one beneath it may take far more memory than its input */
  Pace pace;           /* see slices.h */
  bool is_shared;      /* see shared_values.h, as for the next */
  uint32_t shared_number;
  uint32_t most_uses;     /* of this call or one beneath it */
  const bool *found_into; /* the columns of the latest expr_find_columns that came here */
  uint32_t sole_column;
  DictionaryCache *cache; /* made on first use */
};

/* The arity of a function that may have no arguments at all. */
#define ANY_ARITY SIZE_MAX

/* A row of a family's table, which ends with a row of zeros. */
typedef struct {
  const char *name;
  size_t arity;                /* the number of arguments; zero for one or more */
  void (*prepare)(Call *call); /* may be NULL */
  int variant;                 /* tells apart functions that share `prepare` */
  Meaning meaning;
  /* A letter for each operand, then a colon and one for the result: b, i, l, f, d or s for what is
   * stored as a boolean, int, long, float, double or string; n for any of the first five; and a
   * for an array of strings. Further arguments are literals for `prepare`. May be NULL. */
  const char *signature;
  Kernel kernel; /* unless `prepare` chooses one */
} Function;

/* The entry of a function. Raises SERAC_ERROR_PLAN if there is none. */
const Function *function_find(Context *context, const char *name);

/* Checks a call's arguments against the entry, and makes it ready to run. */
void function_prepare(const Function *function, Call *call);

/* Raises SERAC_ERROR_PLAN unless the call's arguments and type are as the function needs them. */
void call_require(const Call *call, bool condition);

/* The type of an argument. */
static inline Type argument_type(const Call *call, uint32_t index) {
  return call->expr.arguments[index]->type;
}

/* Whether values of two types can be compared or mixed as they are stored. */
static inline bool types_match(Type left, Type right) {
  return left.kind == right.kind && left.scale == right.scale;
}

/* Whether the expression may fail on a row. */
static inline bool expr_can_fail(const Expr *expr) {
  return expr->kind == EXPR_CALL && ((const Call *)expr)->can_fail;
}

/* Whether a row may take far more memory while the tree is evaluated than its columns do. */
static inline bool expr_may_swell(const Expr *expr) {
  return expr->kind == EXPR_CALL && ((const Call *)expr)->may_swell;
}

/* A byte for each live row: 1 where a boolean expression is true, 0 where it is false or null. */
const uint8_t *expr_test(Expr *expr, Arena *arena, const Batch *batch);

/* The values of an expression, with a null and no evaluation wherever the mask is set. */
Vector expr_evaluate_unless(Expr *expr, Arena *arena, const Batch *batch, const uint8_t *skipped);

/* The values of a lambda's body for the `inner` rows, which may be columnar. If row i fails, so
 * does row rows[i] of the `outer` batch, or with `rows` NULL each of its rows. */
Vector lambda_evaluate(Expr *body, Arena *arena, const Batch *inner, const Batch *outer,
                       const uint32_t *rows);

/* Reports that a live row fails on the first operand alone, which has a value for each. */
void call_fail(const Call *call, Arena *arena, const Batch *batch, uint32_t row, Vector operand);

/* Leaves all of a batch's rows to the host: the call must lie beneath "deferred". It must still
 * return values that are safe to read. */
void call_defer(const Call *call, Arena *arena, const Batch *batch);

/* Evaluates a call from its arguments, without looking for a dictionary. */
Vector call_evaluate(Call *call, Arena *arena, const Batch *batch);

#endif
