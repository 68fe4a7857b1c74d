/* Random tables with the value ranges of TPC-H's lineitem and part. */
#ifndef SERAC_TESTS_GPU_LINE_ITEMS_H
#define SERAC_TESTS_GPU_LINE_ITEMS_H

#include "query.h"

/* One file. */
typedef struct {
  uint32_t row_count;
  uint32_t part_count;
  uint32_t codec;
} LineItems;

/* Writes quantity, price, discount, tax, return flag, status, ship date and part key, with
 * Iceberg's usual sizes. The file dies with the fixture. */
QueryInput line_items_write(Fixture *fixture, LineItems table);

/* The key and type of each part. */
Batch line_items_parts(Fixture *fixture, uint32_t count);

#endif
