/* Flink's aggregate functions, a row at a time. The engine's other accumulators take a batch and
 * give one result at the end. These give one after each row, can take a row back, and are saved in
 * the fields that Flink has for them. */
#ifndef SERAC_STREAM_ACCUMULATORS_H
#define SERAC_STREAM_ACCUMULATORS_H

#include "stream/operator.h"

/* One call's state in one group. It is new when zeroed, but for accumulators_start. */
typedef struct {
  Scalar value; /* a sum or an extreme; a text lies in the recycler */
  int64_t count;
  bool has_value;
} Cell;

typedef Serac__StreamAggregate StreamCall;

/* The calls of one operator. A group's state is a cell for each. */
typedef struct {
  StreamCall *const *calls;
  uint32_t count;
  uint32_t result_count;
  Shape input;
  Shape saved;
  StateCache *cache;
  Buffer scratch;
} Accumulators;

/* Builds them. Arguments are checked against the operator's input, unless that has accumulators. */
Accumulators accumulators_build(const StreamPlan *plan, StreamOperator *owner,
                                const Serac__StreamAggregates *message, bool reads_rows);

/* Raises unless the operator's output has the results from `*field` on, and moves past them. */
void accumulators_require_results(const Accumulators *self, const StreamOperator *owner,
                                  uint32_t *field);

/* An entry's cells. */
static inline Cell *entry_cells(const StateEntry *entry) {
  return (Cell *)entry->value;
}

/* Whether a call keeps a minimum or a maximum. */
static inline bool call_is_extreme(const StreamCall *call) {
  return call->function >= SERAC__STREAM_AGGREGATE__FUNCTION__MINIMUM;
}

/* Whether a row passes a call's filter. */
static inline bool call_takes(const Accumulators *self, const StreamCall *call, BinaryRow row) {
  return !call->has_filter || field_is_true(&self->input, row, call->filter);
}

/* Makes cells new. */
void accumulators_start(const Accumulators *self, Cell *cells);

/* The cells of an entry, which are made if its value is empty. Notes that they change. */
Cell *accumulators_open(const Accumulators *self, StateEntry *entry);

/* Frees what cells own. */
void accumulators_release(const Accumulators *self, Cell *cells);

/* Adds a row to a cell, or takes it back, whatever the filter says. Not for an extreme that
 * retracts. */
void cell_apply(const Accumulators *self, const StreamCall *call, Cell *cell, BinaryRow row);

/* Whether a value should replace an extreme's. */
bool cell_is_beaten(const StreamCall *call, const Cell *cell, Scalar value);

/* Gives a cell a copy of a value, or none if that is NULL. */
void cell_assign(const Accumulators *self, const StreamCall *call, Cell *cell, const Scalar *value);

/* Adds the rows that other cells have seen. */
void accumulators_merge(const Accumulators *self, Cell *cells, const Cell *others);

/* Puts the results. */
void accumulators_put_results(const Accumulators *self, const Cell *cells, RowWriter *writer);

/* Puts the fields that Flink saves. */
void accumulators_put_saved(Accumulators *self, const Cell *cells, RowWriter *writer);

/* Reads those fields from `field` on. Texts stay in the row, so the cells own nothing. */
void accumulators_read_saved(const Accumulators *self, const Shape *shape, BinaryRow row,
                             uint32_t field, Cell *cells);

/* Turns an entry's value from Flink's row into cells. */
void accumulators_adopt(Accumulators *self, StateEntry *entry);

/* Appends an entry's cells as Flink's row. */
void accumulators_encode(Accumulators *self, const StateEntry *entry, Buffer *out);

#endif
