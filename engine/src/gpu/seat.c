#include "gpu/seat.h"

#include <stdlib.h>

#include "base/common.h"

enum {
  PINNED_BYTES = 8 << 20,
  BLOCK_THREADS = 128,
  BLOCKS_PER_MULTIPROCESSOR = 8
};

#define CALL(seat, ...) (void)DRIVER_CALL((seat)->device->driver, (seat)->failure, __VA_ARGS__)

static void ensure_stream(Seat *seat, Handle *stream) {
  if (*stream == NULL) {
    CALL(seat, cuStreamCreate, stream, CUDA_STREAM_NON_BLOCKING);
  }
}

static void ensure_event(Seat *seat, Handle *event) {
  if (*event == NULL) {
    CALL(seat, cuEventCreate, event, CUDA_EVENT_UNTIMED);
  }
}

/* Makes whatever earlier attempts could not. */
static void furnish(Seat *seat) {
  CALL(seat, cuCtxSetCurrent, seat->device->context);
  ensure_stream(seat, &seat->copies);
  ensure_event(seat, &seat->mark);
  for (uint32_t i = 0; i < SEAT_LANES; i++) {
    ensure_stream(seat, &seat->lanes[i]);
  }
  for (uint32_t i = 0; i < 2; i++) {
    ensure_event(seat, &seat->sent[i]);
    if (seat->pinned[i] == NULL) {
      CALL(seat, cuMemHostAlloc, &seat->pinned[i], PINNED_BYTES, 0);
    }
  }
}

Seat *seat_take(Device *device, uint32_t most, char *reason) {
  Seat *seat = NULL;
  pthread_mutex_lock(&device->seats_lock);
  if (device->taken_seats < most) {
    seat = device->free_seats != NULL ? device->free_seats : calloc(1, sizeof *seat);
  }
  if (seat != NULL) {
    device->free_seats = seat->next;
    device->taken_seats++;
  }
  pthread_mutex_unlock(&device->seats_lock);
  if (seat == NULL) {
    reason_give(reason, "the GPU already has its limit of %u tasks", most);
    return NULL;
  }
  seat->device = device;
  furnish(seat);
  if (!seat_works(seat)) {
    reason_give(reason, "%s", seat->failure);
    seat_leave(seat);
    return NULL;
  }
  return seat;
}

/* Even after a failure, so that no kernel or copy outlives its memory. */
static void drain(Seat *seat, Handle stream) {
  if (stream != NULL) {
    driver_succeeded(seat->device->driver->cuStreamSynchronize(stream), "cuStreamSynchronize",
                     seat->failure);
  }
}

void seat_reset(Seat *seat) {
  seat->device->driver->cuCtxSetCurrent(seat->device->context);
  drain(seat, seat->copies);
  for (uint32_t i = 0; i < SEAT_LANES; i++) {
    drain(seat, seat->lanes[i]);
  }
  seat->staged = 0;
  pool_reset(&seat->uploads);
  pool_reset(&seat->scratch);
}

void seat_leave(Seat *seat) {
  if (seat == NULL) {
    return;
  }
  Device *device = seat->device;
  seat_reset(seat);
  if (!seat_works(seat)) { /* most likely for lack of memory, which the others can then use */
    pool_release(&seat->uploads, device->driver);
    pool_release(&seat->scratch, device->driver);
    seat->failure[0] = '\0';
  }
  pthread_mutex_lock(&device->seats_lock);
  seat->next = device->free_seats;
  device->free_seats = seat;
  device->taken_seats--;
  pthread_mutex_unlock(&device->seats_lock);
}

Address seat_allocate(Seat *seat, Pool *pool, size_t size) {
  return pool_allocate(pool, seat->device->driver, size, seat->failure);
}

Address seat_allocate_zeroed(Seat *seat, Pool *pool, size_t size) {
  Address address = seat_allocate(seat, pool, size);
  if (size > 0) {
    CALL(seat, cuMemsetD8Async, address, 0, size, seat->copies);
  }
  return address;
}

static void send_staged(Seat *seat) {
  if (seat->staged > 0) {
    CALL(seat, cuMemcpyHtoDAsync_v2, seat->staged_for, seat->pinned[seat->filling], seat->staged,
         seat->copies);
    CALL(seat, cuEventRecord, seat->sent[seat->filling], seat->copies);
    seat->filling = !seat->filling;
    seat->staged = 0;
    CALL(seat, cuEventSynchronize, seat->sent[seat->filling]);
  }
}

/* Whether only the padding of the last write's allocation lies between that write and a target. */
static bool continues_staged(const Seat *seat, Address target) {
  Address end = seat->staged_for + seat->staged;
  return seat->staged > 0 && (target == end || target == round_up(end, POOL_ALIGNMENT)) &&
         target - seat->staged_for < PINNED_BYTES;
}

void seat_write(Seat *seat, Address target, const void *bytes, size_t size) {
  for (size_t done = 0; done < size && seat_works(seat);) {
    if (!continues_staged(seat, target + done)) {
      send_staged(seat);
      seat->staged_for = target + done;
    }
    size_t offset = target + done - seat->staged_for;
    size_t part = MIN(size - done, PINNED_BYTES - offset);
    memcpy((uint8_t *)seat->pinned[seat->filling] + offset, (const uint8_t *)bytes + done, part);
    seat->staged = offset + part;
    done += part;
  }
}

Address seat_upload(Seat *seat, const void *bytes, size_t size) {
  Address address = seat_allocate(seat, &seat->uploads, size);
  seat_write(seat, address, bytes, size);
  return address;
}

static void wait_for(Seat *seat, Handle stream) {
  CALL(seat, cuEventRecord, seat->mark, stream);
  CALL(seat, cuStreamWaitEvent, seat->lanes[seat->lane], seat->mark, 0);
}

Handle seat_stream(Seat *seat) {
  send_staged(seat);
  wait_for(seat, seat->copies);
  return seat->lanes[seat->lane];
}

void seat_launch(Seat *seat, DeviceKernel kernel, uint64_t count, void *parameter) {
#define YES(name, Parameter) true,
#define NO(name, Parameter) false,
  static const bool is_warp_wise[] = {FOR_EACH_KERNEL(YES, NO)};
  uint64_t most_blocks = (uint64_t)seat->device->multiprocessors * BLOCKS_PER_MULTIPROCESSOR;
  uint64_t blocks =
      is_warp_wise[kernel] ? count : MIN((count + BLOCK_THREADS - 1) / BLOCK_THREADS, most_blocks);
  if (count > 0) {
    Handle stream = seat_stream(seat);
    CALL(seat, cuLaunchKernel, seat->device->kernels[kernel], (unsigned)blocks, 1, 1,
         is_warp_wise[kernel] ? LANES : BLOCK_THREADS, 1, 1, 0, stream, &parameter, NULL);
  }
}

void seat_change_lane(Seat *seat) {
  seat->lane = (seat->lane + 1) % SEAT_LANES;
}

void seat_join_lanes(Seat *seat) {
  for (uint32_t i = 1; i < SEAT_LANES; i++) {
    wait_for(seat, seat->lanes[(seat->lane + i) % SEAT_LANES]);
  }
}

void seat_wait(Seat *seat) {
  drain(seat, seat_stream(seat));
}

void seat_download(Seat *seat, void *target, Address source, size_t size) {
  if (size > 0) {
    CALL(seat, cuMemcpyDtoHAsync_v2, target, source, size, seat->lanes[seat->lane]);
    drain(seat, seat->lanes[seat->lane]);
  }
}
