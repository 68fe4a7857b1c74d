/* Reads delete files, one after another. */
#ifndef SERAC_ICEBERG_SCAN_DELETE_READER_H
#define SERAC_ICEBERG_SCAN_DELETE_READER_H

#include "scan/columns.h"
#include "scan/position_set.h"
#include "source/source.h"

/* A Parquet file of deletes, or one deletion vector. */
typedef struct {
  const char *location;
  const char *local_path; /* NULL unless the engine may read the file itself */
  bool is_vector;
  ByteRange vector;
  uint64_t cardinality; /* of a vector */
} DeleteFile;

/* The field ids that an equality delete compares. Position deletes have none. */
typedef struct {
  const int32_t *ids;
  uint32_t count;
} KeyIds;

/* Every column that some equality delete compares. */
typedef struct {
  const ScanColumn *columns;
  KeyIds ids; /* one for each column: that of the field that it unwraps to */
} KeyColumns;

/* Where an id is among some, or their count if it is not. */
uint32_t key_ids_find(KeyIds keys, int32_t id);

typedef struct DeleteReader DeleteReader;

/* Makes a reader. The columns outlive it. */
DeleteReader *delete_reader_create(Context *context, KeyColumns keys);

/* The type of one of the reader's key columns. */
Type delete_reader_key_type(const DeleteReader *reader, int32_t id);

/* Moves to a Parquet file. Its rows will have those keys, or without any a path and a position. */
void delete_reader_open(DeleteReader *reader, const DeleteFile *file, KeyIds keys);

/* Sets the next rows, which have no selection and last until the next call; false at the end. */
bool delete_reader_next(DeleteReader *reader, Batch *rows);

/* Adds a deletion vector's positions to a set. */
void delete_reader_vector(DeleteReader *reader, const DeleteFile *file, PositionSet *positions);

/* The latest file, to raise about, with the bytes read so far. */
const Source *delete_reader_source(const DeleteReader *reader);

/* Closes the file and frees the buffers. The reader can be used again. */
void delete_reader_release(DeleteReader *reader);

#endif
