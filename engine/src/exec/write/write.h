/* The root of a task that writes to a table. It sends each row to the data files or to the deletes.
 */
#ifndef SERAC_EXEC_WRITE_WRITE_H
#define SERAC_EXEC_WRITE_WRITE_H

#include "exec/write/data_writer.h"
#include "exec/write/delete_writer.h"
#include "exec/write/keyed_writer.h"

/* As Write in write.proto. All that it points to must outlive the operator. */
typedef struct {
  DataSpec data;
  const uint32_t *data_columns; /* of the input; NULL if no data is written */
  const bool *is_lineage;       /* for each of them */
  DeleteSpec deletes;
  const uint32_t *delete_columns; /* NULL if no deletes are written */
  KeyedSpec keyed;
  const uint32_t *key_columns;      /* NULL unless rows are deleted by key */
  const uint32_t *equality_columns; /* those of the equality delete files */
  bool has_operations;
  uint32_t operation_column;
  bool is_paced;
} WriteSpec;

/* Makes the operator. */
Operator *write_create(Operator *input, WriteSpec spec);

#endif
