/* Tries a device before any query's rows go to it. */
#ifndef SERAC_GPU_SELF_CHECK_H
#define SERAC_GPU_SELF_CHECK_H

#include "gpu/device_slot.h"

/* Whether the slot's device gives the CPU's answers on a small file in each codec. One that passes
 * is not tried again, nor is one that gives other answers. */
bool self_check_passes(DeviceSlot *slot, char *reason);

#endif
