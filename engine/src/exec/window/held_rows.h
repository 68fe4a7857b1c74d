/* The rows that a window holds: in memory, or on disk once memory has been asked back. The calls go
 * round:
 *
 *   append*, seal, reads through cursors, clear.
 *
 * They may spill between any two of these, and keep their numbers when they do. On disk they lie in
 * pages, each column apart, so a function reads only its own columns. In memory they are one page.
 */
#ifndef SERAC_EXEC_WINDOW_HELD_ROWS_H
#define SERAC_EXEC_WINDOW_HELD_ROWS_H

#include "exec/spill/spill_file.h"
#include "vector/store.h"

typedef struct Cursor Cursor;

/* Read `row_count`; leave the rest. */
typedef struct {
  uint32_t row_count;
  Schema schema;
  RowStore recent; /* the rows after those on disk */
  SpillFile file;
  Buffer page_starts;      /* uint32_t: the first row of each page */
  Buffer block_starts;     /* uint64_t: the offset of each column of each page */
  size_t *longest_strings; /* of each column on disk */
  Cursor *cursors;
} HeldRows;

/* Successive rows of one column, flat. */
typedef struct {
  Vector values;
  uint32_t first;
  uint32_t count;
} Page;

/* A page that was read from disk. */
typedef struct {
  Page page;
  Arena arena;
  uint64_t last_use;
} LoadedPage;

/* Reads one column. Read `page` and `held`; leave the rest. */
struct Cursor {
  Page page; /* of the latest seek */
  HeldRows *held;
  uint32_t column;
  Cursor *next;
  uint64_t uses;
  uint32_t loaded_count;
  LoadedPage loaded[];
};

/* How many pages a cursor keeps, for one that moves forwards and for one that jumps about. */
enum {
  STEADY_CURSOR_PAGES = 1,
  JUMPING_CURSOR_PAGES = 4
};

/* Starts with no rows. The struct must not move, and the schema is not copied. */
void held_rows_init(HeldRows *self, const Operator *owner, Schema schema);

/* Copies rows whose columns are those of `left`, then those of `right`. */
void held_rows_append(HeldRows *self, const Batch *left, const Batch *right);

/* Whether any rows are on disk. Once they are sealed, then all are. */
static inline bool held_rows_are_spilled(const HeldRows *self) {
  return self->page_starts.size > 0;
}

/* Ends appending. */
void held_rows_seal(HeldRows *self);

/* The memory that held_rows_spill would free. */
static inline size_t held_rows_bytes(const HeldRows *self) {
  return row_store_footprint(&self->recent);
}

/* Moves the rows to disk. */
void held_rows_spill(HeldRows *self);

/* Drops the rows and their file, and keeps the memory of the store. */
void held_rows_clear(HeldRows *self);

/* Drops the rows and frees their memory. */
void held_rows_release(HeldRows *self);

/* A cursor for the rest of the task. The values of its latest `pages` pages stay where they are. */
Cursor *held_rows_cursor(HeldRows *self, uint32_t column, uint32_t pages);

/* The size of the longest string that a cursor may have to read from disk. */
static inline size_t cursor_longest_string(const Cursor *cursor) {
  return cursor->held->longest_strings[cursor->column];
}

/* The slow part of cursor_seek. */
void cursor_turn_page(Cursor *cursor, uint32_t row);

/* Moves to a row's page, and returns the row's position there. */
ALWAYS_INLINE uint32_t cursor_seek(Cursor *cursor, uint32_t row) {
  if (UNLIKELY(row - cursor->page.first >= cursor->page.count)) {
    cursor_turn_page(cursor, row);
  }
  return row - cursor->page.first;
}

/* Moves to a row's page, and returns where its value lies. */
ALWAYS_INLINE const void *cursor_value(Cursor *cursor, uint32_t row) {
  size_t position = cursor_seek(cursor, row);
  const Vector *values = &cursor->page.values;
  return (const uint8_t *)values->values + storage_width(values->storage) * position;
}

/* Moves to a row's page, and returns whether the row is null. */
ALWAYS_INLINE bool cursor_is_null(Cursor *cursor, uint32_t row) {
  uint32_t position = cursor_seek(cursor, row);
  return cursor->page.values.nulls != NULL && cursor->page.values.nulls[position];
}

#endif
