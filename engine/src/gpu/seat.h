/* One task's place on a device: its streams, its pinned buffers and its memory.
 *
 * Small writes gather in one pinned buffer while the other is on the bus. A kernel sees all earlier
 * writes, and the earlier kernels of its own lane. The first failure is kept, and later calls do
 * nothing, so callers look only at the end. Nothing here raises. */
#ifndef SERAC_GPU_SEAT_H
#define SERAC_GPU_SEAT_H

#include "gpu/device.h"
#include "gpu/pool.h"

enum {
  SEAT_LANES = 4
};

typedef struct Seat {
  struct Seat *next;
  Device *device;
  char failure[REASON_BYTES];
  Pool uploads; /* apart from the rest, so that one copy can fill many */
  Pool scratch;
  Handle copies;
  Handle lanes[SEAT_LANES];
  uint32_t lane;
  Handle mark; /* an event by which one stream waits for another */
  void *pinned[2];
  Handle sent[2];     /* events after the pinned buffers' latest copies */
  uint32_t filling;   /* which of the two */
  Address staged_for; /* where its start will go */
  size_t staged;      /* bytes in it */
} Seat;

/* A seat; or NULL with a reason, as when `most` are taken. The task does not wait, since its core
 * would then be idle. */
Seat *seat_take(Device *device, uint32_t most, char *reason);

/* Gives a seat back. Accepts NULL. */
void seat_leave(Seat *seat);

/* Whether nothing has failed. */
static inline bool seat_works(const Seat *seat) {
  return seat->failure[0] == '\0';
}

/* Waits for all work, and forgets all allocations. Comes first after any change of thread. */
void seat_reset(Seat *seat);

/* Uninitialized memory from one of the seat's pools, or from another. */
Address seat_allocate(Seat *seat, Pool *pool, size_t size);

/* The same, zeroed. */
Address seat_allocate_zeroed(Seat *seat, Pool *pool, size_t size);

/* Copies bytes to allocated memory. They need not outlast the call. */
void seat_write(Seat *seat, Address target, const void *bytes, size_t size);

/* Allocates and writes. */
Address seat_upload(Seat *seat, const void *bytes, size_t size);

/* The current lane's stream, which is made to wait for all writes so far. */
Handle seat_stream(Seat *seat);

/* Starts a kernel for `count` pages or rows. */
void seat_launch(Seat *seat, DeviceKernel kernel, uint64_t count, void *parameter);

/* Moves to the next lane, whose kernels run beside those of the others. */
void seat_change_lane(Seat *seat);

/* Makes the current lane wait for all others. */
void seat_join_lanes(Seat *seat);

/* Waits for all writes, and for the current lane. */
void seat_wait(Seat *seat);

/* Waits for the current lane, and copies from the device. */
void seat_download(Seat *seat, void *target, Address source, size_t size);

#endif
