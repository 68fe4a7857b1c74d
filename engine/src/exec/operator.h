/* Operators form a tree that is pulled from its root, a batch at a time. An operator's struct
 * starts with an Operator. All of them die with the task's context, but one that holds much
 * memory frees it when it reaches its end. */
#ifndef SERAC_EXEC_OPERATOR_H
#define SERAC_EXEC_OPERATOR_H

#include "vector/pace.h"
#include "vector/vector.h"

/* Switches for hash-table layouts, as in plan.proto. */
typedef struct {
  bool dense_keys;
  bool packed_keys;
  bool prefetch;
  bool partitioning;
} TableOptions;

typedef struct Operator Operator;

/* What the operators of one task have in common. */
typedef struct {
  Context *context;
  uint32_t batch_rows; /* the most live rows in a batch: 1 to 65,536 */
  TableOptions tables;
  int64_t timed_nanoseconds;  /* time already booked to some operator */
  size_t spill_threshold;     /* whatever holds this many bytes spills; zero for no limit */
  struct HolderLink *holders; /* see memory.h */
  Operator *running;          /* the innermost that is being pulled, if any */
  SeracMetrics *payer;        /* whose memory is being allocated; NULL before the first pull */
  int64_t paid_bytes;         /* memory already booked to some payer */
  bool is_spilling;
  size_t spilled_memory_bytes; /* that holders have freed */
  uint32_t spill_file_count;
  const char *gpu_note; /* see serac_task_gpu_note */
} Execution;

/* Fills `batch` and returns true, or returns false at the end. A batch may have no rows. */
typedef bool OperatorStep(Operator *self, Batch *batch);

struct Operator {
  Execution *execution;
  Context *context;
  Schema schema;
  OperatorStep *step;
  Arena scratch;             /* reset before each step */
  SeracMetrics *metrics;     /* never NULL; operator_next keeps the rows, time and bytes */
  bool has_slot;             /* the host reads its metrics */
  SeracMetrics *payer;       /* the metrics of the nearest operator with a slot, from this one up */
  bool counts_own_bytes;     /* set by an operator that adds to metrics->bytes itself */
  const SeracError *failure; /* what its rows end with, if anything: see operator_fail */
  bool finished;
  bool is_lending; /* its latest batch may still be in use */
  Batch batch;
  uint32_t left_rows; /* that follow those of `batch` in its columns: see operator_take_only */
  Pace reader_pace;   /* see paced_keys.h */
};

/* Allocates `size` zeroed bytes that start with a ready Operator. The schema is not copied. */
void *operator_create(Execution *execution, size_t size, Schema schema, OperatorStep *step);

/* The next batch, which has rows, or NULL from the end on. It lasts until the next call. Its nested
 * values are packed. */
const Batch *operator_next(Operator *self);

/* The same, but nested values may be columnar, as a step may return them: see nested.h. */
const Batch *operator_next_columnar(Operator *self);

/* Shortens the latest batch to its first `count` rows. The next batch has the others. */
void operator_take_only(Operator *self, uint32_t count);

/* Ends an operator's rows with an error. Spark works a row at a time, so the rows before the one
 * that failed go out first, and a LIMIT may be content with those. The error is raised when the
 * step has returned false. */
void operator_fail(Operator *self, SeracError error);

/* As operator_next and its twin, for an operator that passes rows on as they come. If the input
 * ends with a failure, that becomes the operator's own and is not raised yet. */
const Batch *operator_relay(Operator *self, Operator *input);
const Batch *operator_relay_columnar(Operator *self, Operator *input);

#endif
