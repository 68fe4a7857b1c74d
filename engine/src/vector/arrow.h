/* Export through the Arrow C Data Interface, where the engine's compact forms are flattened.
 *
 * Each type takes its usual Arrow layout, with validity bitmaps and offset zero: booleans as bits,
 * bytes and shorts at their own width, every decimal as decimal128, and strings and binaries in
 * the large layout, whose 64-bit offsets cannot overflow. A null-typed column has no buffers.
 * Arrays and maps have 32-bit offsets, and a variant is a struct of its value and its metadata. */
#ifndef SERAC_VECTOR_ARROW_H
#define SERAC_VECTOR_ARROW_H

#include "vector/vector.h"

/* A batch's live rows as a struct array. It lies in the arena and may point into the batch, so
 * its release callback only marks it released. */
const struct ArrowArray *arrow_export(Arena *arena, const Batch *batch);

#endif
