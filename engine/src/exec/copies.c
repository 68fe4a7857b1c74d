#include "exec/copies.h"

enum {
  COPIES_AT_ONCE = 8 /* written into the padding, wanted or not, so that few need no loop */
};

Copies copies_next(PendingCopies *pending, Arena *arena, uint32_t limit) {
  Copies copies = {ARENA_NEW(arena, uint32_t, limit), ARENA_NEW(arena, uint32_t, limit), 0};
  const uint32_t *selection = pending->batch->selection;
  uint32_t row = pending->row;
  uint64_t made = pending->made;
  while (row < pending->row_count && copies.count < limit) {
    uint32_t count = (uint32_t)MIN(pending->counts[row] - made, limit - copies.count);
    uint32_t position = selection == NULL ? row : selection[row];
    uint32_t *restrict rows = copies.rows + copies.count;
    uint32_t *restrict ordinals = copies.ordinals + copies.count;
    size_t done = 0;
    do {
      for (uint32_t i = 0; i < COPIES_AT_ONCE; i++) {
        rows[done + i] = position;
        ordinals[done + i] = (uint32_t)(made + done) + i;
      }
      done += COPIES_AT_ONCE;
    } while (done < count);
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
