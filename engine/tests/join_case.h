/* Random joins, and their answers by nested loops that work a row at a time, as Spark does. */
#ifndef SERAC_TESTS_JOIN_CASE_H
#define SERAC_TESTS_JOIN_CASE_H

#include "drawn_rows.h"
#include "exec/join/join.h"

/* What a case asks of the two sides' numbers. */
typedef enum {
  CONDITION_NONE,
  CONDITION_LESS,     /* the probe side's is less than the build side's */
  CONDITION_DIVIDING, /* their sum is positive, which fails where it is zero */
  /* These have bounds, and their pairs come in another order unless the case asks. */
  CONDITION_BOUNDED, /* CONDITION_LESS, of any type */
  CONDITION_OVERLAP, /* and the probe side's last column is at least the build side's */
  CONDITION_COUNT
} Condition;

/* Each side has its keys, then a number for the condition, then a column to carry. */
typedef struct {
  JoinKind kind;
  uint32_t key_count;
  Condition condition;
  bool shared;
  bool pairs_in_order;
  uint8_t matched_before; /* a bit for each of the first build rows */
  DrawnRows probe;
  DrawnRows build;
  uint32_t output[2 * DRAWN_COLUMNS];
  uint32_t output_count;
} JoinCase;

/* The rows up to the end, or up to a failure on a value. */
typedef struct {
  const char *rows;
  uint32_t row_count;
  bool fails;
} JoinAnswer;

/* A call with two arguments, in ANSI mode. */
Expr *binary_call(Fixture *fixture, const char *name, Type type, Expr *left, Expr *right);

/* A join on each side's first columns, with no output yet. */
JoinSpec join_on_first(Fixture *fixture, JoinKind kind, Operator *probe, Operator *build,
                       uint32_t key_count);

/* Draws one more column for each side. */
void join_case_add_column(Fixture *fixture, JoinCase *test, Vector pool);

/* A case of up to 200 rows a side. */
JoinCase join_case_random(Fixture *fixture, JoinKind kind);

/* The engine's join for a case, which must outlive it. */
JoinSpec join_case_spec(Fixture *fixture, const JoinCase *test);

/* The right answer, in the order of a join that does not spill, or sorted as text. */
JoinAnswer join_case_expected(Fixture *fixture, const JoinCase *test, Schema schema, bool sorted);

/* Drains an operator. */
JoinAnswer join_answer(Fixture *fixture, Operator *join, bool sorted);

#endif
