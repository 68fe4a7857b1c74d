/* The deleted positions of the data file that a scan is reading.
 *
 * Only those in a window of rows are held, so memory is bounded however many there are. When the
 * reader leaves the window, the deletes are read again for the next. Most files fit in the first.
 */
#ifndef SERAC_ICEBERG_SCAN_DELETED_POSITIONS_H
#define SERAC_ICEBERG_SCAN_DELETED_POSITIONS_H

#include "iceberg/scan/delete_set.h"

enum {
  POSITION_WINDOW_ROWS = 1 << 25
};

/* Start one zeroed, but for `set.words.context`. Read `set` and take from `applied`. */
typedef struct {
  PositionSet set; /* sorted */
  int64_t applied; /* positions in the stretches that were entered */
  DeleteReader *reader;
  const char *data_file;
  DeleteList list;
  uint64_t counted_end; /* of the latest stretch, the rows up to here are in `applied` */
  uint64_t stretch_end;
} DeletedPositions;

/* Moves to a data file, and reads the first window. The arguments last while the file is read, and
 * the list's equality deletes are passed over. Only a list with own groups needs a reader. */
void deleted_positions_start(DeletedPositions *self, DeleteReader *reader, const char *data_file,
                             DeleteList list);

/* Notes that the reader has come to a stretch of rows, at least one. */
void deleted_positions_enter(DeletedPositions *self, int64_t first_row, int64_t count);

/* Whether the set has all the deleted positions of that stretch. */
static inline bool deleted_positions_are_whole(const DeletedPositions *self) {
  return self->counted_end == self->stretch_end;
}

/* As position_set_lacks, for rows of that stretch that follow any given before. */
uint8_t *deleted_positions_live(DeletedPositions *self, Arena *arena, const FileRows *rows);

#endif
