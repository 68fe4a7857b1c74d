#include "gpu/job.h"

enum {
  STRING_ROOM = 16 << 20
};

static void send_deletes(Job *job, DeviceSlot *slot, Arena *arena, ScanRowGroup group) {
  uint64_t first_row = (uint64_t)group.file->row_group.first_row;
  job->deleted = 0;
  job->deleted_shift = first_row % 64;
  size_t count = ((size_t)job->deleted_shift + job->row_count + 63) / 64;
  uint64_t *bitmap = NULL;
  for (size_t i = 0; i < position_set_size(group.deleted); i++) {
    PositionWord word = position_set_words(group.deleted)[i];
    if (word.index - first_row / 64 < count) {
      bitmap = bitmap != NULL ? bitmap : arena_allocate_zeroed(arena, count * sizeof *bitmap);
      bitmap[word.index - first_row / 64] = word.bits;
    }
  }
  if (bitmap != NULL) {
    job->deleted = slot_upload(slot, bitmap, count * sizeof *bitmap);
  }
}

static Address zeroed_words(DeviceSlot *slot, size_t count) {
  return slot_allocate_zeroed(slot, &slot->scratch, count * sizeof(uint64_t));
}

static void make_room(Job *job, DeviceSlot *slot) {
  const Program *program = &job->program;
  job->group_room = program->key_count == 0 ? 1 : MAX_GROUPS;
  job->slots = zeroed_words(slot, (size_t)job->group_room * 2);
  job->records = zeroed_words(slot, (size_t)job->group_room * RECORD_WORDS(program));
  job->stripes =
      zeroed_words(slot, (size_t)STRIPED_GROUPS * 2 * program->aggregate_count * STRIPES);
  job->string_room = STRING_ROOM;
  job->strings = slot_allocate(slot, &slot->scratch, STRING_ROOM);
  bool adds_reals = false;
  for (uint32_t i = 0; i < program->aggregate_count; i++) {
    if (program->aggregates[i].total == TOTAL_REAL_SUM) {
      job->addends[i] = slot_allocate(slot, &slot->scratch, job->row_count * sizeof(Cell));
      adds_reals = true;
    }
  }
  if (adds_reals) {
    job->row_groups = zeroed_words(slot, job->row_count / 2 + 1);
  }
}

void job_start(Job *job, DeviceSlot *slot, ChunkSender *sender, Arena *arena,
               const Compiled *compiled, ScanRowGroup group) {
  if (group.deleted == NULL || group.file->row_group.row_count > INT32_MAX) {
    reason_give(slot->failure, "the GPU does not %s",
                group.deleted == NULL ? "apply equality deletes" : "take 2^31 rows at once");
    return;
  }
  job->row_count = (uint32_t)group.file->row_group.row_count;
  job->status = slot_allocate_zeroed(slot, &slot->scratch, sizeof(Status));
  for (uint32_t i = 0; i < compiled->column_count && slot_works(slot); i++) {
    Origin origin = compiled->origins[i];
    if (origin.join == FROM_SCAN) {
      job->columns[i] =
          chunk_send(sender, slot, job->status, group.file, &group.bindings[origin.column]);
      slot_change_lane(slot);
    }
  }
  send_deletes(job, slot, arena, group);
  make_room(job, slot);
  job->pool = slot_upload(slot, compiled->pool.data, compiled->pool.size);
  Address address = slot_upload(slot, job, sizeof *job);
  slot_join_lanes(slot);
  slot_launch(slot, KERNEL_run_rows, job->row_count, &address);
  slot_launch(slot, KERNEL_finish_groups, (uint64_t)job->group_room * MAX_AGGREGATES, &address);
}
