/* Parses the chunks of a scan's input as FileTask messages. */
#ifndef SERAC_PLAN_SPLIT_INPUT_H
#define SERAC_PLAN_SPLIT_INPUT_H

#include "plan/builder.h"
#include "scan/table_format.h"

/* What a table format makes of a Scan message. All is NULL for one that adds nothing. */
typedef struct {
  TableFormat *format;
  /* Reads the format's own part of a task, and may add to the split. The arena holds both. */
  void (*describe)(void *state, const Serac__FileTask *message, Arena *arena, Split *split);
  void *state;
} TablePlan;

/* Returns a scan's splits. */
SplitSource split_input_create(const Builder *builder, const Serac__Scan *message, TablePlan table);

#endif
