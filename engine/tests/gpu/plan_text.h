/* Expressions and aggregate functions from text, as messages in the fixture's arena.
 *
 * `$n` is a column. A call is `(name:type arguments)`, with `!` after the name for ANSI mode. Its
 * type is by default a boolean for a predicate, and else that of its first argument. A literal is
 * `value:type`, written as in support.h, and has by default the type of the argument before it.
 * Types are bool, short, int, long, float, double, date, string, and d15.2 for decimals. */
#ifndef SERAC_TESTS_GPU_PLAN_TEXT_H
#define SERAC_TESTS_GPU_PLAN_TEXT_H

#include "plan.pb-c.h"
#include "support.h"

/* A list of expressions. */
typedef struct {
  Serac__Expression **items;
  size_t count;
} Parsed;

/* A zeroed message. */
#define MESSAGE_NEW(fixture, type, count)                                                          \
  ((type *)arena_allocate_zeroed(&(fixture)->arena, sizeof(type) * (count)))

/* A type's message. */
Serac__Type *type_message(Fixture *fixture, Type type);

/* Expressions with spaces between them. NULL gives none. */
Parsed parse_expressions(Fixture *fixture, Schema input, const char *text);

/* The types of some expressions. */
Schema parsed_schema(Fixture *fixture, Parsed list);

/* Calls of count, sum, min, max and first, as the aggregate functions of an aggregate. */
void parse_aggregates(Fixture *fixture, Schema input, const char *text,
                      Serac__Aggregate *aggregate);

#endif
