#include "exec/window/held_rows.h"

#include "exec/aggregate/accumulator.h"
#include "exec/shuffle/block.h"
#include "exec/spill/spill_run.h"
#include "vector/batch_bytes.h"

enum {
  /* A page has this much for the average column, so that its index stays small beside it. */
  COLUMN_PAGE_BYTES = 32 << 10,
  /* Only turning a page notices a cancellation, and a pass over more rows would take too long. */
  MOST_RECENT_ROWS = 1 << 26
};

void held_rows_init(HeldRows *self, const Operator *owner, Schema schema) {
  Context *context = owner->context;
  *self = (HeldRows){.schema = schema,
                     .file = {.execution = owner->execution, .owner = owner},
                     .page_starts.context = context,
                     .block_starts.context = context,
                     .longest_strings = CONTEXT_NEW(context, size_t, schema.count)};
  row_store_init(&self->recent, context, schema);
}

void held_rows_append(HeldRows *self, const Batch *left, const Batch *right) {
  if (left->row_count > STORE_MAX_ROWS - self->row_count) {
    context_raise(self->recent.context, SERAC_ERROR_MEMORY,
                  "a window's partition cannot have more than %u rows", STORE_MAX_ROWS);
  }
  row_store_append_beside(&self->recent, left, right);
  self->row_count += left->row_count;
  if (self->recent.row_count >= MOST_RECENT_ROWS) {
    held_rows_spill(self);
  }
}

void held_rows_seal(HeldRows *self) {
  if (held_rows_are_spilled(self)) {
    held_rows_spill(self);
  }
}

static void forget_pages(HeldRows *self) {
  for (Cursor *cursor = self->cursors; cursor != NULL; cursor = cursor->next) {
    cursor->page.count = 0;
    for (uint32_t i = 0; cursor->uses > 0 && i < cursor->loaded_count; i++) {
      cursor->loaded[i].page.count = 0;
      cursor->loaded[i].last_use = 0;
      arena_release(&cursor->loaded[i].arena);
    }
    cursor->uses = 0;
  }
}

static void note_longest_strings(HeldRows *self, const Batch *rows) {
  for (uint32_t column = 0; column < rows->column_count; column++) {
    const StringView *strings = rows->columns[column].values;
    size_t *longest = &self->longest_strings[column];
    for (size_t i = 0; rows->columns[column].storage == STORAGE_STRING && i < rows->row_count;
         i++) {
      *longest = MAX(*longest, strings[i].size);
    }
  }
}

/* Writes a block for each column, all at once. */
static void write_page(HeldRows *self, BlockOutput *output, Buffer *page, const Batch *rows,
                       uint32_t first, uint32_t count) {
  page->size = 0;
  for (uint32_t i = 0; i < rows->column_count; i++) {
    *(uint64_t *)buffer_extend(&self->block_starts, sizeof(uint64_t)) =
        self->file.size + page->size;
    Vector column = vector_slice(&rows->columns[i], first);
    SeracBytes block = block_encode(output, &(Batch){&column, 1, count, NULL});
    buffer_append(page, block.data, block.size);
  }
  spill_file_append(&self->file, (SeracBytes){page->data, page->size});
  *(uint32_t *)buffer_extend(&self->page_starts, sizeof(uint32_t)) =
      self->row_count - rows->row_count + first;
}

void held_rows_spill(HeldRows *self) {
  Context *context = self->recent.context;
  BlockOutput output = {.bytes.context = context, .scratch.context = context, .compress = true};
  Buffer page = {.context = context};
  Batch rows = row_store_batch(&self->recent);
  uint32_t most_rows = MIN(self->file.execution->batch_rows, BLOCK_MAX_ROWS);
  size_t most_bytes = MIN((size_t)COLUMN_PAGE_BYTES * rows.column_count, BATCH_MAX_BYTES);
  for (uint32_t first = 0; first < rows.row_count;) {
    uint32_t count = batch_rows_within(&rows, first, most_rows, most_bytes);
    write_page(self, &output, &page, &rows, first, count);
    first += count;
  }
  note_longest_strings(self, &rows);
  buffer_release(&page);
  buffer_release(&output.bytes);
  arena_release(&output.scratch);
  row_store_release(&self->recent);
  forget_pages(self);
}

void held_rows_clear(HeldRows *self) {
  self->row_count = 0;
  row_store_clear(&self->recent);
  forget_pages(self);
  if (held_rows_are_spilled(self)) {
    buffer_release(&self->page_starts);
    buffer_release(&self->block_starts);
    memset(self->longest_strings, 0, sizeof(size_t) * self->schema.count);
    spill_file_remove(&self->file);
  }
}

void held_rows_release(HeldRows *self) {
  row_store_release(&self->recent);
  held_rows_clear(self);
}

Cursor *held_rows_cursor(HeldRows *self, uint32_t column, uint32_t pages) {
  Context *context = self->recent.context;
  Cursor *cursor = context_allocate_zeroed(context, sizeof *cursor + sizeof(LoadedPage) * pages);
  cursor->held = self;
  cursor->column = column;
  cursor->next = self->cursors;
  cursor->loaded_count = pages;
  for (uint32_t i = 0; i < pages; i++) {
    cursor->loaded[i].arena.context = context;
  }
  self->cursors = cursor;
  return cursor;
}

/* Wide decimals are read in 128 bits, so that those of two pages can be compared. */
static Page read_page(const HeldRows *self, uint32_t column, uint32_t row, Arena *arena) {
  const uint32_t *starts = (const uint32_t *)self->page_starts.data;
  size_t page = 0;
  for (size_t end = self->page_starts.size / sizeof *starts; end - page > 1;) {
    size_t middle = (page + end) / 2;
    *(starts[middle] <= row ? &page : &end) = middle;
  }
  const uint64_t *offsets = (const uint64_t *)self->block_starts.data;
  size_t block = page * self->schema.count + column;
  bool is_last = block + 1 == self->block_starts.size / sizeof *offsets;
  uint64_t end = is_last ? self->file.size : offsets[block + 1];
  arena_reset(arena);
  Batch rows = spill_block_read(&self->file, (SpillExtent){offsets[block], end - offsets[block]},
                                (Schema){&self->schema.types[column], 1}, arena);
  return (Page){widest_vector(arena, rows.columns, rows.row_count), starts[page], rows.row_count};
}

void cursor_turn_page(Cursor *cursor, uint32_t row) {
  const HeldRows *held = cursor->held;
  assert(row < held->row_count);
  if (!held_rows_are_spilled(held)) {
    cursor->page =
        (Page){column_store_vector(&held->recent.columns[cursor->column]), 0, held->row_count};
    return;
  }
  LoadedPage *chosen = cursor->loaded;
  bool found = false;
  for (uint32_t i = 0; i < cursor->loaded_count && !found; i++) {
    LoadedPage *loaded = &cursor->loaded[i];
    found = row - loaded->page.first < loaded->page.count;
    chosen = found || loaded->last_use < chosen->last_use ? loaded : chosen;
  }
  if (!found) {
    chosen->page = read_page(held, cursor->column, row, &chosen->arena);
  }
  chosen->last_use = ++cursor->uses;
  cursor->page = chosen->page;
}
