#include "exec/copies.h"

Copies copies_next(PendingCopies *pending, Arena *arena, uint32_t limit) {
  Copies copies = {ARENA_NEW(arena, uint32_t, limit), ARENA_NEW(arena, uint32_t, limit), 0};
  const uint32_t *selection = pending->batch->selection;
  uint32_t row = pending->row;
  uint64_t made = pending->made;
  while (row < pending->row_count && copies.count < limit) {
    uint32_t count = (uint32_t)MIN(pending->counts[row] - made, limit - copies.count);
    uint32_t position = selection == NULL ? row : selection[row];
    for (uint32_t i = 0; i < count; i++) {
      copies.rows[copies.count + i] = position;
      copies.ordinals[copies.count + i] = (uint32_t)made + i;
    }
    copies.count += count;
    made += count;
    if (made == pending->counts[row]) {
      row++;
      made = 0;
    }
  }
  pending->row = row;
  pending->made = made;
  return copies;
}
