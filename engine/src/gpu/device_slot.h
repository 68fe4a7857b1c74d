/* A device slot, one task's place on a device: its streams, its pinned buffers and its memory.
 *
 * Small writes gather in one pinned buffer while the other is on the bus. A kernel sees all earlier
 * writes, and the earlier kernels of its own lane. The first failure is kept, and later calls do
 * nothing, so callers look only at the end. Nothing here raises. */
#ifndef SERAC_GPU_DEVICE_SLOT_H
#define SERAC_GPU_DEVICE_SLOT_H

#include "gpu/device.h"
#include "gpu/pool.h"

enum {
  SLOT_LANES = 4
};

typedef struct DeviceSlot {
  struct DeviceSlot *next;
  Device *device;
  char failure[REASON_BYTES];
  Pool uploads; /* apart from the rest, so that one copy can fill many */
  Pool scratch;
  Handle copies;
  Handle lanes[SLOT_LANES];
  uint32_t lane;
  Handle mark; /* an event by which one stream waits for another */
  void *pinned[2];
  Handle sent[2];     /* events after the pinned buffers' latest copies */
  uint32_t filling;   /* which of the two */
  Address staged_for; /* where its start will go */
  size_t staged;      /* bytes in it */
} DeviceSlot;

/* A slot; or NULL with a reason, as when `most` are taken. The task does not wait, since its core
 * would then be idle. */
DeviceSlot *slot_take(Device *device, uint32_t most, char *reason);

/* Gives a slot back. Accepts NULL. */
void slot_leave(DeviceSlot *slot);

/* Whether nothing has failed. */
static inline bool slot_works(const DeviceSlot *slot) {
  return slot->failure[0] == '\0';
}

/* Waits for all work, and forgets all allocations. Comes first after any change of thread. */
void slot_reset(DeviceSlot *slot);

/* Uninitialized memory from one of the slot's pools, or from another. */
Address slot_allocate(DeviceSlot *slot, Pool *pool, size_t size);

/* The same, zeroed. */
Address slot_allocate_zeroed(DeviceSlot *slot, Pool *pool, size_t size);

/* Copies bytes to allocated memory. They need not outlast the call. */
void slot_write(DeviceSlot *slot, Address target, const void *bytes, size_t size);

/* Allocates and writes. */
Address slot_upload(DeviceSlot *slot, const void *bytes, size_t size);

/* The current lane's stream, which is made to wait for all writes so far. */
Handle slot_stream(DeviceSlot *slot);

/* Starts a kernel for `count` pages or rows. */
void slot_launch(DeviceSlot *slot, DeviceKernel kernel, uint64_t count, void *parameter);

/* Moves to the next lane, whose kernels run beside those of the others. */
void slot_change_lane(DeviceSlot *slot);

/* Makes the current lane wait for all others. */
void slot_join_lanes(DeviceSlot *slot);

/* Waits for all writes, and for the current lane. */
void slot_wait(DeviceSlot *slot);

/* Waits for the current lane, and copies from the device. */
void slot_download(DeviceSlot *slot, void *target, Address source, size_t size);

#endif
