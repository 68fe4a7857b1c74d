/* What the operators of a stream have in common. Each one's struct starts with a StreamOperator.
 *
 * They emit just the changes that Flink's own would, row for row, so nothing downstream can tell
 * them apart. Only rows whose order Flink leaves to a hash table come in another. */
#ifndef SERAC_STREAM_OPERATOR_H
#define SERAC_STREAM_OPERATOR_H

#include "plan/builder.h"
#include "stream.pb-c.h"
#include "stream/row_writer.h"
#include "stream/state.h"

enum {
  STREAM_MOST_INPUTS = 2,
  STREAM_BATCH_ROWS = 4096
};

typedef struct StreamOperator StreamOperator;

/* Returns how many of the rows it has processed: see serac_stream_process. */
typedef uint32_t StreamProcess(StreamOperator *self, uint32_t input, const BinaryRow *rows,
                               uint32_t count);

/* Processes one row in its key's group. It returns false only if it has changed nothing. */
typedef bool KeyedStep(StreamOperator *self, StateGroup *group, BinaryRow row);

struct StreamOperator {
  const Serac__StreamOperator *message;
  const SeracStreamHost *host;
  Context *context;
  Shape inputs[STREAM_MOST_INPUTS];
  Fields keys[STREAM_MOST_INPUTS];
  Shape output;
  Arena scratch;   /* reset before each call */
  Buffer key_rows; /* of the latest stream_keys */
  Buffer results;
  uint32_t result_count;
  StateCache state;
  int64_t late_rows;
  StreamProcess *process; /* at first, one that gives each row to `step` */
  KeyedStep *step;
  void (*save)(StreamOperator *self, bool forget);          /* at first, one that saves `state` */
  void (*advance)(StreamOperator *self, int64_t watermark); /* may be NULL, as may the next */
  void (*fire)(StreamOperator *self, int64_t window_end, const BinaryRow *keys, uint32_t count);
};

/* What an operator is built from. */
typedef struct {
  const Builder *builder;
  const Serac__StreamOperator *message;
  const SeracStreamHost *host;
} StreamPlan;

/* A key with its hash. */
typedef struct {
  BinaryRow row;
  uint64_t hash;
} HashedKey;

/* A host that grants all memory. A stream's is bounded by its batches and its state's limit. */
extern const SeracHost UNBUDGETED_HOST;

/* Allocates `size` zeroed bytes that start with a ready StreamOperator. */
void *stream_operator_create(const StreamPlan *plan, size_t size, uint32_t input_count,
                             uint32_t state_count);

/* Raises unless the output has a shape's slots from `*field` on, and moves past them. */
void stream_require_output(const StreamOperator *self, uint32_t *field, const Shape *part);

/* Raises unless the output ends with `count` slots of longs or milliseconds, from `field` on. */
void stream_require_last_longs(const StreamOperator *self, uint32_t field, size_t count);

/* The keys of some rows. They last until the next call. */
HashedKey *stream_keys(StreamOperator *self, uint32_t input, const BinaryRow *rows, uint32_t count);

/* The group of keys[i]. Later ones are prefetched. */
StateGroup *stream_group(StreamOperator *self, const HashedKey *keys, uint32_t i, uint32_t count);

/* Saves and forgets the state if it has outgrown its limit. */
void stream_make_room(StreamOperator *self);

/* Counts a row that was appended to the results, and emits them once they fill a batch. */
void stream_add_result(StreamOperator *self);

/* Adds a copy of a row to the results, and after its fields a rank, unless that is zero. */
void stream_add_copy(StreamOperator *self, BinaryRow row, Change change, int64_t rank);

/* Emits the results so far. */
void stream_emit(StreamOperator *self);

/* The operators of stream.proto. */
StreamOperator *stream_calc_create(const StreamPlan *plan);
StreamOperator *stream_aggregate_create(const StreamPlan *plan);
StreamOperator *stream_window_create(const StreamPlan *plan);
StreamOperator *stream_session_create(const StreamPlan *plan);
StreamOperator *stream_keep_row_create(const StreamPlan *plan);
StreamOperator *stream_top_n_create(const StreamPlan *plan);
StreamOperator *stream_materialize_create(const StreamPlan *plan);
StreamOperator *stream_join_create(const StreamPlan *plan);

#endif
