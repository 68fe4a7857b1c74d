/* Runs a partial aggregate over a scan, on a GPU or on the CPU. Its parts are as in plan_text.h. */
#ifndef SERAC_TESTS_GPU_QUERY_H
#define SERAC_TESTS_GPU_QUERY_H

#include "plan/builder.h"
#include "plan_text.h"

enum {
  QUERY_JOINS = 2,
  /* In place of a device's number. */
  ON_CPU = -1,
  UNASSIGNED = -2
};

/* A join that returns all that its kind can. */
typedef struct {
  JoinKind kind;
  const char *probe_keys; /* NULL for no join */
  const char *build_keys;
  const char *condition;
} QueryJoin;

/* The parts run in this order. Any may be NULL. */
typedef struct {
  const char *where;  /* the scan's conditions */
  const char *output; /* the columns that it returns; NULL for all */
  QueryJoin joins[QUERY_JOINS];
  const char *filter;
  const char *project;
  const char *keys;
  const char *aggregates;
} Query;

/* What a query reads. */
typedef struct {
  Schema schema;            /* with field ids from 1 */
  const char *last_default; /* the last column's, or NULL */
  Serac__FileTask **splits;
  uint32_t split_count;
  Schema built_schema;
  SharedContent tables[QUERY_JOINS]; /* one for each join */
} QueryInput;

/* Where to run. */
typedef struct {
  int device;
  const char *address; /* in place of the number, if there is one */
  uint32_t tasks;      /* zero for no limit */
  uint64_t min_rows;
} Placement;

/* What came of it. All of it lies in the fixture's arena. */
typedef struct {
  const char *rows; /* sorted; or the error, with its operands */
  bool has_failed;
  const char *note; /* empty if there is none */
  SeracMetrics scan;
  int64_t aggregated_rows;
} QueryResult;

/* A split of a whole local file. */
Serac__FileTask *whole_file(Fixture *fixture, const char *path);

/* Builds the tables of a query's joins, all from the same rows. */
void query_share(Fixture *fixture, const Query *query, Batch rows, QueryInput *input);

/* Runs a query. A fixture runs only one. */
QueryResult query_run(Fixture *fixture, const Query *query, const QueryInput *input,
                      Placement placement);

#endif
