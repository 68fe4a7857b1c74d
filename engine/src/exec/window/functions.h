/* A window's functions, each computed by the method that suits it. */
#ifndef SERAC_EXEC_WINDOW_FUNCTIONS_H
#define SERAC_EXEC_WINDOW_FUNCTIONS_H

#include "exec/window/regrouping.h"

typedef struct FunctionState FunctionState;

/* What lasts from slice to slice. The fields are private. */
typedef struct {
  const WindowSpec *spec;
  FrameSearch *frame_searches;
  FunctionState *states;
  Regrouping *regroupings;
  uint32_t regrouping_count;
} WindowFunctions;

/* How many columns a function returns. */
static inline uint32_t window_function_columns(const WindowFunction *function) {
  return function->ranking == RANKING_NONE ? aggregate_columns(&function->aggregate) : 1;
}

/* The spec is not copied. */
void window_functions_init(WindowFunctions *self, Context *context, HeldRows *held,
                           const WindowSpec *spec);

/* The most bytes of strings that they may copy from disk for one row. */
size_t window_functions_copied_bytes(const WindowFunctions *self);

/* Sets the columns of all functions. If their values are large, it shortens the slice. */
void window_functions_evaluate(WindowFunctions *self, Slice *slice, Vector *results);

/* Frees the memory. */
void window_functions_release(WindowFunctions *self);

#endif
