#include "base/spare_pages.h"

#include <pthread.h>
#include <sys/mman.h>

enum {
  MOST_PAGES = 2048
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint8_t *pages[MOST_PAGES];
static size_t page_count;
static size_t page_limit;

static uint8_t *take_above(const size_t *floor) {
  pthread_mutex_lock(&lock);
  uint8_t *page = page_count > *floor ? pages[--page_count] : NULL;
  pthread_mutex_unlock(&lock);
  return page;
}

void spare_pages_limit(size_t bytes) {
  pthread_mutex_lock(&lock);
  page_limit = MIN(bytes / HUGE_PAGE, MOST_PAGES);
  pthread_mutex_unlock(&lock);
  for (uint8_t *page = take_above(&page_limit); page != NULL; page = take_above(&page_limit)) {
    munmap(page, HUGE_PAGE);
  }
}

uint8_t *spare_pages_take(void) {
  return take_above(&(size_t){0});
}

bool spare_pages_any(void) {
  pthread_mutex_lock(&lock);
  bool any = page_count > 0;
  pthread_mutex_unlock(&lock);
  return any;
}

/* The front is kept, as it is likelier to have been touched, and is taken again in its order. */
void spare_pages_give(uint8_t *mapping, size_t size) {
  pthread_mutex_lock(&lock);
  size_t kept = MIN(size / HUGE_PAGE, page_limit - MIN(page_count, page_limit));
  for (size_t i = kept; i-- > 0;) {
    pages[page_count++] = mapping + i * HUGE_PAGE;
  }
  pthread_mutex_unlock(&lock);
  if (kept * HUGE_PAGE < size) {
    munmap(mapping + kept * HUGE_PAGE, size - kept * HUGE_PAGE);
  }
}
