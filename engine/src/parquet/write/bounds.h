/* The least and greatest of a leaf's values. Each is plain, without a byte array's size. */
#ifndef SERAC_PARQUET_WRITE_BOUNDS_H
#define SERAC_PARQUET_WRITE_BOUNDS_H

#include "parquet/write/leaf_values.h"

/* The bounds of all values but NaN. Their data is NULL if there are no others. */
typedef struct {
  SeracBytes lowest;
  SeracBytes highest;
  uint64_t nan_count;
} Bounds;

/* Bounds that own their bytes. Start them with the buffers' contexts. */
typedef struct {
  Buffer lowest;
  Buffer highest;
  uint64_t nan_count;
} KeptBounds;

/* The bounds of some values, which lie among them or in the arena. INT96 has no order, and none. */
Bounds bounds_of(const Leaf *leaf, Arena *arena, PlainValues values);

/* Orders two values that are not NaN: negative, zero or positive. -0.0 is below 0.0. */
int bounds_compare(const Leaf *leaf, SeracBytes left, SeracBytes right);

/* Makes bounds that are not empty into those that a file may state: at most `most_bytes` each, in
 * whole and valid characters, and with both zeros inside. Returns false if there are none such, as
 * for UUIDs or when some value is NaN: readers order those in different ways. */
bool bounds_publish(const Leaf *leaf, Arena *arena, size_t most_bytes, Bounds *bounds);

/* Widens kept bounds to hold more values. */
void kept_bounds_include(KeptBounds *kept, const Leaf *leaf, Bounds bounds);

/* The bounds, until they next change. */
static inline Bounds kept_bounds_view(const KeptBounds *kept) {
  return (Bounds){{kept->lowest.data, kept->lowest.size},
                  {kept->highest.data, kept->highest.size},
                  kept->nan_count};
}

/* Frees the memory. */
void kept_bounds_release(KeptBounds *kept);

#endif
