/* Sequences of dates and timestamps. Each element is the start plus a multiple of the step, in
 * which months and whole days pass on the zone's clocks. */
#include "functions/nested/collections.h"
#include "functions/time/zone.h"

/* Spark is left sequences beyond these, so that nothing here overflows. */
static const int64_t MOST_ELEMENTS = 1 << 26;
static const int64_t MOST_MICROS = INT64_C(1) << 60; /* of a bound, or a step */

static const int64_t SHORTEST_MONTH_DAYS = 28;

typedef struct {
  int64_t months;
  int64_t days;
  int64_t micros;
} Step;

/* The instant whose local date is some months and days later. */
static int64_t shift_date(Zone *zone, int64_t instant, int64_t months, int64_t days) {
  int64_t offset = zone_offset(zone, instant);
  int64_t day = floor_divide(instant + offset, DAY_SECONDS);
  int64_t passed = (months == 0 ? 0 : days_plus_months(day, months) - day) + days;
  return zone_instant_preferring(zone, instant + offset + passed * DAY_SECONDS, offset);
}

static int64_t after_steps(Zone *zone, int64_t start, Step step, int64_t count) {
  int64_t instant = seconds_of(start);
  if (step.months != 0) {
    instant = shift_date(zone, instant, step.months * count, 0);
  }
  if (step.days != 0) {
    instant = shift_date(zone, instant, 0, step.days * count);
  }
  return instant * SECOND_MICROS + fraction_of(start) + step.micros * count;
}

/* Appends a row's elements, in their storage. Returns false if Spark must. */
ALWAYS_INLINE bool write_sequence(Writer *out, Zone *zone, bool of_dates, int64_t start,
                                  int64_t stop, Step step) {
  int64_t unit = of_dates ? DAY_MICROS : 1;
  size_t width = of_dates ? sizeof(int32_t) : sizeof(int64_t);
  Int128 stride =
      (Int128)(step.months * SHORTEST_MONTH_DAYS + step.days) * DAY_MICROS + step.micros;
  bool on_calendar = step.months != 0 || step.days != 0;
  if (MIN(start, stop) < -MOST_MICROS / unit || MAX(start, stop) > MOST_MICROS / unit ||
      stride < -MOST_MICROS || stride > MOST_MICROS || stride == 0 || (of_dates && !on_calendar) ||
      (stride > 0 ? start > stop : start < stop)) {
    return false;
  }
  int64_t length = (stop - start) * unit / (int64_t)stride + 1;
  if (length > MOST_ELEMENTS) {
    return false;
  }
  if (step.months == 0 && (of_dates ? step.micros : step.days) == 0) {
    uint8_t *values = writer_extend(out, width * (size_t)length);
    for (int64_t i = 0; i < length; i++) {
      int64_t value = start + i * (of_dates ? step.days : step.micros);
      memcpy(values + width * (size_t)i, &value, width);
    }
    return true;
  }
  if (of_dates) {
    start = zone_day_start(zone, start) * SECOND_MICROS;
    stop = zone_day_start(zone, stop) * SECOND_MICROS;
  }
  /* Going down, Spark takes one microsecond past the end too. */
  for (int64_t time = start, done = 1; stride > 0 ? time <= stop : time >= stop - 1; done++) {
    int64_t value = of_dates ? floor_divide(zone_local(zone, seconds_of(time)), DAY_SECONDS) : time;
    memcpy(writer_extend(out, width), &value, width);
    time = after_steps(zone, start, step, done);
  }
  return true;
}

static void time_sequence_kernel(Invocation *invocation) {
  Type type = invocation->result.type.children[0];
  size_t width = storage_width(type_storage(type));
  Zone *zone = call_zones(invocation->call);
  Writer out = writer_start(invocation->arena, width * invocation->count);
  uint32_t *offsets = ARENA_NEW(invocation->arena, uint32_t, (size_t)invocation->count + 1);
  invocation_output(invocation, STORAGE_SPAN); /* a failure clears its row */
  offsets[0] = 0;
  for (uint32_t row = 0; row < invocation->count; row++) {
    int64_t start = operand_integer(invocation, 0, row);
    int64_t stop = operand_integer(invocation, 1, row);
    int64_t micros = operand_integer(invocation, 3, row);
    Step step = {operand_integer(invocation, 2, row), micros / DAY_MICROS, micros % DAY_MICROS};
    if (row_is_live(invocation, row) &&
        !(type.kind == TYPE_DATE ? write_sequence(&out, zone, true, start, stop, step)
                                 : write_sequence(&out, zone, false, start, stop, step))) {
      invocation_fail(invocation, row);
    }
    offsets[row + 1] = (uint32_t)(out.size / width);
  }
  invocation_return_arrays(invocation, (Elements){offsets, vector_flat(type, out.data, NULL)});
}

/* The arguments are the bounds, the step's months and microseconds, which must not differ in sign,
 * and a zone. */
static void prepare_time_sequence(Call *call) {
  TypeKind kind = argument_type(call, 0).kind;
  call_require(call, kind >= TYPE_DATE && kind <= TYPE_TIMESTAMP_NTZ &&
                         call->expr.type.kind == TYPE_ARRAY);
  require_alike(call, require_argument(call, 1, kind), call->expr.type.children[0]);
  require_argument(call, 2, TYPE_INT);
  require_argument(call, 3, TYPE_LONG);
  require_argument(call, 4, TYPE_BINARY);
  prepare_zones(call);
  call->operand_count = 4;
  call->kernel = time_sequence_kernel;
}

const Function time_sequence_functions[] = {
    {"time_sequence", 5, prepare_time_sequence},
    {0},
};
