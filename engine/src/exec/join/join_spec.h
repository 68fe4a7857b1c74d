/* What a hash join computes. The Join message in plan.proto describes it. */
#ifndef SERAC_EXEC_JOIN_JOIN_SPEC_H
#define SERAC_EXEC_JOIN_JOIN_SPEC_H

#include "exec/join/join_table.h"

/* Numbered as Join.Kind in plan.proto. */
typedef enum {
  JOIN_INNER,
  JOIN_PROBE_OUTER,
  JOIN_BUILD_OUTER,
  JOIN_FULL_OUTER,
  JOIN_PROBE_SEMI,
  JOIN_PROBE_ANTI,
  JOIN_BUILD_SEMI,
  JOIN_BUILD_ANTI,
  JOIN_NULL_AWARE_ANTI,
  JOIN_PROBE_EXISTENCE,
  JOIN_BUILD_EXISTENCE,
  JOIN_PROBE_SINGLE
} JoinKind;

/* The output column that says whether a row has a match. */
static const uint32_t JOIN_FLAG_COLUMN = UINT32_MAX;
static const Type JOIN_FLAG_TYPE = {.kind = TYPE_BOOLEAN};

/* A column of the join's own: a probe row's place among those that have spilled, else a null. */
static const uint32_t JOIN_NUMBER_COLUMN = UINT32_MAX - 1;
static const Type JOIN_NUMBER_TYPE = {.kind = TYPE_LONG};

/* What to compute. Its arrays are not copied. */
typedef struct {
  JoinKind kind;
  Operator *probe;
  ExprList probe_keys;
  Operator *build; /* NULL if the table is shared */
  ExprList build_keys;
  const JoinTable *shared;
  Expr *condition;         /* may be NULL */
  JoinBounds probe_bounds; /* over columns that the condition names */
  JoinBounds build_bounds; /* the same */
  bool pairs_in_order;     /* a probe row's pairs follow the build side's order, despite bounds */
  const uint32_t *output;
  uint32_t output_count;
  SeracBytes matched; /* a bit for each build row that counts as matched from the start */
  uint32_t host_expression;
  bool keeps_order;  /* even if it spills; not for the kinds that mark build rows */
  bool drains_probe; /* even if none of its rows can be returned */
} JoinSpec;

/* Whether a kind returns probe rows alone. */
static inline bool join_filters_probe(JoinKind kind) {
  return kind == JOIN_PROBE_SEMI || kind == JOIN_PROBE_ANTI || kind == JOIN_NULL_AWARE_ANTI ||
         kind == JOIN_PROBE_EXISTENCE;
}

/* Whether a kind returns build rows alone. */
static inline bool join_filters_build(JoinKind kind) {
  return kind == JOIN_BUILD_SEMI || kind == JOIN_BUILD_ANTI || kind == JOIN_BUILD_EXISTENCE;
}

/* Whether a kind pairs a probe row that has no match with nulls. */
static inline bool join_keeps_lone_probe_rows(JoinKind kind) {
  return kind == JOIN_PROBE_OUTER || kind == JOIN_FULL_OUTER || kind == JOIN_PROBE_SINGLE;
}

/* Whether a kind can return JOIN_FLAG_COLUMN. */
static inline bool join_has_flag(JoinKind kind) {
  return kind == JOIN_PROBE_EXISTENCE || kind == JOIN_BUILD_EXISTENCE;
}

/* Whether a kind must know, at the end, which build rows have matched. */
static inline bool join_marks_build(JoinKind kind) {
  return kind == JOIN_BUILD_OUTER || kind == JOIN_FULL_OUTER || join_filters_build(kind);
}

#endif
