#include "exec/spill/spill_file.h"

static void require_success(const SpillFile *file, bool success, const char *action) {
  if (!success) {
    context_raise(file->execution->context, SERAC_ERROR_HOST, "the host could not %s a spill file",
                  action);
  }
}

SpillExtent spill_file_append(SpillFile *file, SeracBytes bytes) {
  const SeracHost *host = context_host(file->execution->context);
  context_check_cancelled(file->execution->context);
  if (file->number == 0) {
    file->number = ++file->execution->spill_file_count;
  }
  require_success(file, host->spill_write(host->state, file->number, bytes), "write");
  if (file->owner != NULL) {
    file->owner->metrics->spilled_bytes += (int64_t)bytes.size;
  }
  file->size += bytes.size;
  return (SpillExtent){file->size - bytes.size, bytes.size};
}

void spill_file_read(const SpillFile *file, SpillExtent extent, uint8_t *destination) {
  const SeracHost *host = context_host(file->execution->context);
  context_check_cancelled(file->execution->context);
  require_success(
      file, host->spill_read(host->state, file->number, extent.offset, extent.size, destination),
      "read");
}

void spill_file_remove(SpillFile *file) {
  const SeracHost *host = context_host(file->execution->context);
  if (file->number != 0) {
    require_success(file, host->spill_remove(host->state, file->number), "remove");
    file->number = 0;
    file->size = 0;
  }
}
