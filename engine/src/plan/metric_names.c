/* Tells a host the layout of SeracMetrics, so that it need not repeat it. */
#include "base/common.h"
#include "serac.h"

#define NAMED(field) [offsetof(SeracMetrics, field) / sizeof(int64_t)] = #field

/* A field that is left out is the engine's own. */
static const char *const NAMES[sizeof(SeracMetrics) / sizeof(int64_t)] = {
    NAMED(rows),          NAMED(bytes),      NAMED(nanoseconds),       NAMED(pruned_rows),
    NAMED(spilled_bytes), NAMED(splits),     NAMED(pruned_row_groups), NAMED(deleted_rows),
    NAMED(filtered_rows), NAMED(peak_bytes), NAMED(gpu_rows),          NAMED(cached_bytes)};

const char *serac_metric_name(uint32_t place) {
  if (place >= COUNT_OF(NAMES)) {
    return NULL;
  }
  return NAMES[place] == NULL ? "" : NAMES[place];
}
