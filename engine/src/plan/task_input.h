/* Parses the chunks of a scan's input as FileTask messages. */
#ifndef SERAC_PLAN_TASK_INPUT_H
#define SERAC_PLAN_TASK_INPUT_H

#include "exec/scan.h"
#include "plan/builder.h"

/* Returns a scan's tasks, and points the spec's `facts` at where each one's will be. */
ScanTasks task_input_create(const Builder *builder, const Serac__Scan *message,
                            RowFinisherSpec *spec);

#endif
