/* Unaccounted memory from the system, for contexts alone. Large blocks are mapped as huge pages:
 * a hash table's random reads otherwise miss the TLB, and first touches fault every 4 KiB. */
#ifndef SERAC_BASE_PAGES_H
#define SERAC_BASE_PAGES_H

#include "base/common.h"

/* What a request for `size` bytes really takes. The other calls are given this number. */
size_t pages_footprint(size_t size);

/* Returns NULL on failure. */
void *pages_allocate(size_t footprint, bool zeroed);

/* Returns NULL on failure, and then leaves the memory as it was. */
void *pages_resize(void *memory, size_t old_footprint, size_t footprint);

/* Whether a block is a mapping of its own. Any other comes from malloc. */
bool pages_is_mapped(size_t footprint);

/* Frees a block. A mapping returns to the system or to spare_pages.h; malloc may keep the rest. */
void pages_free(void *memory, size_t footprint);

/* Returns to the system what malloc has kept. It looks at all of the process's free memory. */
void pages_trim(void);

#endif
