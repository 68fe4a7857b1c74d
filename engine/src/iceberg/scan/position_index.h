/* The positions that some delete files list, by data file. Once loaded it is read-only. */
#ifndef SERAC_ICEBERG_SCAN_POSITION_INDEX_H
#define SERAC_ICEBERG_SCAN_POSITION_INDEX_H

#include "iceberg/scan/delete_reader.h"

typedef struct {
  PositionSet positions; /* of all runs, end to end */
  Buffer runs;           /* each from one delete file for one data file, sorted by its path */
  Arena paths;
} PositionIndex;

/* Reads position delete files and vectors. If `data_file` is set, it keeps only that one's
 * positions; vectors need it, since they do not name theirs. It keeps none outside the window. */
void position_index_load(PositionIndex *index, DeleteReader *reader, const DeleteFile *files,
                         uint32_t file_count, const char *data_file, PositionWindow window);

/* Adds to a set what the first `file_count` delete files list for a data file. The set has a
 * window, and is sorted whenever it has grown to twice that. */
void position_index_collect(const PositionIndex *index, const char *data_file, uint32_t file_count,
                            PositionSet *positions);

/* Frees the memory. */
void position_index_release(PositionIndex *index);

#endif
