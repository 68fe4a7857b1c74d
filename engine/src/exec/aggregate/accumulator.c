#include "exec/aggregate/accumulator.h"

enum {
  LARGE_LIST_BYTES = 256 << 10
};

typedef struct {
  uint8_t *bytes;
  size_t capacity;
} Room;

static const AccumulatorFunctions *sum_functions(const AggregateCall *aggregate) {
  if (aggregate->type.kind == TYPE_DECIMAL) {
    return &DECIMAL_SUM_FUNCTIONS;
  }
  if (aggregate->type.kind == TYPE_DOUBLE) {
    return &DOUBLE_SUM_FUNCTIONS;
  }
  return aggregate->type.kind == TYPE_LONG && aggregate->mode != EVAL_TRY ? &LONG_SUM_FUNCTIONS
                                                                          : &CHECKED_SUM_FUNCTIONS;
}

static const AccumulatorFunctions *functions_of(const AggregateCall *aggregate) {
  switch (aggregate->function) {
  case AGGREGATE_COUNT:
    return &COUNT_FUNCTIONS;
  case AGGREGATE_SUM:
    return sum_functions(aggregate);
  case AGGREGATE_MIN:
  case AGGREGATE_MAX:
    return aggregate->others.count == 0 ? &EXTREME_FUNCTIONS : &PICK_FUNCTIONS;
  case AGGREGATE_BIT_AND:
  case AGGREGATE_BIT_OR:
  case AGGREGATE_BIT_XOR:
    return &BIT_FUNCTIONS;
  case AGGREGATE_MOMENTS:
  case AGGREGATE_CO_MOMENTS:
    return &MOMENT_FUNCTIONS;
  case AGGREGATE_LIST:
  case AGGREGATE_SET:
    return &COLLECT_FUNCTIONS;
  case AGGREGATE_MODE:
  case AGGREGATE_PERCENTILE:
  case AGGREGATE_PERCENTILE_DISC:
    return &FREQUENCY_FUNCTIONS;
  case AGGREGATE_QUANTILES:
    return &QUANTILE_FUNCTIONS;
  case AGGREGATE_CARDINALITY:
    return &CARDINALITY_FUNCTIONS;
  case AGGREGATE_PIVOT:
    return &PIVOT_FUNCTIONS;
  default:
    return &PICK_FUNCTIONS;
  }
}

void accumulator_init(Accumulator *self, Context *context, const AggregateCall *aggregate,
                      bool has_keys) {
  *self = (Accumulator){.functions = functions_of(aggregate),
                        .aggregate = aggregate,
                        .has_keys = has_keys,
                        .strings.context = context,
                        .large_lists.context = context};
  for (uint32_t array = 0; array < ACCUMULATOR_ARRAYS; array++) {
    self->arrays[array].bytes.context = context;
  }
}

size_t accumulator_bytes(const Accumulator *self) {
  size_t bytes = self->strings.capacity - self->strings.available + self->large_bytes;
  for (uint32_t array = 0; array < ACCUMULATOR_ARRAYS; array++) {
    bytes += self->arrays[array].bytes.size;
  }
  return bytes;
}

size_t accumulator_footprint(const Accumulator *self) {
  size_t bytes = self->strings.capacity + self->large_bytes;
  for (uint32_t array = 0; array < ACCUMULATOR_ARRAYS; array++) {
    bytes += self->arrays[array].bytes.capacity;
  }
  return bytes;
}

typedef struct {
  Visitor base;
  size_t bytes;
} Counter;

static void *count_piece(Visitor *visitor, void *piece, size_t size) {
  ((Counter *)visitor)->bytes += round_up(size, PIECE_ALIGNMENT);
  return piece;
}

size_t accumulator_piece_bytes(Accumulator *self, uint32_t group) {
  Counter counter = {.base.visit = count_piece};
  if (self->functions->visit != NULL) {
    self->functions->visit(self, group, &counter.base);
  }
  return counter.bytes;
}

void accumulator_clear(Accumulator *self) {
  for (size_t i = 0; i < self->large_lists.size / sizeof(void *); i++) {
    context_free(self->strings.context, ((void **)self->large_lists.data)[i]);
  }
  self->large_lists.size = 0;
  self->large_bytes = 0;
  self->longest_list_bytes = 0;
  self->total_bound = 0;
  self->recent_bound = 0;
  arena_reset(&self->strings);
  for (uint32_t array = 0; array < ACCUMULATOR_ARRAYS; array++) {
    self->arrays[array].bytes.size = 0;
  }
}

void accumulator_release(Accumulator *self) {
  arena_release(&self->strings);
  accumulator_clear(self);
  buffer_release(&self->large_lists);
  for (uint32_t array = 0; array < ACCUMULATOR_ARRAYS; array++) {
    buffer_release(&self->arrays[array].bytes);
  }
}

void accumulator_own_string(Accumulator *self, GroupArray *rooms, uint32_t group,
                            StringView *string) {
  if (string->size <= STRING_INLINE_BYTES) {
    return;
  }
  Room *room = GROUP_ARRAY(rooms, Room, (size_t)group + 1) + group;
  if (string->size > room->capacity) {
    room->capacity = MAX(string->size, room->capacity * 2);
    room->bytes = arena_allocate(&self->strings, room->capacity);
  }
  string->pointer = memcpy(room->bytes, string->pointer, string->size);
}

void *accumulator_grow_list(Accumulator *self, void *items, size_t old_size, size_t new_size) {
  Context *context = self->strings.context;
  self->longest_list_bytes = MAX(self->longest_list_bytes, new_size);
  void **large = (void **)self->large_lists.data;
  size_t large_count = old_size < LARGE_LIST_BYTES ? 0 : self->large_lists.size / sizeof *large;
  for (size_t i = 0; i < large_count; i++) {
    if (large[i] == items) {
      large[i] = context_reallocate(context, items, new_size);
      self->large_bytes += new_size - old_size;
      return large[i];
    }
  }
  void *room = NULL;
  if (new_size < LARGE_LIST_BYTES) {
    room = arena_allocate(&self->strings, new_size);
  } else {
    room = context_allocate(context, new_size);
    *(void **)buffer_extend(&self->large_lists, sizeof room) = room;
    self->large_bytes += new_size;
  }
  return old_size == 0 ? room : memcpy(room, items, old_size);
}

Vector narrowed_integers(Arena *arena, Type type, const int64_t *values, const uint8_t *nulls,
                         uint32_t count) {
  if (type_storage(type) == STORAGE_INT64) {
    return vector_flat(type, values, nulls);
  }
  int32_t *narrow = ARENA_NEW(arena, int32_t, count);
  for (size_t i = 0; i < count; i++) {
    narrow[i] = (int32_t)values[i];
  }
  return vector_flat(type, narrow, nulls);
}

void *group_array(GroupArray *array, size_t width, size_t count) {
  array->width = width;
  if (width * count > array->bytes.size) {
    size_t added = width * count - array->bytes.size;
    memset(buffer_extend(&array->bytes, added), 0, added);
  }
  return array->bytes.data;
}

Vector narrowest_decimals(Arena *arena, Type type, const Int128 *values, const uint8_t *nulls,
                          uint32_t count) {
  int64_t *narrow = ARENA_NEW(arena, int64_t, count);
  bool fit = true;
  for (size_t i = 0; i < count; i++) {
    narrow[i] = (int64_t)values[i];
    fit &= narrow[i] == values[i];
  }
  if (fit) {
    return vector_flat(type, narrow, nulls);
  }
  return (Vector){.type = type, .storage = STORAGE_INT128, .values = values, .nulls = nulls};
}
