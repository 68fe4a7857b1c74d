/* The functions of glibc that macOS lacks, or has in another form. */
#ifndef SERAC_BASE_GNU_H
#define SERAC_BASE_GNU_H

#include <stdlib.h>
#include <string.h>

#ifdef __APPLE__

typedef struct {
  int (*compare)(const void *left, const void *right, void *argument);
  void *argument;
} GnuOrder;

static inline int gnu_compare(void *order, const void *left, const void *right) {
  return ((GnuOrder *)order)->compare(left, right, ((GnuOrder *)order)->argument);
}

#define qsort_r(items, count, width, compare, argument)                                            \
  qsort_r(items, count, width, &(GnuOrder){compare, argument}, gnu_compare)

static inline const void *memrchr(const void *bytes, int wanted, size_t size) {
  while (size > 0) {
    const unsigned char *byte = (const unsigned char *)bytes + --size;
    if (*byte == wanted) {
      return byte;
    }
  }
  return NULL;
}

#endif
#endif
