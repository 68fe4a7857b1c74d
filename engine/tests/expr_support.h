/* Builds expressions for tests, and checks them on every form that their input can take. */
#ifndef SERAC_TESTS_EXPR_SUPPORT_H
#define SERAC_TESTS_EXPR_SUPPORT_H

#include "expr/expr.h"
#include "support.h"

#define T_BYTE ((Type){.kind = TYPE_BYTE})
#define T_SHORT ((Type){.kind = TYPE_SHORT})
#define T_BINARY ((Type){.kind = TYPE_BINARY})

enum {
  TEST_HOST_EXPRESSION = 7
};

/* A call as TEST_HOST_EXPRESSION. Like the macros below, it needs a variable named `fixture`. */
#define CALL_IN(mode, name, type, ...)                                                             \
  expr_call(fixture->context, name, type,                                                          \
            (ExprList){(Expr *[]){__VA_ARGS__}, COUNT_OF(((Expr *[]){__VA_ARGS__}))}, mode,        \
            TEST_HOST_EXPRESSION)
#define CALL(name, type, ...) CALL_IN(EVAL_LEGACY, name, type, __VA_ARGS__)
#define COLUMN(type, index) expr_column(fixture->context, type, index)
#define LITERAL(type, text) parse_literal(fixture, type, text)

/* A literal, written as a table's values are. */
Expr *parse_literal(Fixture *fixture, Type type, const char *text);

/* Checks an expression's values on a table whose columns are flat, selected, dictionaries and
 * constants, with extreme values in all the places that must not matter, with and without vector
 * code. A boolean expression is also checked as a filter. */
void check_values(Fixture *fixture, Expr *expr, Schema schema, const char *table,
                  const char *expected);

/* The same for a function of all the table's columns. */
void check_function(Fixture *fixture, const char *name, EvalMode mode, Type type, Schema schema,
                    const char *table, const char *expected);

/* Whether evaluating an expression on a table raises SERAC_ERROR_VALUE as TEST_HOST_EXPRESSION. */
bool raises_on(Fixture *fixture, Expr *expr, Schema schema, const char *table);

/* Checks that a function fails on a row under ANSI, is null under TRY, and has its legacy value. */
void check_failure(Fixture *fixture, const char *name, Type type, Schema schema, const char *row,
                   const char *legacy);

#endif
