/* The operator that reads blocks. */
#ifndef SERAC_EXEC_SHUFFLE_BLOCK_SOURCE_H
#define SERAC_EXEC_SHUFFLE_BLOCK_SOURCE_H

#include "exec/operator.h"

/* Returns, in order, the rows of one of the host's inputs. Each chunk is any number of whole
 * blocks. Large blocks are cut into batches, and small ones are merged. */
Operator *block_source_create(Execution *execution, Schema schema, uint32_t input,
                              bool reads_ahead);

#endif
