/* Gathers the positions of deleted rows, in any order, and writes them at the end:
 *
 *   create, add*, finish.
 *
 * A data file's positions are the words of a bitmap that are not zero, so they take at most 32
 * bytes a delete, and 4 bits a row of the file. They spill, and come back a file at a time. */
#ifndef SERAC_EXEC_WRITE_DELETE_WRITER_H
#define SERAC_EXEC_WRITE_DELETE_WRITER_H

#include "exec/operator.h"
#include "exec/write/rolling_writer.h"

/* The columns of the rows that a writer takes. Delete files have the first two. */
enum {
  DELETED_FILE,
  DELETED_POSITION,
  DELETED_SPEC_ID,
  DELETED_PARTITION,
  DELETED_COLUMN_COUNT
};

/* What to write, as in DeleteWrite of write.proto. */
typedef struct {
  FileSeries series; /* without a layout, deletion vectors */
  Schema schema;     /* not copied */
  bool by_file;
  bool has_earlier;
  uint32_t earlier_input;
} DeleteSpec;

typedef struct DeleteWriter DeleteWriter;

/* Makes a writer, which may spill whenever its owner may. */
DeleteWriter *delete_writer_create(const Operator *owner, DeleteSpec spec);

/* Takes a batch's live rows, at least one. */
void delete_writer_add(DeleteWriter *writer, Arena *scratch, const Batch *rows);

/* Writes the files and frees the memory. It resets the scratch. */
void delete_writer_finish(DeleteWriter *writer, Arena *scratch);

#endif
