/* Aggregates of drawn rows, and a naive reference to check them against. */
#ifndef SERAC_TESTS_AGGREGATE_CASE_H
#define SERAC_TESTS_AGGREGATE_CASE_H

#include "drawn_rows.h"
#include "exec/aggregate/aggregate.h"

enum {
  MOST_AGGREGATES = 12
};

/* Rows whose first columns are the keys, and aggregate functions of the others. */
typedef struct {
  DrawnRows rows;
  uint32_t key_count;
  AggregateCall aggregates[MOST_AGGREGATES];
  uint32_t aggregate_count;
} Case;

/* The aggregate of a case, over a fresh source. */
Operator *aggregate_case(Fixture *fixture, const Case *test, bool partial, bool may_pass);

/* The aggregate that finishes a partial one. */
Operator *merge_partial(Fixture *fixture, const Case *test, Operator *partial);

/* Adds an aggregate function of the latest column. */
void add_aggregate(Fixture *fixture, Case *test, AggregateFunction function, Type type);

/* Drains an operator, and fails unless it returns the groups that sorting finds. */
void check_groups(Fixture *fixture, Case *test, Operator *aggregate);

/* Draws one more column, in a random order and perhaps with nulls. */
void add_random_column(Fixture *fixture, Case *test, Vector pool);

/* Adds columns, and each kind of aggregate function. The last is a count without an argument. */
void add_random_aggregates(Fixture *fixture, Case *test, bool merged);

#endif
