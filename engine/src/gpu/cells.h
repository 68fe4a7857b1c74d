/* Copies vectors to a device. */
#ifndef SERAC_GPU_CELLS_H
#define SERAC_GPU_CELLS_H

#include "gpu/device_slot.h"
#include "vector/vector.h"

/* Sets the cell of a row that is not a string. Returns false if it needs more than 64 bits. */
bool cell_of_number(const Vector *vector, uint32_t row, Cell *cell);

/* The first rows as cells in the arena, with their strings written to a pool. A value that fits no
 * cell fails the slot. */
Cell *cells_of_vector(DeviceSlot *slot, Pool *pool, Arena *arena, const Vector *vector,
                      uint32_t count);

#endif
