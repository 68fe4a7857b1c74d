/* Join tables on a device. Tasks that share one on the host share its copy too, which lasts until
 * the last of them lets go. A column is copied when a task first needs it. */
#ifndef SERAC_GPU_TABLES_H
#define SERAC_GPU_TABLES_H

#include "gpu/program.h"
#include "gpu/seat.h"

/* The tables that one task uses. Start one as zeros. */
typedef struct {
  struct SharedTable *held[MAX_JOINS];
} TableHold;

/* Sets a job's tables, and their columns. What does not fit the device fails the seat. */
void tables_hold(TableHold *hold, Seat *seat, Context *context, const Compiled *compiled, Job *job);

/* Lets go of them, once the seat has no work left. The hold can be used again. */
void tables_let_go(TableHold *hold, Device *device);

#endif
