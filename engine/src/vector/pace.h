/* Bounds the memory of work whose size only doing it can tell, such as an expression that makes a
 * long array of two numbers. Rows are taken a slice at a time, as many as the latest slice suggests
 * will take BATCH_MAX_BYTES. If a slice turns out to need several times that, it is dropped before
 * the memory is taken, and split and retried. One row may take whatever it needs. */
#ifndef SERAC_VECTOR_PACE_H
#define SERAC_VECTOR_PACE_H

#include "base/arena.h"

/* Start one with the size of the first slice. */
typedef struct {
  uint32_t rows; /* the most in the next slice; at least one */
} Pace;

/* Works on the next `count` rows, in the arena. It may be unwound at any allocation and run again.
 */
typedef void PaceBody(void *state, uint32_t count);

/* Runs `body` on a slice of the `available` rows, and returns its size. */
uint32_t pace_run(Pace *pace, Arena *arena, uint32_t available, PaceBody *body, void *state);

/* Runs `body` on `count` rows, or returns false and slows the pace if they are too many. */
bool pace_try(Pace *pace, Arena *arena, uint32_t count, PaceBody *body, void *state);

#endif
