/* Parts rows by a partition spec, and writes each partition's to data files in the order given:
 *
 *   create, add*, finish.
 *
 * Clustered, it has one file open. If a partition comes back, the host sees it announced again,
 * and may refuse.
 *
 * Fanned out, the first partitions that come in bulk get a file each, and their rows go straight to
 * it. The others' rows wait in a backlog, and are written a partition at a time at the end. When
 * memory is short the backlog spills, or a row group ends early; if that one was small, the rest of
 * its partition joins the backlog. So memory never adds a file, and seldom a row group. */
#ifndef SERAC_EXEC_WRITE_DATA_WRITER_H
#define SERAC_EXEC_WRITE_DATA_WRITER_H

#include "exec/operator.h"
#include "exec/write/rolling_writer.h"
#include "iceberg/partition_field.h"

/* What to write. All that it points to must outlive the writer. */
typedef struct {
  FileSeries series;
  Schema schema;
  PartitionField *fields;
  uint32_t field_count;
  bool fan_out;
  OutputKind kind;
} DataSpec;

typedef struct DataWriter DataWriter;

/* Makes a writer, which spills on the owner's behalf. */
DataWriter *data_writer_create(const Operator *owner, DataSpec spec);

/* Returns the number of each live row's partition, as in CompletedFile, without taking the rows. */
const uint32_t *data_writer_partitions(DataWriter *writer, Arena *scratch, const Batch *rows);

/* Takes a batch's live rows, at least one. */
void data_writer_add(DataWriter *writer, Arena *scratch, const Batch *rows);

/* Writes what is left, completes the files and frees the memory. It resets the scratch. */
void data_writer_finish(DataWriter *writer, Arena *scratch);

#endif
