/* The ids by which a MERGE notices that a row of its target has matched twice. */
#ifndef SERAC_EXEC_MERGE_ROW_IDS_H
#define SERAC_EXEC_MERGE_ROW_IDS_H

#include "exec/operator.h"

/* Adds a column of consecutive longs. The first chunk of the host's input `start` is the first. */
Operator *row_ids_create(Operator *input, uint32_t start);

#endif
