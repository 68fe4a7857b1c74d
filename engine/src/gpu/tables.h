/* Join tables on a device. Tasks that share one on the host share its copy too, which lasts until
 * the last of them lets go. A column is copied when a task first needs it. */
#ifndef SERAC_GPU_TABLES_H
#define SERAC_GPU_TABLES_H

#include "gpu/device_slot.h"
#include "gpu/program.h"

/* The tables that one task uses. Start one as zeros. */
typedef struct {
  struct SharedTable *held[MAX_JOINS];
} TableHold;

/* Sets a job's tables, and their columns. What does not fit the device fails the slot. */
void tables_hold(TableHold *hold, DeviceSlot *slot, Context *context, const Compiled *compiled,
                 Job *job);

/* Lets go of them, once the slot has no work left. The hold can be used again. */
void tables_let_go(TableHold *hold, Device *device);

#endif
