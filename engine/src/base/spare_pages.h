/* Huge pages that were freed, kept for the next task of the process. The system clears a new page
 * before its first use, and in a virtual machine must often get it from the host, which together
 * can take a third of a large sort's or aggregate's time. Any thread may call these. */
#ifndef SERAC_BASE_SPARE_PAGES_H
#define SERAC_BASE_SPARE_PAGES_H

#include "base/common.h"

enum {
  HUGE_PAGE = 2 << 20
};

/* Sets how many bytes may be kept, at first none, and returns the excess to the system. */
void spare_pages_limit(size_t bytes);

/* A page with any contents, or NULL. */
uint8_t *spare_pages_take(void);

/* Whether there is one to take, at this moment. */
bool spare_pages_any(void);

/* Keeps as much of a mapping as there is room for, and unmaps the rest. */
void spare_pages_give(uint8_t *mapping, size_t size);

#endif
