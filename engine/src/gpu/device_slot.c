#include "gpu/device_slot.h"

#include <stdlib.h>

#include "base/common.h"

enum {
  PINNED_BYTES = 8 << 20,
  BLOCK_THREADS = 128,
  BLOCKS_PER_MULTIPROCESSOR = 8
};

#define CALL(slot, ...) (void)DRIVER_CALL((slot)->device->driver, (slot)->failure, __VA_ARGS__)

static void ensure_stream(DeviceSlot *slot, Handle *stream) {
  if (*stream == NULL) {
    CALL(slot, cuStreamCreate, stream, CUDA_STREAM_NON_BLOCKING);
  }
}

static void ensure_event(DeviceSlot *slot, Handle *event) {
  if (*event == NULL) {
    CALL(slot, cuEventCreate, event, CUDA_EVENT_UNTIMED | CUDA_EVENT_BLOCKING);
  }
}

/* Makes whatever earlier attempts could not. */
static void furnish(DeviceSlot *slot) {
  CALL(slot, cuCtxSetCurrent, slot->device->context);
  ensure_stream(slot, &slot->copies);
  ensure_event(slot, &slot->mark);
  for (uint32_t i = 0; i < SLOT_LANES; i++) {
    ensure_stream(slot, &slot->lanes[i]);
  }
  for (uint32_t i = 0; i < 2; i++) {
    ensure_event(slot, &slot->sent[i]);
    if (slot->pinned[i] == NULL) {
      CALL(slot, cuMemHostAlloc, &slot->pinned[i], PINNED_BYTES, 0);
    }
  }
}

DeviceSlot *slot_take(Device *device, uint32_t most, char *reason) {
  DeviceSlot *slot = NULL;
  pthread_mutex_lock(&device->slots_lock);
  if (device->taken_slots < most) {
    slot = device->free_slots != NULL ? device->free_slots : calloc(1, sizeof *slot);
  }
  if (slot != NULL) {
    device->free_slots = slot->next;
    device->taken_slots++;
  }
  pthread_mutex_unlock(&device->slots_lock);
  if (slot == NULL) {
    reason_give(reason, "the GPU already has its limit of %u tasks", most);
    return NULL;
  }
  slot->device = device;
  furnish(slot);
  if (!slot_works(slot)) {
    reason_give(reason, "%s", slot->failure);
    slot_leave(slot);
    return NULL;
  }
  return slot;
}

/* Even after a failure, so that no kernel or copy outlives its memory. */
static void drain(DeviceSlot *slot, Handle stream) {
  if (stream != NULL) {
    driver_succeeded(slot->device->driver->cuStreamSynchronize(stream), "cuStreamSynchronize",
                     slot->failure);
  }
}

void slot_reset(DeviceSlot *slot) {
  slot->device->driver->cuCtxSetCurrent(slot->device->context);
  drain(slot, slot->copies);
  for (uint32_t i = 0; i < SLOT_LANES; i++) {
    drain(slot, slot->lanes[i]);
  }
  slot->staged = 0;
  pool_reset(&slot->uploads);
  pool_reset(&slot->scratch);
}

void slot_leave(DeviceSlot *slot) {
  if (slot == NULL) {
    return;
  }
  Device *device = slot->device;
  slot_reset(slot);
  if (!slot_works(slot)) { /* most likely for lack of memory, which the others can then use */
    pool_release(&slot->uploads, device->driver);
    pool_release(&slot->scratch, device->driver);
    slot->failure[0] = '\0';
  }
  pthread_mutex_lock(&device->slots_lock);
  slot->next = device->free_slots;
  device->free_slots = slot;
  device->taken_slots--;
  pthread_mutex_unlock(&device->slots_lock);
}

Address slot_allocate(DeviceSlot *slot, Pool *pool, size_t size) {
  return pool_allocate(pool, slot->device->driver, size, slot->failure);
}

Address slot_allocate_zeroed(DeviceSlot *slot, Pool *pool, size_t size) {
  Address address = slot_allocate(slot, pool, size);
  if (size > 0) {
    CALL(slot, cuMemsetD8Async, address, 0, size, slot->copies);
  }
  return address;
}

static void send_staged(DeviceSlot *slot) {
  if (slot->staged > 0) {
    CALL(slot, cuMemcpyHtoDAsync_v2, slot->staged_for, slot->pinned[slot->filling], slot->staged,
         slot->copies);
    CALL(slot, cuEventRecord, slot->sent[slot->filling], slot->copies);
    slot->filling = !slot->filling;
    slot->staged = 0;
    CALL(slot, cuEventSynchronize, slot->sent[slot->filling]);
  }
}

/* Whether only the padding of the last write's allocation lies between that write and a target. */
static bool continues_staged(const DeviceSlot *slot, Address target) {
  Address end = slot->staged_for + slot->staged;
  return slot->staged > 0 && (target == end || target == round_up(end, POOL_ALIGNMENT)) &&
         target - slot->staged_for < PINNED_BYTES;
}

void slot_write(DeviceSlot *slot, Address target, const void *bytes, size_t size) {
  for (size_t done = 0; done < size && slot_works(slot);) {
    if (!continues_staged(slot, target + done)) {
      send_staged(slot);
      slot->staged_for = target + done;
    }
    size_t offset = target + done - slot->staged_for;
    size_t part = MIN(size - done, PINNED_BYTES - offset);
    memcpy((uint8_t *)slot->pinned[slot->filling] + offset, (const uint8_t *)bytes + done, part);
    slot->staged = offset + part;
    done += part;
  }
}

Address slot_upload(DeviceSlot *slot, const void *bytes, size_t size) {
  Address address = slot_allocate(slot, &slot->uploads, size);
  slot_write(slot, address, bytes, size);
  return address;
}

static void wait_for(DeviceSlot *slot, Handle stream) {
  CALL(slot, cuEventRecord, slot->mark, stream);
  CALL(slot, cuStreamWaitEvent, slot->lanes[slot->lane], slot->mark, 0);
}

Handle slot_stream(DeviceSlot *slot) {
  send_staged(slot);
  wait_for(slot, slot->copies);
  return slot->lanes[slot->lane];
}

void slot_launch(DeviceSlot *slot, DeviceKernel kernel, uint64_t count, void *parameter) {
#define YES(name, Parameter) true,
#define NO(name, Parameter) false,
  static const bool is_warp_wise[] = {FOR_EACH_KERNEL(YES, NO)};
  uint64_t most_blocks = (uint64_t)slot->device->multiprocessors * BLOCKS_PER_MULTIPROCESSOR;
  uint64_t blocks =
      is_warp_wise[kernel] ? count : MIN((count + BLOCK_THREADS - 1) / BLOCK_THREADS, most_blocks);
  if (count > 0) {
    Handle stream = slot_stream(slot);
    CALL(slot, cuLaunchKernel, slot->device->kernels[kernel], (unsigned)blocks, 1, 1,
         is_warp_wise[kernel] ? LANES : BLOCK_THREADS, 1, 1, 0, stream, &parameter, NULL);
  }
}

void slot_change_lane(DeviceSlot *slot) {
  slot->lane = (slot->lane + 1) % SLOT_LANES;
}

void slot_join_lanes(DeviceSlot *slot) {
  for (uint32_t i = 1; i < SLOT_LANES; i++) {
    wait_for(slot, slot->lanes[(slot->lane + i) % SLOT_LANES]);
  }
}

void slot_wait(DeviceSlot *slot) {
  drain(slot, slot_stream(slot));
}

void slot_download(DeviceSlot *slot, void *target, Address source, size_t size) {
  if (size > 0) {
    CALL(slot, cuMemcpyDtoHAsync_v2, target, source, size, slot->lanes[slot->lane]);
    drain(slot, slot->lanes[slot->lane]);
  }
}
