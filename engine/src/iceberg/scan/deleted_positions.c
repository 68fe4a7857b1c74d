#include "iceberg/scan/deleted_positions.h"

enum {
  WINDOW_WORDS = POSITION_WINDOW_ROWS / 64
};

/* A file at a time, since many may each list the same words. */
static void load_own(DeletedPositions *self, const DeleteGroup *group) {
  for (uint32_t file = 0; file < group->file_count; file++) {
    PositionIndex index;
    position_index_load(&index, self->reader, &group->files[file], 1, self->data_file,
                        self->set.window);
    position_index_collect(&index, self->data_file, 1, &self->set);
    self->set.has_later |= index.positions.has_later;
    position_index_release(&index);
  }
  delete_reader_release(self->reader);
}

static void load_window(DeletedPositions *self, uint64_t first_row) {
  self->set.words.size = 0;
  self->set.window = (PositionWindow){first_row / 64, WINDOW_WORDS};
  self->set.has_later = false;
  for (uint32_t i = 0; i < self->list.own_count; i++) {
    if (self->list.own[i].keys.count == 0) {
      load_own(self, &self->list.own[i]);
    }
  }
  for (uint32_t i = 0; i < self->list.shared_count; i++) {
    DeleteUse use = self->list.shared[i];
    if (use.set->keys.count == 0) {
      position_index_collect(&use.set->positions, self->data_file, use.file_count, &self->set);
    }
  }
  position_set_sort(&self->set);
}

void deleted_positions_start(DeletedPositions *self, DeleteReader *reader, const char *data_file,
                             DeleteList list) {
  self->reader = reader;
  self->data_file = data_file;
  self->list = list;
  self->counted_end = self->stretch_end = 0;
  load_window(self, 0);
}

/* The first row of which the set cannot say whether it is deleted. */
static uint64_t known_end(const DeletedPositions *self) {
  return self->set.has_later ? (self->set.window.first + WINDOW_WORDS) * 64 : UINT64_MAX;
}

/* Moves the window to `first_row` unless it reaches `last_row`, and counts what is new in it. */
static void cover(DeletedPositions *self, uint64_t first_row, uint64_t last_row) {
  if (last_row >= known_end(self) && first_row / 64 > self->set.window.first) {
    load_window(self, first_row);
  }
  uint64_t end = MIN(self->stretch_end, known_end(self));
  if (self->counted_end < end) {
    self->applied += position_set_count(&self->set, self->counted_end, end);
    self->counted_end = end;
  }
}

void deleted_positions_enter(DeletedPositions *self, int64_t first_row, int64_t count) {
  self->counted_end = (uint64_t)first_row;
  self->stretch_end = (uint64_t)first_row + (uint64_t)count;
  cover(self, self->counted_end, self->stretch_end - 1);
}

uint8_t *deleted_positions_live(DeletedPositions *self, Arena *arena, const FileRows *rows) {
  cover(self, (uint64_t)rows->first_row, (uint64_t)file_rows_last(rows));
  return position_set_lacks(&self->set, arena, rows);
}
