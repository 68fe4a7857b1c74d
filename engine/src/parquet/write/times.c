#include "parquet/write/times.h"

#include "base/refusal.h"

static const int64_t DAY_MICROSECONDS = 86400000000;
static const int64_t JULIAN_DAY_OF_1970 = 2440588;

static int64_t timestamp_at(const LeafValues *values, size_t index) {
  return ((const int64_t *)values->values)[leaf_values_position(values, index)];
}

void times_check(const Leaf *leaf, Context *context, const LeafValues *values) {
  const ParquetColumn *column = leaf->column;
  bool is_date = column->type.kind == TYPE_DATE;
  bool is_early = false;
  for (size_t i = 0; i < values->count; i++) {
    int64_t time = is_date ? ((const int32_t *)values->values)[leaf_values_position(values, i)]
                           : timestamp_at(values, i);
    is_early |= time < column->earliest;
  }
  if (is_early) {
    refusal_raise_argument(context, column->name, "too early%s",
                           leaf->physical == PHYSICAL_INT96 ? " for INT96" : "");
  }
}

/* The sum wraps and the division truncates, as in Spark, whose reader undoes both. */
const uint8_t *times_as_int96(Arena *arena, const LeafValues *values) {
  StringView *views = ARENA_NEW(arena, StringView, values->count);
  for (size_t i = 0; i < values->count; i++) {
    int64_t julian = (int64_t)((uint64_t)timestamp_at(values, i) +
                               (uint64_t)(JULIAN_DAY_OF_1970 * DAY_MICROSECONDS));
    uint64_t day = (uint64_t)(julian / DAY_MICROSECONDS);
    uint64_t nanoseconds = (uint64_t)(julian % DAY_MICROSECONDS * 1000);
    views[i].words[0] = INT96_BYTES | nanoseconds << 32;
    views[i].words[1] = nanoseconds >> 32 | day << 32;
  }
  return (const uint8_t *)views;
}

const uint8_t *times_as_milliseconds(Arena *arena, const LeafValues *values) {
  int64_t *milliseconds = ARENA_NEW(arena, int64_t, values->count);
  for (size_t i = 0; i < values->count; i++) {
    int64_t time = timestamp_at(values, i);
    milliseconds[i] = time / 1000 - (time % 1000 < 0);
  }
  return (const uint8_t *)milliseconds;
}
