/* Writes deletion vectors for tests. */
#ifndef SERAC_TESTS_VECTOR_WRITER_H
#define SERAC_TESTS_VECTOR_WRITER_H

#include "base/buffer.h"
#include "support.h"

/* Ascending positions. */
typedef struct {
  uint64_t *items;
  size_t count;
} Positions;

/* Stretches that are sparse, dense or unbroken, with gaps of up to `longest_gap` between them. */
Positions positions_draw(Fixture *fixture, uint32_t stretches, uint64_t longest_gap);

/* A whole blob. With `runs`, every other container is stored as runs. */
Buffer vector_write(Fixture *fixture, Positions positions, bool runs);

/* Makes the length and the checksum of a blob of at least 8 bytes fit its contents. */
void vector_seal(uint8_t *blob, size_t size);

#endif
