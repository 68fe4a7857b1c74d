#include "base/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

static const size_t HUGE_PAGE = 2 << 20;

bool pages_is_mapped(size_t footprint) {
#ifdef __SANITIZE_ADDRESS__
  (void)footprint;
  return false; /* AddressSanitizer guards only what malloc returns */
#else
  return footprint >= HUGE_PAGE;
#endif
}

size_t pages_footprint(size_t size) {
  return pages_is_mapped(size) ? round_up(size, HUGE_PAGE) : size;
}

/* Older kernels do not align a mapping to huge pages, so map one more and trim. */
static void *map_aligned(size_t footprint) {
  uint8_t *mapping =
      mmap(NULL, footprint + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) {
    return NULL;
  }
  size_t lead = round_up((uintptr_t)mapping, HUGE_PAGE) - (uintptr_t)mapping;
  if (lead > 0) {
    munmap(mapping, lead);
  }
  munmap(mapping + lead + footprint, HUGE_PAGE - lead);
#ifdef MADV_HUGEPAGE
  madvise(mapping + lead, footprint, MADV_HUGEPAGE);
#endif
  return mapping + lead;
}

void *pages_allocate(size_t footprint, bool zeroed) {
  if (pages_is_mapped(footprint)) {
    return map_aligned(footprint);
  }
  return zeroed ? calloc(1, footprint) : malloc(footprint);
}

void *pages_resize(void *memory, size_t old_footprint, size_t footprint) {
  if (!pages_is_mapped(old_footprint) && !pages_is_mapped(footprint)) {
    return realloc(memory, footprint);
  }
#ifdef MREMAP_MAYMOVE
  if (pages_is_mapped(old_footprint) && pages_is_mapped(footprint)) {
    void *moved = mremap(memory, old_footprint, footprint, MREMAP_MAYMOVE);
    return moved == MAP_FAILED ? NULL : moved;
  }
#endif
  void *copy = pages_allocate(footprint, false);
  if (copy != NULL) {
    memcpy(copy, memory, MIN(old_footprint, footprint));
    pages_free(memory, old_footprint);
  }
  return copy;
}

void pages_free(void *memory, size_t footprint) {
  if (pages_is_mapped(footprint)) {
    munmap(memory, footprint);
  } else {
    free(memory);
  }
}

void pages_trim(void) {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}
