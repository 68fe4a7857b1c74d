/* Columns whose values follow from a task's seed and from each row's place in the task. */
#ifndef SERAC_EXEC_DRAW_H
#define SERAC_EXEC_DRAW_H

#include "exec/operator.h"

/* Numbered as Draw.Kind in plan.proto. */
typedef enum {
  DRAW_ROW_ID,    /* consecutive longs, from the seed */
  DRAW_PARTITION, /* the seed, as an int */
  DRAW_UNIFORM,   /* doubles in [0, 1) */
  DRAW_NORMAL,    /* doubles, whose last bits may differ from Spark's */
  DRAW_UUID       /* strings */
} DrawKind;

/* Adds a column. The first chunk of the host's input `seeds` is the seed. */
Operator *draw_create(Operator *input, DrawKind kind, uint32_t seeds);

#endif
