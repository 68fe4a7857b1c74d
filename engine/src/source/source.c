#include "source/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
  LOCAL_TAIL = 16 << 10,
  LOCAL_READ = 64 << 10,
  NEXT_HEADER = 1 << 10, /* read after a large range, to spare the next page a read of its own */
  HOST_TAIL = 256 << 10,
  HOST_SMALLEST_READ = 1 << 20,
  HOST_LARGEST_READ = 8 << 20,
  HOST_BUDGET = 32 << 20, /* for all windows together, and as much for all spans */
  SUMS_HEADER = 8,
  MAX_BYTES_PER_SUM = 16 << 20,
};

typedef struct {
  ByteRange range;
  SourceWindow window;
} Span;

void source_raise(const Source *source, const char *format, ...) {
  char cause[SERAC_MESSAGE_BYTES / 4];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  context_raise(source->context, SERAC_ERROR_FILE, "cannot read %.740s: %s", source->location,
                cause);
}

static _Noreturn void raise_host_failure(const Source *source) {
  context_raise(source->context, SERAC_ERROR_HOST, "the host could not read %s", source->location);
}

static void close_descriptors(void *argument) {
  Source *source = argument;
  if (source->descriptor >= 0) {
    close(source->descriptor);
  }
  if (source->sums_descriptor >= 0) {
    close(source->sums_descriptor);
  }
  source->descriptor = -1;
  source->sums_descriptor = -1;
}

void source_init(Source *source, Context *context) {
  *source = (Source){.context = context,
                     .descriptor = -1,
                     .sums_descriptor = -1,
                     .sums.context = context,
                     .tail.bytes.context = context,
                     .spans.context = context,
                     .planned.context = context,
                     .host_name.context = context};
  prefetch_init(&source->prefetch, context);
  context_defer(context, close_descriptors, source);
}

static void drop_spans(Source *source) {
  Span *spans = (Span *)source->spans.data;
  for (size_t i = 0; i < source->spans.size / sizeof(Span); i++) {
    buffer_release(&spans[i].window.bytes);
  }
  source->spans.size = 0;
}

static void close_file(Source *source) {
  const SeracHost *host = context_host(source->context);
  bool host_has_it = source->host_name.size > 0;
  close_descriptors(source);
  drop_spans(source);
  source->host_name.size = 0;
  source->planned.size = 0;
  prefetch_open(&source->prefetch, NULL);
  const char *name = (const char *)source->host_name.data;
  if (host_has_it && host->file_close != NULL && !host->file_close(host->state, name)) {
    context_raise(source->context, SERAC_ERROR_HOST, "the host could not close %s", name);
  }
}

void source_close(Source *source) {
  close_file(source);
  buffer_release(&source->prefetch.pieces);
  buffer_release(&source->planned);
  buffer_release(&source->host_name);
  buffer_release(&source->tail.bytes);
  buffer_release(&source->sums);
}

/* Like Hadoop, does without a checksum file that is absent or has no proper header. */
static void open_sums(Source *source, const char *path) {
  const char *slash = strrchr(path, '/');
  const char *name = slash == NULL ? path : slash + 1;
  char sums_path[PATH_MAX + sizeof "..crc"];
  (void)snprintf(sums_path, sizeof sums_path, "%.*s.%s.crc", (int)(name - path), path, name);
  int descriptor = open(sums_path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    return;
  }
  uint8_t header[SUMS_HEADER];
  if (pread(descriptor, header, sizeof header, 0) != SUMS_HEADER || memcmp(header, "crc", 4) != 0) {
    close(descriptor);
    return;
  }
  source->sums_descriptor = descriptor;
  source->bytes_per_sum = __builtin_bswap32(load32(header + 4));
  source_require(source, source->bytes_per_sum > 0 && source->bytes_per_sum <= MAX_BYTES_PER_SUM,
                 "its checksum file has an impossible chunk size");
}

/* The name is copied because the caller's may be gone by the time the file is closed. */
static void open_on_host(Source *source) {
  const SeracHost *host = context_host(source->context);
  size_t size = strlen(source->location) + 1;
  buffer_append(&source->host_name, source->location, size);
  if (!host->file_size(host->state, source->location, &source->size)) {
    raise_host_failure(source);
  }
  prefetch_open(&source->prefetch, source->location);
}

/* A local file that was replaced after all has another inode or time. */
static void identify(Source *source, const struct stat *status) {
  const uint64_t facts[] = {source->size, status->st_ino, (uint64_t)status->st_mtim.tv_sec,
                            (uint64_t)status->st_mtim.tv_nsec};
  XXH128_hash_t digest = XXH3_128bits_withSeed(source->location, strlen(source->location),
                                               XXH3_64bits(facts, sizeof facts));
  source->cached.digest[0] = digest.low64;
  source->cached.digest[1] = digest.high64;
}

void source_open(Source *source, const char *location, const char *local_path) {
  close_file(source);
  source->tail.bytes.size = 0;
  source->location = location;
  source->bytes_per_sum = 1;
  source->read_ahead = local_path == NULL ? HOST_SMALLEST_READ : LOCAL_READ;
  if (local_path == NULL) {
    open_on_host(source);
    identify(source, &(struct stat){0});
    return;
  }
  struct stat status;
  source->descriptor = open(local_path, O_RDONLY | O_CLOEXEC);
  if (source->descriptor < 0 || fstat(source->descriptor, &status) != 0) {
    source_raise(source, "%s", strerror(errno));
  }
  source->size = (uint64_t)status.st_size;
  identify(source, &status);
  open_sums(source, local_path);
}

/* Returns false if the file ends first. */
static bool read_local(const Source *source, int descriptor, ByteRange range, uint8_t *bytes) {
  for (size_t done = 0; done < range.size;) {
    ssize_t count =
        pread(descriptor, bytes + done, range.size - done, (off_t)(range.offset + done));
    if (count == 0) {
      return false;
    }
    if (count < 0 && errno != EINTR) {
      source_raise(source, "%s", strerror(errno));
    }
    done += (size_t)MAX(count, 0);
  }
  return true;
}

static void verify(Source *source, ByteRange range, const uint8_t *bytes) {
  size_t step = source->bytes_per_sum;
  ByteRange place = {SUMS_HEADER + range.offset / step * 4, (range.size + step - 1) / step * 4};
  uint8_t *sums = buffer_reserve(&source->sums, place.size);
  source_require(source, read_local(source, source->sums_descriptor, place, sums),
                 "it is longer than its checksum file says");
  for (size_t start = 0; start < range.size; start += step, sums += 4) {
    uint32_t sum = libdeflate_crc32(0, bytes + start, MIN(step, range.size - start));
    if (sum != __builtin_bswap32(load32(sums))) {
      source_raise(source, "it is damaged: checksum error at byte %" PRIu64, range.offset + start);
    }
  }
}

static void read_range(Source *source, ByteRange range, uint8_t *bytes) {
  const SeracHost *host = context_host(source->context);
  context_check_cancelled(source->context);
  if (source->descriptor >= 0) {
    source_require(source, read_local(source, source->descriptor, range, bytes),
                   "it shrank while being read");
  } else if (!host->file_read(host->state, source->location, range.offset, range.size, bytes)) {
    raise_host_failure(source);
  }
  if (source_is_verified(source)) {
    verify(source, range, bytes);
  }
  source->bytes_read += (int64_t)range.size;
}

static bool range_holds(ByteRange outer, ByteRange inner) {
  return inner.offset >= outer.offset && inner.offset + inner.size <= outer.offset + outer.size;
}

static bool window_holds(const SourceWindow *window, ByteRange range) {
  return window->bytes.size > 0 &&
         range_holds((ByteRange){window->offset, window->bytes.size}, range);
}

static const uint8_t *window_at(const SourceWindow *window, uint64_t offset) {
  return window->bytes.data + (offset - window->offset);
}

/* Makes the window hold a range, widened to whole checksums. What it has of the start is kept. */
static void fill(Source *source, SourceWindow *window, ByteRange range) {
  if (window_holds(window, range)) {
    return;
  }
  uint64_t step = source->bytes_per_sum;
  uint64_t start = range.offset / step * step;
  uint64_t end = MIN((range.offset + range.size + step - 1) / step * step, source->size);
  size_t kept = 0;
  if (window_holds(window, (ByteRange){start, 1})) {
    kept = window->offset + window->bytes.size - start;
    memmove(window->bytes.data, window_at(window, start), kept);
  }
  uint8_t *bytes = buffer_reserve(&window->bytes, end - start);
  read_range(source, (ByteRange){start + kept, end - start - kept}, bytes + kept);
  window->offset = start;
  window->bytes.size = end - start;
}

static void fill_tail_by_cache(Source *source, ByteRange range) {
  SourceWindow *tail = &source->tail;
  CacheKey key = source_cache_key(source, CACHED_TAIL, range.offset);
  if (file_cache_read(&key, 0, range.size, buffer_reserve(&tail->bytes, range.size))) {
    tail->offset = range.offset;
    tail->bytes.size = range.size;
    source->bytes_from_cache += (int64_t)range.size;
  } else if (file_cache_note(&key)) {
    fill(source, tail, range);
    file_cache_add(source->context, &key, (SeracBytes){0},
                   (SeracBytes){window_at(tail, range.offset), range.size});
  }
}

const uint8_t *source_tail(Source *source, uint64_t size) {
  assert(size <= source->size);
  uint64_t usual = source->descriptor >= 0 ? LOCAL_TAIL : HOST_TAIL;
  uint64_t taken = MIN(MAX(size, usual), source->size);
  ByteRange range = {source->size - taken, taken};
  if (source->is_cached && source->descriptor < 0 && !window_holds(&source->tail, range)) {
    fill_tail_by_cache(source, range);
  }
  fill(source, &source->tail, range);
  return window_at(&source->tail, source->size - size);
}

static int compare_offsets(const void *left, const void *right) {
  uint64_t left_offset = ((const ByteRange *)left)->offset;
  uint64_t right_offset = ((const ByteRange *)right)->offset;
  return (left_offset > right_offset) - (left_offset < right_offset);
}

/* Grows `merged` over the next range, if one read of both is better than two. */
static bool merge(const Source *source, ByteRange *merged, ByteRange next) {
  uint64_t end = merged->offset + merged->size;
  if (!source_holds(source, *merged) || !source_holds(source, next) ||
      next.offset > end + REQUEST_GAP) {
    return false;
  }
  uint64_t size = MAX(end, next.offset + next.size) - merged->offset;
  if (size > HOST_LARGEST_READ) {
    return false;
  }
  merged->size = size;
  return true;
}

static void keep_planned(Source *source, const ByteRange *ranges, size_t count) {
  source->planned.size = 0;
  for (size_t i = 0; i < count; i++) {
    if (ranges[i].size > 0 && source_holds(source, ranges[i]) &&
        !window_holds(&source->tail, ranges[i])) {
      *(ByteRange *)buffer_extend(&source->planned, sizeof(ByteRange)) = ranges[i];
    }
  }
}

bool source_fetches_ahead(const Source *source) {
  return source->descriptor < 0 && context_host(source->context)->file_fetch != NULL &&
         source->tail.bytes.size < source->size;
}

void source_expect(Source *source) {
  if (source_fetches_ahead(source)) {
    prefetch_expect(&source->prefetch, (const ByteRange *)source->planned.data,
                    source->planned.size / sizeof(ByteRange));
  }
}

void source_begin(Source *source) {
  if (source->planned.size > 0) {
    prefetch_begin(&source->prefetch, ((const ByteRange *)source->planned.data)->offset);
  }
}

void source_plan(Source *source, ByteRange *ranges, size_t count) {
  if (source->descriptor >= 0) {
    return;
  }
  drop_spans(source);
  qsort(ranges, count, sizeof *ranges, compare_offsets);
  keep_planned(source, ranges, count);
  uint64_t budget = HOST_BUDGET;
  size_t streams = 0;
  for (size_t first = 0, next = 1; first < count; first = next++) {
    ByteRange merged = ranges[first];
    while (next < count && merge(source, &merged, ranges[next])) {
      next++;
    }
    if (next - first > 1 && merged.size <= budget) {
      budget -= merged.size;
      *(Span *)buffer_extend(&source->spans, sizeof(Span)) =
          (Span){merged, {.bytes.context = source->context}};
    } else {
      streams += next - first;
    }
  }
  size_t share = HOST_BUDGET / MAX(streams, 1);
  source->read_ahead = MIN(MAX(share, HOST_SMALLEST_READ), HOST_LARGEST_READ);
}

const uint8_t *source_view(Source *source, SourceWindow *window, ByteRange range,
                           uint64_t horizon) {
  source_require(source, source_holds(source, range), "it points past its own end");
  if (window_holds(window, range)) {
    return window_at(window, range.offset);
  }
  if (window_holds(&source->tail, range)) {
    return window_at(&source->tail, range.offset);
  }
  uint64_t fetched_end = prefetch_reach(&source->prefetch, range.offset);
  Span *spans = (Span *)source->spans.data;
  for (size_t i = 0; fetched_end == 0 && i < source->spans.size / sizeof(Span); i++) {
    if (range_holds(spans[i].range, range)) {
      fill(source, &spans[i].window, spans[i].range);
      return window_at(&spans[i].window, range.offset);
    }
  }
  size_t read_ahead = fetched_end == 0 ? source->read_ahead : LOCAL_READ;
  uint64_t end = range.offset + MAX(range.size + NEXT_HEADER, read_ahead);
  end = fetched_end == 0 ? end : MIN(end, fetched_end);
  end = MAX(MIN(end, MIN(horizon, source->size)), range.offset + range.size);
  fill(source, window, (ByteRange){range.offset, end - range.offset});
  return window_at(window, range.offset);
}
