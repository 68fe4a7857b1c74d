/* From byte masks to selection vectors. */
#ifndef SERAC_VECTOR_SELECTION_H
#define SERAC_VECTOR_SELECTION_H

#include "base/common.h"

/* For each i below `count` where mask[i] is 1 (the rest are 0), appends rows[i] to `selected`, or
 * i itself if `rows` is NULL. Returns how many. `selected` has room for `count`, and may be
 * `rows`. */
uint32_t selection_from_mask(const uint8_t *mask, const uint32_t *rows, uint32_t count,
                             uint32_t *selected);

#endif
