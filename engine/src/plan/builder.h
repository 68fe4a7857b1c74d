/* Turns plan messages into operators. A message outlives what is built from it. Anything wrong
 * with one raises SERAC_ERROR_PLAN. */
#ifndef SERAC_PLAN_BUILDER_H
#define SERAC_PLAN_BUILDER_H

#include "exec/aggregate/aggregate.h"
#include "exec/join/join_spec.h"
#include "exec/shuffle/block_writer.h"
#include "expr/expr.h"
#include "expr/key_filter.h"
#include "plan.pb-c.h"

/* What a SeracShared holds: one of the three. */
typedef struct {
  const JoinTable *join_table;
  const KeyFilter *key_filter;
  const struct SharedDeletes *deletes;
} SharedContent;

/* A node whose operator someone above it wants. */
typedef struct {
  const Serac__Node *node;
  Operator *built;
} Watch;

/* One of the plan's calls, which is built when it is first used. */
typedef struct {
  const Serac__Subexpression *message; /* NULL while it is being built, and afterwards */
  Expr *built;
  Schema input;
} Subexpression;

/* The state of building one task. */
typedef struct {
  Execution *execution;
  Context *context;
  const SharedContent *shared;
  uint32_t shared_count;
  SeracMetrics *metrics;
  uint32_t metric_count;
  Subexpression *subexpressions;
  uint32_t subexpression_count;
  const Serac__Gpu *gpu; /* NULL for the CPU alone */
  Watch *watch;          /* may be NULL */
} Builder;

/* Raises, naming what was expected, unless the condition holds. */
void builder_require(const Builder *builder, bool condition, const char *expected);

/* One of the task's shared objects. */
SharedContent builder_shared(const Builder *builder, uint32_t index);

/* A type. */
Type build_type(const Builder *builder, const Serac__Type *message);

/* A list of types. */
Schema build_schema(const Builder *builder, Serac__Type *const *messages, size_t count);

/* An optional field of bytes as a value: its data is NULL only if the field is absent. */
SeracBytes build_value(bool present, ProtobufCBinaryData bytes);

/* An expression over the columns of `input`. */
Expr *build_expression(const Builder *builder, const Serac__Expression *message, Schema input);

/* Expressions over the columns of `input`. */
ExprList build_expressions(const Builder *builder, Serac__Expression *const *messages, size_t count,
                           Schema input);

/* A tree of operators. */
Operator *build_operator(const Builder *builder, const Serac__Node *message);

/* A scan of files. */
Operator *build_scan(const Builder *builder, const Serac__Scan *message);

/* What a hash aggregate computes. */
AggregateSpec build_aggregate_spec(const Builder *builder, const Serac__Aggregate *message,
                                   Schema input);

/* An aggregate with its input, which use a GPU if they can. */
Operator *build_gpu_aggregate(const Builder *builder, const Serac__Node *node);

/* A hash aggregate. */
Operator *build_aggregate(const Builder *builder, const Serac__Aggregate *message, Operator *input);

/* Window functions over sorted input. */
Operator *build_window(const Builder *builder, const Serac__Window *message, Operator *input);

/* Several choices of each row's columns. */
Operator *build_expand(const Builder *builder, const Serac__Expand *message, Operator *input);

/* A generator. */
Operator *build_generate(const Builder *builder, const Serac__Generate *message, Operator *input);

/* The clauses of a MERGE. */
Operator *build_merge_rows(const Builder *builder, const Serac__MergeRows *message,
                           Operator *input);

/* What a hash join computes. */
JoinSpec build_join_spec(const Builder *builder, const Serac__Join *message, Operator *probe,
                         Operator *build);

/* A hash join, which leaves `build` unread if the task has a shared table for it. */
Operator *build_join(const Builder *builder, const Serac__Join *message, Operator *probe,
                     Operator *build);

/* Drains `input` into a join table or a key filter. */
SharedContent build_shared(const Builder *builder, const Serac__SharedBuild *message,
                           Operator *input);

/* A sort or a top-K. */
Operator *build_sort(const Builder *builder, const Serac__Sort *message, Operator *input);

/* A write to an Iceberg table. */
Operator *build_write(const Builder *builder, const Serac__Write *message, Operator *input);

/* The writer at the root of a shuffle or broadcast stage. */
BlockWriter *build_block_writer(const Builder *builder, const Serac__Partitioning *message,
                                Operator *input);

/* The maker of the batches that go to Python. */
Operator *build_gather(const Builder *builder, const Serac__Gather *message, Operator *input);

/* A reader of Arrow batches. */
Operator *build_arrow_source(const Builder *builder, const Serac__ArrowSource *message);

/* A reader of encoded blocks. */
Operator *build_block_source(const Builder *builder, const Serac__Source *message);

#endif
