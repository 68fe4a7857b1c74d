/* For operators that may spill or must bound their batches: inputs that are made as they are read,
 * and checks on memory, files and cancellation. */
#ifndef SERAC_TESTS_LONG_INPUTS_H
#define SERAC_TESTS_LONG_INPUTS_H

#include "support.h"

/* The columns of a long input. Any after these are copies of the first. */
enum {
  LONG_INPUT_NUMBER, /* a long that counts from zero */
  LONG_INPUT_KEY,    /* long_input_key of that */
  LONG_INPUT_TEXT,   /* the number's eight bytes, then padding */
  LONG_INPUT_COLUMNS
};

/* How large an input is. */
typedef struct {
  uint32_t row_count;
  uint32_t text_bytes; /* at least eight */
  uint32_t extra_columns;
} LongInput;

/* Looks random, and lies from 0 to 65,535. */
static inline int64_t long_input_key(int64_t number) {
  return (int64_t)((uint64_t)number * 0x9E3779B97F4A7C15 >> 48);
}

/* An operator that holds one batch, of about a megabyte or of one row. */
Operator *long_input_source(Fixture *fixture, LongInput size);

/* The number of a live row of such an input, whose columns must agree with it. */
int64_t long_input_check_row(const Batch *batch, uint32_t row, LongInput size);

/* The next batch, which must have one row or be within BATCH_MAX_BYTES. */
const Batch *next_bounded_batch(Operator *source);

/* Grants up to `bytes`, and allows an overcommit of as much. Passing that is an error. */
void limit_memory(Fixture *fixture, int64_t bytes);

/* Checks that something spilled, that no file is left, and that little memory is in use. */
void assert_spilled_and_tidy(const Fixture *fixture);

/* All of an operator's rows, flat. Before the nth batch, counted from zero, and before no other,
 * whatever can spill is made to. */
Batch collect_spilling_at(Operator *source, uint32_t nth);

/* Runs `body` on fresh fixtures, and cancels it during its first, second... read or write of a
 * spill file, until it gets through. Checks that no further read or write is made. */
void cancel_at_each_spill_call(void (*body)(void *fixture));

#endif
