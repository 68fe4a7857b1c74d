/* Writes for tests: a host that keeps the files, plans for it, and rows to write. */
#ifndef SERAC_TESTS_WRITE_SUPPORT_H
#define SERAC_TESTS_WRITE_SUPPORT_H

#include "plan/builder.h"
#include "support.h"

enum {
  WRITE_MAX_COLUMNS = 8,
  WRITE_EARLIER_INPUT = 1,
  WRITE_LOCATION_INPUT = 2
};

/* What the host was given for one file. */
typedef struct {
  Serac__OutputStart *start;
  Serac__OutputEnd *end; /* NULL while it is open */
  uint8_t *bytes;
  size_t size;
} WrittenFile;

/* The files of the latest write, in the order opened. They die with its fixture. */
typedef struct {
  WrittenFile *files;
  uint32_t count;
  uint32_t open_count;
  uint32_t most_open;
} Written;

/* A plan, for a test to adjust before write_run. */
typedef struct {
  Fixture *fixture;
  Serac__Write write;
  Serac__DataWrite data;
  Serac__DeleteWrite deletes;
  Serac__KeyedWrite keyed;
  Serac__DataWrite equality_deletes;
  Serac__PartitionSource source;
  Serac__PartitionSource *sources[1];
  uint32_t path[1];
} WriteSetup;

/* A plan that writes nothing yet. */
WriteSetup *write_setup(Fixture *fixture);

/* Makes it write the input's first columns to data files, with field ids 1, 2, 3... */
void write_setup_data(WriteSetup *setup, Schema schema);

/* Partitions the data by one column. */
void write_setup_partition(WriteSetup *setup, uint32_t column,
                           Serac__PartitionSource__Transform transform, int32_t parameter);

/* Makes it write deletes from four columns that start at `first`, as vectors or as files. */
void write_setup_deletes(WriteSetup *setup, uint32_t first, bool vectors);

/* Makes the data's first column a key, and the column after the data the operations. */
void write_setup_keyed(WriteSetup *setup, Type key);

/* Runs the plan to its end, and checks that every file was completed. Raises. */
const Written *write_run(WriteSetup *setup, Operator *input);

/* A file's partition values, as a table's row. */
const char *written_partition(Fixture *fixture, const WrittenFile *file, Schema types);

/* Saves a file until the fixture dies, and returns its path. */
const char *written_path(Fixture *fixture, const WrittenFile *file);

#endif
