#include "exec/shuffle/block_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"

enum {
  MAX_WAITING_BYTES = 16 << 20, /* in memory */
  STREAM_BUFFER_BYTES = 256 << 10
};

/* Where a block lies among all that wait: first those in the overflow file, then those in memory.
 */
typedef struct {
  uint64_t offset;
  uint32_t size;
  uint32_t partition;
} Extent;

struct BlockFile {
  Context *context;
  const char *path;
  bool ordered;
  FILE *output;
  char *stream_buffer;
  FILE *overflow; /* NULL until it is needed */
  uint64_t overflow_size;
  Buffer waiting;
  Buffer extents;
};

static void require_success(const BlockFile *file, bool success, const char *action) {
  if (!success) {
    context_raise(file->context, SERAC_ERROR_FILE, "could not %s shuffle file %s: %s", action,
                  file->path, strerror(errno));
  }
}

static void close_streams(void *argument) {
  BlockFile *file = argument;
  if (file->output != NULL) {
    (void)fclose(file->output);
  }
  if (file->overflow != NULL) {
    (void)fclose(file->overflow);
  }
  file->output = file->overflow = NULL;
}

BlockFile *block_file_create(Context *context, const char *path, bool ordered) {
  BlockFile *file = CONTEXT_NEW(context, BlockFile, 1);
  *file = (BlockFile){.context = context,
                      .path = path,
                      .ordered = ordered,
                      .stream_buffer = context_allocate(context, STREAM_BUFFER_BYTES),
                      .waiting.context = context,
                      .extents.context = context};
  context_defer(context, close_streams, file);
  file->output = fopen(path, "wbe");
  require_success(file, file->output != NULL, "create");
  (void)setvbuf(file->output, file->stream_buffer, _IOFBF, STREAM_BUFFER_BYTES);
  return file;
}

static void open_overflow(BlockFile *file) {
  static const char suffix[] = ".XXXXXX";
  size_t size = strlen(file->path) + sizeof suffix;
  char *name = context_allocate(file->context, size);
  (void)snprintf(name, size, "%s%s", file->path, suffix);
  int descriptor = mkostemp(name, O_CLOEXEC);
  require_success(file, descriptor >= 0, "create the overflow of");
  unlink(name);
  file->overflow = fdopen(descriptor, "w+b");
  if (file->overflow == NULL) {
    close(descriptor);
  }
  require_success(file, file->overflow != NULL, "open the overflow of");
  (void)setvbuf(file->overflow, NULL, _IONBF, 0);
}

static void move_waiting_to_overflow(BlockFile *file) {
  if (file->overflow == NULL) {
    open_overflow(file);
  }
  size_t written = fwrite(file->waiting.data, 1, file->waiting.size, file->overflow);
  require_success(file, written == file->waiting.size, "write the overflow of");
  file->overflow_size += written;
  file->waiting.size = 0;
}

static void write_output(BlockFile *file, const uint8_t *bytes, size_t size) {
  require_success(file, fwrite(bytes, 1, size, file->output) == size, "write");
}

void block_file_add(BlockFile *file, SeracBlock block) {
  size_t size = block.bytes.size;
  if (file->ordered) {
    write_output(file, block.bytes.data, size);
    return;
  }
  if (file->waiting.size > 0 && file->waiting.size + size > MAX_WAITING_BYTES) {
    move_waiting_to_overflow(file);
  }
  *(Extent *)buffer_extend(&file->extents, sizeof(Extent)) =
      (Extent){file->overflow_size + file->waiting.size, (uint32_t)size, block.partition};
  memcpy(buffer_extend(&file->waiting, size), block.bytes.data, size);
}

static int compare_extents(const void *left_extent, const void *right_extent) {
  const Extent *left = left_extent;
  const Extent *right = right_extent;
  if (left->partition != right->partition) {
    return left->partition < right->partition ? -1 : 1;
  }
  return (left->offset > right->offset) - (left->offset < right->offset);
}

static const uint8_t *read_extent(BlockFile *file, Extent extent, Buffer *copy) {
  if (extent.offset >= file->overflow_size) {
    return file->waiting.data + (extent.offset - file->overflow_size);
  }
  uint8_t *bytes = buffer_reserve(copy, extent.size);
  errno = EIO; /* a short read sets none */
  ssize_t size = pread(fileno(file->overflow), bytes, extent.size, (off_t)extent.offset);
  require_success(file, size == extent.size, "read the overflow of");
  return bytes;
}

void block_file_finish(BlockFile *file) {
  Extent *extents = (Extent *)file->extents.data;
  size_t count = file->extents.size / sizeof(Extent);
  if (count > 0) {
    qsort(extents, count, sizeof *extents, compare_extents);
  }
  Buffer copy = {.context = file->context};
  for (size_t i = 0; i < count; i++) {
    context_check_cancelled(file->context);
    write_output(file, read_extent(file, extents[i], &copy), extents[i].size);
  }
  FILE *output = file->output;
  file->output = NULL;
  require_success(file, fclose(output) == 0, "write");
  close_streams(file);
  context_free(file->context, file->stream_buffer);
  buffer_release(&copy);
  buffer_release(&file->waiting);
  buffer_release(&file->extents);
}
