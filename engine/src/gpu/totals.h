/* What a device has found in a row group, as rows for an aggregate on the CPU.
 *
 * A row has the keys, and for each aggregate function a total that stands for any number of scanned
 * rows. Sums of doubles depend on their order, so each of their addends comes back in a row of its
 * own. */
#ifndef SERAC_GPU_TOTALS_H
#define SERAC_GPU_TOTALS_H

#include "exec/aggregate/aggregate.h"
#include "gpu/device_slot.h"

/* Start one with its first three fields. */
typedef struct {
  Arena arena;
  const AggregateSpec *spec;
  Schema schema;
  UInt128 bounds[MAX_AGGREGATES]; /* of the sums of the magnitudes in all row groups so far */

  Status status;
  Batch groups;
  uint32_t next_group;
  const uint32_t *row_groups; /* as in a job, as is the next */
  const double *addends[MAX_AGGREGATES];
  uint32_t row_count; /* zero without sums of doubles */
  uint32_t next_row;
} Totals;

/* Waits for a job and fetches its results, or fails the slot if they do not count. Raises if the
 * task lacks the memory for them. */
void totals_fetch(Totals *totals, DeviceSlot *slot, const Job *job);

/* Sets up to `most` of the rows that were fetched, perhaps none, or returns false at their end. */
bool totals_next(Totals *totals, Arena *arena, uint32_t most, Batch *batch);

#endif
