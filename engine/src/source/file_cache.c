#include "source/file_cache.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <xxhash.h>

#include "base/clock.h"
#include "base/pages.h"

enum {
  BUCKET_COUNT = 1 << 16,
  NOTE_COUNT = 1 << 17
};

static const int64_t SECOND = 1000000000;
static const int64_t IDLE_SECONDS = 60;

typedef struct Entry {
  struct Entry *next;
  CacheKey key;
  _Atomic int64_t used_at;
  size_t size;
  uint8_t bytes[];
} Entry;

/* A later part takes an earlier one's place, so old reads are forgotten. */
static _Atomic uint32_t notes[NOTE_COUNT];

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static Entry *buckets[BUCKET_COUNT];
static size_t held_bytes;
static size_t limit_bytes;
static int64_t swept_at;

static Entry **find(const CacheKey *key) {
  Entry **link = &buckets[XXH3_64bits(key, sizeof *key) % BUCKET_COUNT];
  while (*link != NULL && memcmp(&(*link)->key, key, sizeof *key) != 0) {
    link = &(*link)->next;
  }
  return link;
}

static void unlink_entry(Entry **link) {
  Entry *entry = *link;
  *link = entry->next;
  held_bytes -= sizeof *entry + entry->size;
  free(entry);
}

static void drop_unused_since(int64_t time) {
  for (size_t i = 0; held_bytes > 0 && i < BUCKET_COUNT; i++) {
    for (Entry **link = &buckets[i]; *link != NULL;) {
      if ((*link)->used_at < time) {
        unlink_entry(link);
      } else {
        link = &(*link)->next;
      }
    }
  }
}

void file_cache_limit(size_t bytes) {
  pthread_rwlock_wrlock(&lock);
  if (bytes < limit_bytes) {
    drop_unused_since(INT64_MAX);
    pages_trim();
  }
  limit_bytes = bytes;
  pthread_rwlock_unlock(&lock);
}

bool file_cache_note(const CacheKey *key) {
  uint64_t hash = XXH3_64bits(key, sizeof *key);
  uint32_t mark = (uint32_t)(hash >> 32) | 1;
  return atomic_exchange(&notes[hash % NOTE_COUNT], mark) == mark;
}

bool file_cache_read(const CacheKey *key, size_t start, size_t size, void *destination) {
  pthread_rwlock_rdlock(&lock);
  Entry *entry = *find(key);
  bool found = entry != NULL && start + size <= entry->size;
  if (found) {
    entry->used_at = clock_nanoseconds();
    if (size > 0) {
      memcpy(destination, entry->bytes + start, size);
    }
  }
  pthread_rwlock_unlock(&lock);
  return found;
}

static bool has_room(size_t bytes) {
  pthread_rwlock_rdlock(&lock);
  bool fits = held_bytes + bytes <= limit_bytes;
  pthread_rwlock_unlock(&lock);
  return fits;
}

static void sweep(void) {
  int64_t now = clock_nanoseconds();
  pthread_rwlock_wrlock(&lock);
  if (now - swept_at >= SECOND) {
    swept_at = now;
    drop_unused_since(now - IDLE_SECONDS * SECOND);
  }
  pthread_rwlock_unlock(&lock);
}

static bool make_room(Context *context, size_t bytes) {
  const SeracHost *host = context_host(context);
  if (!has_room(bytes) && host->grow_cache != NULL &&
      !host->grow_cache(host->state, (int64_t)bytes)) {
    context_raise(context, SERAC_ERROR_HOST, "the host could not book memory for its cache");
  }
  if (!has_room(bytes)) {
    sweep();
  }
  return has_room(bytes);
}

bool file_cache_add(Context *context, const CacheKey *key, SeracBytes head, SeracBytes body) {
  size_t bytes = sizeof(Entry) + head.size + body.size;
  Entry *entry = make_room(context, bytes) ? malloc(bytes) : NULL;
  if (entry == NULL) {
    return false;
  }
  *entry = (Entry){.key = *key, .used_at = clock_nanoseconds(), .size = head.size + body.size};
  if (head.size > 0) {
    memcpy(entry->bytes, head.data, head.size);
  }
  if (body.size > 0) {
    memcpy(entry->bytes + head.size, body.data, body.size);
  }
  pthread_rwlock_wrlock(&lock);
  Entry **link = find(key);
  bool is_kept = *link != NULL;
  if (!is_kept && held_bytes + bytes <= limit_bytes) {
    *link = entry;
    held_bytes += bytes;
    is_kept = true;
    entry = NULL;
  }
  pthread_rwlock_unlock(&lock);
  free(entry);
  return is_kept;
}

void file_cache_drop(const CacheKey *key) {
  pthread_rwlock_wrlock(&lock);
  Entry **link = find(key);
  if (*link != NULL) {
    unlink_entry(link);
  }
  pthread_rwlock_unlock(&lock);
}
