/* Runs a program on one row group. */
#ifndef SERAC_GPU_JOB_H
#define SERAC_GPU_JOB_H

#include "gpu/chunks.h"
#include "gpu/program.h"
#include "gpu/row_groups.h"

/* Sends a row group and starts all of the kernels. The job comes with its program and its tables,
 * and leaves with the addresses of its results, which are ready once the current lane is. */
void job_start(Job *job, DeviceSlot *slot, ChunkSender *sender, Arena *arena,
               const Compiled *compiled, ScanRowGroup group);

#endif
