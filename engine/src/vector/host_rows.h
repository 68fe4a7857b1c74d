/* Rows as the host holds them: each a 64-bit size, then a struct as in packed_layout.h. */
#ifndef SERAC_VECTOR_HOST_ROWS_H
#define SERAC_VECTOR_HOST_ROWS_H

#include "vector/vector.h"

/* Takes up to `most` rows off the front of `rows`. The batch points into them. Their top level is
 * checked, and raises SERAC_ERROR_PLAN. */
Batch host_rows_read(Arena *arena, Schema schema, SeracBytes *rows, uint32_t most);

/* Lays out the first `count` rows of some columns. */
SeracBytes host_rows_write(Arena *arena, const Vector *columns, uint32_t column_count,
                           uint32_t count);

#endif
