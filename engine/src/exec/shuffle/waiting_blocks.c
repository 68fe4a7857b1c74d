#include "exec/shuffle/waiting_blocks.h"

enum {
  MOST_HELD_BYTES = 16 << 20,
  WRITE_BYTES = 512 << 10,
  MOST_WINDOW_BYTES = 256 << 10,
  ALL_WINDOWS_BYTES = 8 << 20
};

static const uint32_t NO_PARTITION = UINT32_MAX;

/* A block's partition, then the first bytes of the block itself. */
typedef struct {
  uint32_t partition;
  uint32_t size;
} Label;

/* Blocks that lie end to end in partition order. */
typedef struct {
  Label label;     /* of the next block; NO_PARTITION after the last */
  uint64_t offset; /* of that label */
  uint64_t end;
  Buffer window; /* a copy of a part of the file */
  uint64_t window_offset;
} Sweep;

void waiting_blocks_init(WaitingBlocks *self, const Operator *owner) {
  Buffer empty = {.context = owner->context};
  *self = (WaitingBlocks){.file = {.execution = owner->execution, .owner = owner},
                          .recent = empty,
                          .sweeps = empty,
                          .latest_partition = NO_PARTITION,
                          .next_partition = NO_PARTITION,
                          .large = empty};
}

static size_t sweep_count(const WaitingBlocks *self) {
  return self->sweeps.size / sizeof(Sweep);
}

static void write_recent(WaitingBlocks *self) {
  if (self->recent.size > 0) {
    spill_file_append(&self->file, (SeracBytes){self->recent.data, self->recent.size});
    self->recent.size = 0;
  }
}

void waiting_blocks_spill(WaitingBlocks *self) {
  write_recent(self);
  buffer_release(&self->recent);
  self->spills = true;
}

void waiting_blocks_add(WaitingBlocks *self, SeracBlock block) {
  size_t size = sizeof block.partition + block.bytes.size;
  if (self->spills && self->recent.size + size > WRITE_BYTES) {
    write_recent(self);
  } else if (self->recent.size + size > MOST_HELD_BYTES) {
    waiting_blocks_spill(self);
  }
  uint64_t offset = self->file.size + self->recent.size;
  if (block.partition < self->latest_partition) {
    *(Sweep *)buffer_extend(&self->sweeps, sizeof(Sweep)) =
        (Sweep){.label = {block.partition, (uint32_t)block.bytes.size},
                .offset = offset,
                .window.context = self->sweeps.context};
  }
  ((Sweep *)self->sweeps.data)[sweep_count(self) - 1].end = offset + size;
  self->latest_partition = block.partition;
  self->highest_partition = MAX(self->highest_partition, block.partition);
  uint8_t *place = buffer_extend(&self->recent, size);
  memcpy(place, &block.partition, sizeof block.partition);
  memcpy(place + sizeof block.partition, block.bytes.data, block.bytes.size);
}

/* A sweep's next `size` bytes. */
static const uint8_t *view(WaitingBlocks *self, Sweep *sweep, size_t size) {
  if (!self->spills) {
    return self->recent.data + sweep->offset;
  }
  size_t window_bytes = MIN(ALL_WINDOWS_BYTES / sweep_count(self), MOST_WINDOW_BYTES);
  if (size > window_bytes / 2) {
    spill_file_read(&self->file, (SpillExtent){sweep->offset, size},
                    buffer_reserve(&self->large, size));
    return self->large.data;
  }
  if (sweep->offset + size > sweep->window_offset + sweep->window.size) {
    SpillExtent extent = {sweep->offset, MIN(window_bytes, sweep->end - sweep->offset)};
    sweep->window.size = 0;
    sweep->window_offset = sweep->offset;
    spill_file_read(&self->file, extent, buffer_extend(&sweep->window, extent.size));
  }
  return sweep->window.data + (sweep->offset - sweep->window_offset);
}

/* The next label is read along with the block. The block's own checksum covers the rest. */
static SeracBlock take_block(WaitingBlocks *self, Sweep *sweep) {
  Label label = sweep->label;
  size_t size = sizeof label.partition + label.size;
  bool is_last = sweep->offset + size == sweep->end;
  const uint8_t *bytes = view(self, sweep, is_last ? size : size + sizeof label);
  sweep->offset += size;
  sweep->label.partition = NO_PARTITION;
  if (!is_last) {
    memcpy(&sweep->label, bytes + size, sizeof label);
    uint64_t end = sweep->offset + sizeof label.partition + sweep->label.size;
    if (sweep->label.partition < label.partition ||
        sweep->label.partition > self->highest_partition || sweep->label.size == 0 ||
        (end != sweep->end && end + sizeof label > sweep->end)) {
      context_raise(self->sweeps.context, SERAC_ERROR_FILE,
                    "a spill file on the local disk is damaged");
    }
  }
  return (SeracBlock){{bytes + sizeof label.partition, label.size}, label.partition};
}

static void release(WaitingBlocks *self) {
  for (size_t i = 0; i < sweep_count(self); i++) {
    buffer_release(&((Sweep *)self->sweeps.data)[i].window);
  }
  buffer_release(&self->sweeps);
  buffer_release(&self->recent);
  buffer_release(&self->large);
  spill_file_remove(&self->file);
}

bool waiting_blocks_next(WaitingBlocks *self, SeracBlock *block) {
  if (self->spills) {
    waiting_blocks_spill(self);
  }
  Sweep *sweeps = (Sweep *)self->sweeps.data;
  while (self->partition != NO_PARTITION) {
    for (; self->sweep < sweep_count(self); self->sweep++) {
      Sweep *sweep = &sweeps[self->sweep];
      if (sweep->label.partition == self->partition) {
        *block = take_block(self, sweep);
        return true;
      }
      self->next_partition = MIN(self->next_partition, sweep->label.partition);
    }
    self->partition = self->next_partition;
    self->next_partition = NO_PARTITION;
    self->sweep = 0;
  }
  release(self);
  return false;
}
