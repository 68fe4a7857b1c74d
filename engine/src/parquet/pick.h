/* Choices among a decoder's next values. */
#ifndef SERAC_PARQUET_PICK_H
#define SERAC_PARQUET_PICK_H

#include "vector/vector.h"

/* Which values are wanted. */
typedef struct {
  uint32_t span;             /* how many the decoder moves past */
  const uint32_t *positions; /* within the span, never going back; NULL for all of it */
  uint32_t count;
  bool repeats; /* a position may come more than once */
} Pick;

/* The next `count` values. */
static inline Pick pick_all(uint32_t count) {
  return (Pick){.span = count, .count = count};
}

/* An aligned copy of the wanted values, which have `width` bytes: 1, 4, 8 or 16. */
void *pick_values(Pick pick, Arena *arena, size_t width, const void *values);

/* The wanted rows of a vector, in the same form. It may be the vector itself. */
Vector pick_rows(Pick pick, Arena *arena, Vector vector);

#endif
