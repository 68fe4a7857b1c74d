/* A file's bytes, from the host or straight from the local disk.
 *
 * Readers look through windows, which are refilled in place. A local window holds little more
 * than a page, so it stays in the cache, and so does a window on what the host has fetched ahead
 * (prefetch.h). Any other read may be a request to an object store, so it is large, and small
 * neighbouring ranges that were announced with source_plan share one. Where Hadoop keeps checksums
 * beside a local file, every byte read is checked against them. */
#ifndef SERAC_SOURCE_SOURCE_H
#define SERAC_SOURCE_SOURCE_H

#include "source/file_cache.h"
#include "source/prefetch.h"

/* A copy of a part of a file. Start one as `(SourceWindow){.bytes.context = context}`, and set
 * `bytes.size` to zero before using it on another file. */
typedef struct {
  Buffer bytes;
  uint64_t offset;
} SourceWindow;

/* Reads one file after another. */
typedef struct {
  Context *context;
  const char *location; /* borrowed from source_open's caller */
  uint64_t size;
  int descriptor;         /* of a local file, else -1 */
  int sums_descriptor;    /* of Hadoop's checksum file, else -1 */
  uint32_t bytes_per_sum; /* 1 without checksums */
  Buffer sums;
  size_t read_ahead; /* bytes that a window takes in at least */
  SourceWindow tail; /* the end of the file, which serves any range inside it */
  Buffer spans;      /* of merged ranges, each read when first touched */
  Buffer planned;    /* the latest plan's ranges that are worth fetching ahead */
  Buffer host_name;  /* a copy of the location while the host has the file open, else empty */
  Prefetch prefetch;
  int64_t bytes_read; /* from all files so far */
  bool is_cached;     /* set, with the scope in `cached`, before a file is opened */
  CachedFile cached;
  int64_t bytes_from_cache;
} Source;

/* Prepares a source, which must lie in the context's memory. */
void source_init(Source *source, Context *context);

/* Moves to a file. With `local_path` NULL, the host reads it. */
void source_open(Source *source, const char *location, const char *local_path);

/* Closes the file and frees the buffers. The source can be opened again. */
void source_close(Source *source);

/* Whether all that is read is checked against Hadoop's checksums. */
static inline bool source_is_verified(const Source *source) {
  return source->sums_descriptor >= 0;
}

/* A part of the open file, for file_cache.h. */
static inline CacheKey source_cache_key(const Source *source, CachedKind kind, uint64_t offset) {
  return (CacheKey){source->cached, kind, offset};
}

/* Whether a range lies inside the file. */
static inline bool source_holds(const Source *source, ByteRange range) {
  return range.offset <= source->size && range.size <= source->size - range.offset;
}

/* The file's last `size` bytes, until the next such call. */
const uint8_t *source_tail(Source *source, uint64_t size);

/* Announces the ranges that may be read next, in place of earlier ones, and sorts them. */
void source_plan(Source *source, ByteRange *ranges, size_t count);

/* Whether source_expect has any effect on this file. */
bool source_fetches_ahead(const Source *source);

/* Notes that the latest plan will probably be carried out, after those noted before it. */
void source_expect(Source *source);

/* Says that the latest plan is carried out now, so it and the next ones can be fetched. */
void source_begin(Source *source);

/* The bytes of a range, with readable padding, until the window's next use or the next plan.
 * Reading ahead stops at the offset `horizon`. */
const uint8_t *source_view(Source *source, SourceWindow *window, ByteRange range, uint64_t horizon);

/* Raises SERAC_ERROR_FILE with the file's location and this cause. */
_Noreturn void source_raise(const Source *source, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Raises, calling the file damaged for this cause, unless the condition holds. */
static inline void source_require(const Source *source, bool condition, const char *cause) {
  if (UNLIKELY(!condition)) {
    source_raise(source, "it is damaged: %s", cause);
  }
}

#endif
