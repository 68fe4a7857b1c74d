#include "base/pages.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/spare_pages.h"

/* A spare page may be a mapping of its own, and a process can have only 65,530 of those. */
static const size_t MOST_BYTES_FROM_SPARES = (size_t)32 << 30;

static atomic_size_t mapped_bytes;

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

/* Moves one page's memory to another address, without copying if the system can. A longer range
 * might span mappings, and some kernels then fail only after unmapping the destination. */
static void move_page(uint8_t *page, uint8_t *destination) {
#ifdef MREMAP_FIXED
  if (mremap(page, HUGE_PAGE, HUGE_PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, destination) !=
      MAP_FAILED) {
    return;
  }
#endif
  memcpy(destination, page, HUGE_PAGE);
  munmap(page, HUGE_PAGE);
}

static bool may_use_spares(void) {
  return mapped_bytes < MOST_BYTES_FROM_SPARES && spare_pages_any();
}

/* Puts spare pages beneath the front of an untouched range. Returns how many bytes they cover. */
static size_t fill_from_spares(uint8_t *range, size_t size) {
  size_t filled = 0;
  for (; filled < size && mapped_bytes < MOST_BYTES_FROM_SPARES; filled += HUGE_PAGE) {
    uint8_t *page = spare_pages_take();
    if (page == NULL) {
      break;
    }
    move_page(page, range + filled);
  }
  return filled;
}

static void *map_block(size_t footprint, bool zeroed) {
  uint8_t *block = footprint == HUGE_PAGE && may_use_spares() ? spare_pages_take() : NULL;
  size_t used = footprint;
  if (block == NULL) {
    block = map_aligned(footprint);
    if (block == NULL) {
      return NULL;
    }
    used = fill_from_spares(block, footprint);
  }
  mapped_bytes += footprint;
  return zeroed ? memset(block, 0, used) : block;
}

static void *grow_block(uint8_t *block, size_t old_footprint, size_t footprint) {
#ifdef MREMAP_MAYMOVE
  /* This fails, harmlessly, on a block that is made of several mappings. */
  void *moved =
      may_use_spares() ? MAP_FAILED : mremap(block, old_footprint, footprint, MREMAP_MAYMOVE);
  if (moved != MAP_FAILED) {
    mapped_bytes += footprint - old_footprint;
    return moved;
  }
#endif
  uint8_t *grown = map_aligned(footprint);
  if (grown != NULL) {
    for (size_t offset = 0; offset < old_footprint; offset += HUGE_PAGE) {
      move_page(block + offset, grown + offset);
    }
    fill_from_spares(grown + old_footprint, footprint - old_footprint);
    mapped_bytes += footprint - old_footprint;
  }
  return grown;
}

static void free_mapping(uint8_t *mapping, size_t footprint) {
  mapped_bytes -= footprint;
  spare_pages_give(mapping, footprint);
}

void *pages_allocate(size_t footprint, bool zeroed) {
  if (pages_is_mapped(footprint)) {
    return map_block(footprint, zeroed);
  }
  return zeroed ? calloc(1, footprint) : malloc(footprint);
}

void *pages_resize(void *memory, size_t old_footprint, size_t footprint) {
  if (!pages_is_mapped(old_footprint) && !pages_is_mapped(footprint)) {
    return realloc(memory, footprint);
  }
  if (pages_is_mapped(old_footprint) && pages_is_mapped(footprint)) {
    if (footprint > old_footprint) {
      return grow_block(memory, old_footprint, footprint);
    }
    if (footprint < old_footprint) {
      free_mapping((uint8_t *)memory + footprint, old_footprint - footprint);
    }
    return memory;
  }
  void *copy = pages_allocate(footprint, false);
  if (copy != NULL) {
    memcpy(copy, memory, MIN(old_footprint, footprint));
    pages_free(memory, old_footprint);
  }
  return copy;
}

void pages_free(void *memory, size_t footprint) {
  if (pages_is_mapped(footprint)) {
    free_mapping(memory, footprint);
  } else {
    free(memory);
  }
}

void pages_trim(void) {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}
