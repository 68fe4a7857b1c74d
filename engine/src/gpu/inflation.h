/* Decompresses a chunk's pages on a device, all in one launch. */
#ifndef SERAC_GPU_INFLATION_H
#define SERAC_GPU_INFLATION_H

#include "base/arena.h"
#include "base/buffer.h"
#include "gpu/device_slot.h"
#include "gpu/nvcomp.h"

/* Pages that wait. Start one as `(Inflations){.pages.context = context}`, and empty it by size. */
typedef struct {
  Buffer pages;
  const Inflater *inflater; /* NULL for Serac's own snappy kernel */
} Inflations;

/* Whether a page can join those that wait. nvCOMP gets only pages that have passed a checksum,
 * since it may write anywhere on damaged input. */
bool inflations_accept(Inflations *inflations, uint32_t codec, bool is_verified);

/* Sends an accepted page, and returns where its `size` bytes will be. */
Address inflations_add(Inflations *inflations, DeviceSlot *slot, SeracBytes stored, size_t size);

/* Starts on the pages, in the slot's current lane. */
void inflations_start(const Inflations *inflations, DeviceSlot *slot, Arena *arena, Address status);

#endif
