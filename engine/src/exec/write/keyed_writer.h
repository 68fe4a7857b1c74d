/* Writes a stream of changes to rows that have keys:
 *
 *   create, add*, finish.
 *
 * An equality delete does not reach the data files of its own commit. So the writer remembers where
 * it put each key's latest row, and deletes that one by its position; only a key that it does not
 * hold goes to an equality delete file. The keys cannot spill. */
#ifndef SERAC_EXEC_WRITE_KEYED_WRITER_H
#define SERAC_EXEC_WRITE_KEYED_WRITER_H

#include "exec/write/data_writer.h"

/* What to write, as in KeyedWrite of write.proto. All that it points to must outlive the writer. */
typedef struct {
  DataSpec data;
  DataSpec equality_deletes;
  FileSeries position_deletes; /* without a layout, deletion vectors */
  Schema keys;
  uint32_t location_input;
} KeyedSpec;

/* Three views of the same live rows, at least one, and what each row does. */
typedef struct {
  Batch data;
  Batch equality_deletes;
  Batch keys;
  const uint8_t *deletes; /* whether it deletes the earlier rows of its key */
  const uint8_t *inserts; /* whether it is then written; it replaces one from this writer anyway */
} Changes;

typedef struct KeyedWriter KeyedWriter;

/* Makes a writer, which spills on the owner's behalf. */
KeyedWriter *keyed_writer_create(const Operator *owner, KeyedSpec spec);

/* Applies changes in their order. */
void keyed_writer_add(KeyedWriter *writer, Arena *scratch, const Changes *changes);

/* Completes the files and frees the memory. It resets the scratch. */
void keyed_writer_finish(KeyedWriter *writer, Arena *scratch);

#endif
