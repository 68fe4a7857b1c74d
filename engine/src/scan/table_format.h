/* What a table format adds to the rows of its files, such as deletes and computed columns. A
 * format's struct starts with a TableFormat. It is made before the file reader, and turns the
 * scan's request into what it needs from that. */
#ifndef SERAC_SCAN_TABLE_FORMAT_H
#define SERAC_SCAN_TABLE_FORMAT_H

#include "scan/position_set.h"
#include "scan/split.h"

typedef struct TableFormat TableFormat;

struct TableFormat {
  Schema schema;         /* of the finished rows */
  bool computes_columns; /* some column's values are not those that the file reader gives */
  /* Moves to a split, before its file is opened. */
  void (*start)(TableFormat *self, const Split *split);
  /* Turns a file's rows into the table's, perhaps none, with no selection. */
  Batch (*finish)(TableFormat *self, Arena *arena, const FileRows *rows);
  /* The deleted rows of the stretch that the reader last entered, sorted; or NULL if no set of
   * positions can say which they are. */
  const PositionSet *(*deleted)(const TableFormat *self);
  /* Adds what was read and left out since the last call. */
  void (*report)(TableFormat *self, SeracMetrics *metrics);
  /* Frees the buffers. */
  void (*release)(TableFormat *self);
};

#endif
