#include "exec/event_times.h"

enum {
  MICROSECONDS_PER_MILLISECOND = 1000
};

typedef struct {
  Operator base;
  Operator *input;
  uint32_t column;
  EventTimeSlots slots;
  int64_t count;
  double mean;
} EventTimes;

static void note(EventTimes *self, const Vector *times, uint32_t count) {
  const int64_t *values = times->values;
  int64_t least = self->count == 0 ? INT64_MAX : *self->slots.least;
  int64_t greatest = self->count == 0 ? INT64_MIN : *self->slots.greatest;
  double mean = self->mean;
  for (uint32_t i = 0; i < count; i++) {
    int64_t value = vector_is_null(times, i) ? 0 : values[i];
    int64_t time =
        value / MICROSECONDS_PER_MILLISECOND - (value % MICROSECONDS_PER_MILLISECOND < 0);
    least = MIN(least, time);
    greatest = MAX(greatest, time);
    mean += ((double)time - mean) / (double)(self->count + i + 1);
  }
  self->count += count;
  self->mean = mean;
  *self->slots.least = least;
  *self->slots.greatest = greatest;
  memcpy(self->slots.mean, &mean, sizeof mean);
}

static bool event_times_step(Operator *base, Batch *batch) {
  EventTimes *self = (EventTimes *)base;
  const Batch *input = operator_relay_columnar(base, self->input);
  if (input == NULL) {
    return false;
  }
  Vector times = batch_column(&base->scratch, input, self->column);
  times = vector_flatten(&base->scratch, &times, input->row_count);
  note(self, &times, input->row_count);
  *batch = *input;
  return true;
}

Operator *event_times_create(Operator *input, uint32_t column, EventTimeSlots slots) {
  EventTimes *self =
      operator_create(input->execution, sizeof *self, input->schema, event_times_step);
  self->input = input;
  self->column = column;
  self->slots = slots;
  return &self->base;
}
