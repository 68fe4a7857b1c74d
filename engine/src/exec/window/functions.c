#include "exec/window/functions.h"

#include "exec/window/positions.h"
#include "exec/window/sliding.h"

typedef enum {
  METHOD_RANKING,
  METHOD_POSITIONS,
  METHOD_SLIDING,
  METHOD_REGROUPING
} Method;

/* A function uses the field for its method. */
struct FunctionState {
  Method method;
  int32_t dense_rank;
  Positions positions;
  Sliding sliding;
  const Regrouping *regrouping;
};

static FunctionState start_function(WindowFunctions *self, Context *context, HeldRows *held,
                                    const WindowFunction *function) {
  const AggregateCall *aggregate = &function->aggregate;
  if (function->ranking != RANKING_NONE) {
    return (FunctionState){.method = METHOD_RANKING};
  }
  if (aggregate->function == AGGREGATE_COUNT || aggregate->function == AGGREGATE_FIRST ||
      aggregate->function == AGGREGATE_LAST) {
    return (FunctionState){METHOD_POSITIONS, .positions = positions_start(held, aggregate)};
  }
  if (aggregate->function < AGGREGATE_LIST) {
    return (FunctionState){METHOD_SLIDING, .sliding = sliding_start(context, held, aggregate)};
  }
  Regrouping *regrouping = &self->regroupings[self->regrouping_count++];
  regrouping_init(regrouping, context, held, function, &self->spec->frames[function->frame]);
  return (FunctionState){METHOD_REGROUPING, .regrouping = regrouping};
}

void window_functions_init(WindowFunctions *self, Context *context, HeldRows *held,
                           const WindowSpec *spec) {
  *self = (WindowFunctions){.spec = spec,
                            .frame_searches = CONTEXT_NEW(context, FrameSearch, spec->frame_count),
                            .states = CONTEXT_NEW(context, FunctionState, spec->function_count),
                            .regroupings = CONTEXT_NEW(context, Regrouping, spec->function_count)};
  for (uint32_t i = 0; i < spec->frame_count; i++) {
    self->frame_searches[i] = frame_search_start(held, &spec->frames[i], &spec->order_keys);
  }
  for (uint32_t i = 0; i < spec->function_count; i++) {
    self->states[i] = start_function(self, context, held, &spec->functions[i]);
  }
}

size_t window_functions_copied_bytes(const WindowFunctions *self) {
  size_t bytes = 0;
  for (uint32_t i = 0; i < self->spec->function_count; i++) {
    const FunctionState *state = &self->states[i];
    const Cursor *picked =
        state->method == METHOD_POSITIONS ? state->positions.values : state->sliding.picked;
    bytes += picked == NULL ? 0 : cursor_longest_string(picked);
  }
  return bytes;
}

static void evaluate(const WindowFunction *function, FunctionState *state, const Slice *slice,
                     const Ranges *frames, Vector *results) {
  switch (state->method) {
  case METHOD_RANKING:
    *results = slice_ranking(slice, function, &state->dense_rank);
    break;
  case METHOD_POSITIONS:
    *results = positions_evaluate(&state->positions, function, slice, frames[function->frame]);
    break;
  case METHOD_SLIDING:
    sliding_evaluate(&state->sliding, &function->aggregate, slice, frames[function->frame],
                     results);
    break;
  case METHOD_REGROUPING:
    *results = regrouping_results(state->regrouping, slice);
  }
}

void window_functions_evaluate(WindowFunctions *self, Slice *slice, Vector *results) {
  const WindowSpec *spec = self->spec;
  Ranges *frames = ARENA_NEW(slice->arena, Ranges, spec->frame_count);
  for (uint32_t i = 0; i < spec->frame_count; i++) {
    context_check_cancelled(slice->arena->context);
    frames[i] = slice_frames(slice, &spec->frames[i], &spec->order_keys, &self->frame_searches[i]);
  }
  slice->count = regroupings_compute(self->regroupings, self->regrouping_count, slice, frames);
  for (uint32_t i = 0; i < spec->frame_count; i++) {
    self->frame_searches[i].latest = slice_last(slice, frames[i]);
  }
  for (uint32_t i = 0; i < spec->function_count; i++) {
    context_check_cancelled(slice->arena->context);
    evaluate(&spec->functions[i], &self->states[i], slice, frames, results);
    results += window_function_columns(&spec->functions[i]);
  }
}

void window_functions_release(WindowFunctions *self) {
  for (uint32_t i = 0; i < self->spec->function_count; i++) {
    if (self->states[i].method == METHOD_SLIDING) {
      sliding_release(&self->states[i].sliding);
    }
  }
  for (uint32_t i = 0; i < self->regrouping_count; i++) {
    regrouping_release(&self->regroupings[i]);
  }
}
