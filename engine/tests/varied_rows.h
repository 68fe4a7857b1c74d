/* Random rows of every type, in every form that an operator may meet, and naive checks on them. */
#ifndef SERAC_TESTS_VARIED_ROWS_H
#define SERAC_TESTS_VARIED_ROWS_H

#include "support.h"

#include "exec/sort/sort_key.h"

/* One column of each type, and of both widths of decimal. */
Schema varied_schema(void);

/* A random number below `bound`. */
uint32_t varied_below(Fixture *fixture, uint32_t bound);

/* Flat rows. Each column has its own spread of values, edge cases and share of nulls. */
Batch varied_rows(Fixture *fixture, Schema schema, uint32_t count);

/* The same rows with a random selection, forms and storages, and garbage wherever it may lie. */
Batch varied_disguise(Fixture *fixture, Arena *arena, Batch rows);

/* An operator that returns the rows in disguised batches of random sizes. */
Operator *varied_source(Fixture *fixture, Batch rows);

/* All of an operator's rows, flat. */
Batch varied_collect(Operator *source);

/* Checks that two batches have the same live rows, bit for bit. */
void varied_assert_equal(Batch actual, Batch expected);

/* Up to three keys that are columns of the schema, in random directions. */
SortKeys varied_keys(Fixture *fixture, Schema schema);

/* Orders two rows of flat columns by keys that are columns, without the engine's help. */
int varied_compare(const SortKeys *keys, const Vector *columns, uint32_t left, uint32_t right);

/* The flat rows in the keys' stable order, as a selection. */
Batch varied_sorted(Fixture *fixture, const SortKeys *keys, Batch rows);

#endif
