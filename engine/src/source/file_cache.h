/* What the process keeps of files that never change: decompressed pages, and the ends of remote
 * files. Any thread may call these.
 *
 * Readers add only what file_cache_note has seen before. A full cache drops what has lain unused
 * for a minute, and else takes no more: evicting the oldest would have a scan that is larger than
 * the cache pay for every page, and find none. */
#ifndef SERAC_SOURCE_FILE_CACHE_H
#define SERAC_SOURCE_FILE_CACHE_H

#include "base/context.h"

enum {
  CACHE_SCOPE_BYTES = 16
};

/* A file, as read by someone. The host gives each catalog and credential a scope of its own. */
typedef struct {
  uint8_t scope[CACHE_SCOPE_BYTES];
  uint64_t digest[2];
} CachedFile;

typedef enum {
  CACHED_TAIL,
  CACHED_CHUNK, /* holds nothing, and says that the chunk's pages are kept */
  CACHED_PAGE
} CachedKind;

/* A part of a file. */
typedef struct {
  CachedFile file;
  uint64_t kind;
  uint64_t offset;
} CacheKey;

/* Sets how many bytes may be kept, at first none. Lowering it drops everything. */
void file_cache_limit(size_t bytes);

/* Notes that a part is being read, and returns whether it probably has been before. */
bool file_cache_note(const CacheKey *key);

/* Copies `size` bytes of a part from `start` on. Returns false if those are not kept. */
bool file_cache_read(const CacheKey *key, size_t start, size_t size, void *destination);

/* Keeps `head` and then `body`, if there is room or the context's host makes it. */
bool file_cache_add(Context *context, const CacheKey *key, SeracBytes head, SeracBytes body);

/* Drops a part, if it is kept. */
void file_cache_drop(const CacheKey *key);

#endif
