/* Writes what vector/arrow_import.h reads, as a host would. */
#ifndef SERAC_TESTS_ARROW_CHUNKS_H
#define SERAC_TESTS_ARROW_CHUNKS_H

#include "base/buffer.h"
#include "support.h"

/* Types that hold each other at several depths. */
Schema arrow_nested_schema(void);

/* Random rows of any types but variants. */
Batch arrow_draw_rows(Fixture *fixture, Schema schema, uint32_t count);

/* Appends `count` of a batch's rows from `first` on, by way of the engine's export. */
void arrow_write(Fixture *fixture, Buffer *output, Batch rows, uint32_t first, uint32_t count);

#endif
