/* What a file format gives a scan. A format's struct starts with a FileReader, and reads its bytes
 * through a Source. The calls go
 *
 *   (open, then next until it returns false)*, then release. */
#ifndef SERAC_SCAN_FILE_READER_H
#define SERAC_SCAN_FILE_READER_H

#include "expr/expr.h"
#include "expr/key_filter.h"
#include "scan/columns.h"
#include "scan/file_rows.h"
#include "scan/split.h"

/* A runtime filter on a column. */
typedef struct {
  uint32_t column;
  const KeyFilter *keys;
} ColumnKeys;

/* What rows must meet. No condition can fail, so any order will do. */
typedef struct {
  ExprList conditions;
  const ColumnKeys *key_filters; /* rows that fail one need not be dropped */
  uint32_t key_filter_count;
} RowConditions;

/* Hears of each stretch of a file's rows that metadata does not rule out, before it is read. */
typedef struct {
  void (*entering)(void *state, int64_t first_row, int64_t count); /* may be NULL */
  void *state;
} RowsListener;

/* What to read from every file. Its arrays outlive the reader. */
typedef struct {
  Projection projection;
  Schema schema; /* of the projection, whose columns conditions and `output` number */
  RowConditions conditions;
  const uint32_t *output;
  uint32_t output_count;
  RowsListener listener;
} ReadRequest;

/* The types of the rows that a request asks for. */
Schema read_request_output(Context *context, const ReadRequest *request);

typedef struct FileReader FileReader;

struct FileReader {
  /* Moves to a split, which lasts while it is read. */
  void (*open)(FileReader *self, const Split *split);
  /* Sets the next rows that meet the conditions, at least one, which last while the arena does and
   * until the next call. Returns false at the split's end, and before the first split. */
  bool (*next)(FileReader *self, Arena *arena, FileRows *rows);
  /* Adds what was read and left out since the last call. */
  void (*report)(FileReader *self, SeracMetrics *metrics);
  /* Closes the file and frees the buffers. */
  void (*release)(FileReader *self);
};

#endif
