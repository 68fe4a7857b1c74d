/* Passes rows on, and notes the statistics of a stream's event times, from which the host sets the
 * watermark. They are Spark's to the bit: in milliseconds, with a null counted as zero. */
#ifndef SERAC_EXEC_EVENT_TIMES_H
#define SERAC_EXEC_EVENT_TIMES_H

#include "exec/operator.h"

/* Where the statistics go. They mean nothing until a row has passed. */
typedef struct {
  int64_t *least;
  int64_t *greatest;
  int64_t *mean; /* the bits of a double */
} EventTimeSlots;

/* The column has 64-bit microseconds. */
Operator *event_times_create(Operator *input, uint32_t column, EventTimeSlots slots);

#endif
