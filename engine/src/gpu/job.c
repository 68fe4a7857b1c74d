#include "gpu/job.h"

enum {
  STRING_ROOM = 16 << 20
};

static void send_deletes(Job *job, Seat *seat, Arena *arena, ScanRowGroup group) {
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
    job->deleted = seat_upload(seat, bitmap, count * sizeof *bitmap);
  }
}

static Address zeroed_words(Seat *seat, size_t count) {
  return seat_allocate_zeroed(seat, &seat->scratch, count * sizeof(uint64_t));
}

static void make_room(Job *job, Seat *seat) {
  const Program *program = &job->program;
  job->group_room = program->key_count == 0 ? 1 : MAX_GROUPS;
  job->slots = zeroed_words(seat, (size_t)job->group_room * 2);
  job->records = zeroed_words(seat, (size_t)job->group_room * RECORD_WORDS(program));
  job->stripes = zeroed_words(seat, (size_t)STRIPED_GROUPS * 2 * program->measure_count * STRIPES);
  job->string_room = STRING_ROOM;
  job->strings = seat_allocate(seat, &seat->scratch, STRING_ROOM);
  bool adds_reals = false;
  for (uint32_t i = 0; i < program->measure_count; i++) {
    if (program->measures[i].total == TOTAL_REAL_SUM) {
      job->addends[i] = seat_allocate(seat, &seat->scratch, job->row_count * sizeof(Cell));
      adds_reals = true;
    }
  }
  if (adds_reals) {
    job->row_groups = zeroed_words(seat, job->row_count / 2 + 1);
  }
}

void job_start(Job *job, Seat *seat, ChunkSender *sender, Arena *arena, const Compiled *compiled,
               ScanRowGroup group) {
  if (group.deleted == NULL || group.file->row_group.row_count > INT32_MAX) {
    reason_give(seat->failure, "the GPU does not %s",
                group.deleted == NULL ? "apply equality deletes" : "take 2^31 rows at once");
    return;
  }
  job->row_count = (uint32_t)group.file->row_group.row_count;
  job->status = seat_allocate_zeroed(seat, &seat->scratch, sizeof(Status));
  for (uint32_t i = 0; i < compiled->column_count && seat_works(seat); i++) {
    Origin origin = compiled->origins[i];
    if (origin.join == FROM_SCAN) {
      job->columns[i] =
          chunk_send(sender, seat, job->status, group.file, &group.bindings[origin.column]);
      seat_change_lane(seat);
    }
  }
  send_deletes(job, seat, arena, group);
  make_room(job, seat);
  job->pool = seat_upload(seat, compiled->pool.data, compiled->pool.size);
  Address address = seat_upload(seat, job, sizeof *job);
  seat_join_lanes(seat);
  seat_launch(seat, KERNEL_run_rows, job->row_count, &address);
  seat_launch(seat, KERNEL_finish_groups, (uint64_t)job->group_room * MAX_MEASURES, &address);
}
