/* Parquet as a scan's file format. A row group belongs to the split that holds its midpoint. */
#ifndef SERAC_PARQUET_SPLIT_READER_H
#define SERAC_PARQUET_SPLIT_READER_H

#include "parquet/binding.h"

/* The fields are for those who take whole row groups, as the GPU does. */
typedef struct {
  FileReader base;
  Projection projection;
  ParquetDialect dialect; /* may be set before the first split */
  ParquetFile *file;
  const ParquetBinding *bindings; /* in `file` */
  ParquetReader *rows;
  int64_t reported_bytes; /* the part of the total that some metrics already hold */
} ParquetSplitReader;

/* Makes a reader whose batches have up to `batch_rows` rows, or fewer if they are wide. */
FileReader *parquet_split_reader_create(Context *context, const ReadRequest *request,
                                        ParquetReadOptions options, uint32_t batch_rows);

/* The same reader, or NULL if it is another format's. */
ParquetSplitReader *parquet_split_reader_of(FileReader *reader);

#endif
