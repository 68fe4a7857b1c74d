#include "exec/shuffle/block_file.h"

#include <errno.h>
#include <stdio.h>

enum {
  STREAM_BUFFER_BYTES = 256 << 10
};

struct BlockFile {
  Context *context;
  const char *path;
  FILE *output;
  char *stream_buffer;
};

static void require_success(const BlockFile *file, bool success, const char *action) {
  if (!success) {
    context_raise(file->context, SERAC_ERROR_FILE, "could not %s shuffle file %s: %s", action,
                  file->path, strerror(errno));
  }
}

static void close_unfinished(void *argument) {
  const BlockFile *file = argument;
  if (file->output != NULL) {
    (void)fclose(file->output);
  }
}

BlockFile *block_file_create(Context *context, const char *path) {
  BlockFile *file = CONTEXT_NEW(context, BlockFile, 1);
  *file = (BlockFile){.context = context,
                      .path = path,
                      .stream_buffer = context_allocate(context, STREAM_BUFFER_BYTES)};
  context_defer(context, close_unfinished, file);
  file->output = fopen(path, "wbe");
  require_success(file, file->output != NULL, "create");
  (void)setvbuf(file->output, file->stream_buffer, _IOFBF, STREAM_BUFFER_BYTES);
  return file;
}

void block_file_add(BlockFile *file, SeracBytes block) {
  require_success(file, fwrite(block.data, 1, block.size, file->output) == block.size, "write");
}

void block_file_finish(BlockFile *file) {
  FILE *output = file->output;
  file->output = NULL;
  require_success(file, fclose(output) == 0, "write");
  context_free(file->context, file->stream_buffer);
}
