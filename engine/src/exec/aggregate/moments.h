/* Running means and central moments, by Welford's and Chan's formulas. Each product and sum is
 * taken in Spark's order, so that the rounding is the same. */
#ifndef SERAC_EXEC_AGGREGATE_MOMENTS_H
#define SERAC_EXEC_AGGREGATE_MOMENTS_H

#include "base/common.h"

/* The columns of MOMENTS. */
enum {
  MOMENT_COUNT,
  MOMENT_MEAN,
  MOMENT_SQUARES,
  MOMENT_CUBES,
  MOMENT_FOURTHS
};

/* The columns of CO_MOMENTS. */
enum {
  PAIR_COUNT,
  PAIR_X_MEAN,
  PAIR_Y_MEAN,
  PAIR_PRODUCTS,
  PAIR_X_SQUARES,
  PAIR_Y_SQUARES,
  MOST_MOMENTS
};

/* Adds a value to a state of `columns` doubles. */
ALWAYS_INLINE void moments_add(double *state, uint32_t columns, double value) {
  state[MOMENT_COUNT] += 1;
  double gap = value - state[MOMENT_MEAN];
  double step = gap / state[MOMENT_COUNT];
  state[MOMENT_MEAN] += step;
  state[MOMENT_SQUARES] += gap * (gap - step);
  if (columns > MOMENT_CUBES) {
    state[MOMENT_CUBES] =
        state[MOMENT_CUBES] - 3 * step * state[MOMENT_SQUARES] + gap * (gap * gap - step * step);
  }
  if (columns > MOMENT_FOURTHS) {
    state[MOMENT_FOURTHS] = state[MOMENT_FOURTHS] - 4 * step * state[MOMENT_CUBES] -
                            6 * (step * step) * state[MOMENT_SQUARES] +
                            gap * (gap * (gap * gap) - step * (step * step));
  }
}

/* Adds the values of another state. */
ALWAYS_INLINE void moments_merge(double *state, uint32_t columns, const double *other) {
  double left = state[MOMENT_COUNT];
  double right = other[MOMENT_COUNT];
  double gap = other[MOMENT_MEAN] - state[MOMENT_MEAN];
  double step = left + right == 0 ? 0 : gap / (left + right);
  if (columns > MOMENT_FOURTHS) {
    state[MOMENT_FOURTHS] =
        state[MOMENT_FOURTHS] + other[MOMENT_FOURTHS] +
        step * step * step * gap * left * right * (left * left - left * right + right * right) +
        6 * step * step *
            (left * left * other[MOMENT_SQUARES] + right * right * state[MOMENT_SQUARES]) +
        4 * step * (left * other[MOMENT_CUBES] - right * state[MOMENT_CUBES]);
  }
  if (columns > MOMENT_CUBES) {
    state[MOMENT_CUBES] = state[MOMENT_CUBES] + other[MOMENT_CUBES] +
                          step * step * gap * left * right * (left - right) +
                          3 * step * (left * other[MOMENT_SQUARES] - right * state[MOMENT_SQUARES]);
  }
  state[MOMENT_SQUARES] = state[MOMENT_SQUARES] + other[MOMENT_SQUARES] + gap * step * left * right;
  state[MOMENT_MEAN] += step * right;
  state[MOMENT_COUNT] = left + right;
}

/* Adds a pair to a state of MOST_MOMENTS doubles. */
ALWAYS_INLINE void co_moments_add(double *state, double x, double y) {
  state[PAIR_COUNT] += 1;
  double x_gap = x - state[PAIR_X_MEAN];
  double y_gap = y - state[PAIR_Y_MEAN];
  state[PAIR_X_MEAN] += x_gap / state[PAIR_COUNT];
  state[PAIR_Y_MEAN] += y_gap / state[PAIR_COUNT];
  state[PAIR_PRODUCTS] += x_gap * (y - state[PAIR_Y_MEAN]);
  state[PAIR_X_SQUARES] += x_gap * (x - state[PAIR_X_MEAN]);
  state[PAIR_Y_SQUARES] += y_gap * (y - state[PAIR_Y_MEAN]);
}

/* Adds the pairs of another state. */
ALWAYS_INLINE void co_moments_merge(double *state, const double *other) {
  double left = state[PAIR_COUNT];
  double right = other[PAIR_COUNT];
  double x_gap = other[PAIR_X_MEAN] - state[PAIR_X_MEAN];
  double y_gap = other[PAIR_Y_MEAN] - state[PAIR_Y_MEAN];
  double x_step = left + right == 0 ? 0 : x_gap / (left + right);
  double y_step = left + right == 0 ? 0 : y_gap / (left + right);
  state[PAIR_COUNT] = left + right;
  state[PAIR_X_MEAN] += x_step * right;
  state[PAIR_Y_MEAN] += y_step * right;
  state[PAIR_PRODUCTS] =
      state[PAIR_PRODUCTS] + other[PAIR_PRODUCTS] + x_gap * y_step * left * right;
  state[PAIR_X_SQUARES] =
      state[PAIR_X_SQUARES] + other[PAIR_X_SQUARES] + x_gap * x_step * left * right;
  state[PAIR_Y_SQUARES] =
      state[PAIR_Y_SQUARES] + other[PAIR_Y_SQUARES] + y_gap * y_step * left * right;
}

#endif
