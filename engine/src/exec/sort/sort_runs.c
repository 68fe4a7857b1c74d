#include "exec/sort/sort_runs.h"

#include "exec/memory.h"
#include "exec/sort/run_merge.h"

enum {
  MOST_MERGED_RUNS = 128
};

struct SortRuns {
  const Operator *owner;
  Schema schema;
  uint64_t limit;
  SpillFile files[2]; /* a pass reads one and writes the other */
  SpillFile *written;
  Buffer list; /* of SpillRun, in the order of the input */
  RunMerge merge;
  Arena scratch;
};

SortRuns *sort_runs_create(const Operator *owner, Schema schema, SortKeys keys, uint64_t limit) {
  SortRuns *self = CONTEXT_NEW(owner->context, SortRuns, 1);
  SpillFile file = {.execution = owner->execution, .owner = owner};
  *self = (SortRuns){.owner = owner,
                     .schema = schema,
                     .limit = limit,
                     .files = {file, file},
                     .written = self->files,
                     .list.context = owner->context,
                     .scratch.context = owner->context};
  run_merge_init(&self->merge, owner->execution, schema, keys);
  return self;
}

static SpillRun *runs_of(const SortRuns *self) {
  return (SpillRun *)self->list.data;
}

static size_t run_count(const SortRuns *self) {
  return self->list.size / sizeof(SpillRun);
}

static SpillRun start_run(const SortRuns *self, uint32_t column_count) {
  return spill_run_start(self->written, (Schema){self->schema.types, column_count});
}

static void release_runs(SpillRun *runs, size_t count) {
  for (size_t i = 0; i < count; i++) {
    spill_run_release(&runs[i]);
  }
}

void sort_runs_add(SortRuns *self, SortBuffer *rows, uint32_t column_count) {
  SpillRun run = start_run(self, column_count);
  for (Batch batch; sort_buffer_next(rows, &self->scratch, column_count, &batch);) {
    spill_run_append(&run, &batch);
    arena_reset(&self->scratch);
  }
  arena_release(&self->scratch);
  *(SpillRun *)buffer_extend(&self->list, sizeof run) = run;
}

/* Writes what is left of the merge that was started. */
static SpillRun write_merged(SortRuns *self, uint32_t column_count) {
  SpillRun run = start_run(self, column_count);
  for (Batch batch; run_merge_next(&self->merge, &self->scratch, column_count, &batch);) {
    spill_run_append(&run, &batch);
    arena_reset(&self->scratch);
  }
  arena_release(&self->scratch);
  return run;
}

/* How many runs there is room to merge at once. */
static size_t choose_width(const SortRuns *self) {
  size_t block_bytes = SPILL_BLOCK_BYTES;
  for (size_t i = 0; i < run_count(self); i++) {
    block_bytes = MAX(block_bytes, runs_of(self)[i].largest_block_bytes);
  }
  size_t width = MIN(run_count(self), MOST_MERGED_RUNS);
  while (width > 2 &&
         !memory_has_room(self->owner->execution, width * MERGE_BLOCKS_PER_RUN * block_bytes)) {
    width = width * 3 / 4;
  }
  return width;
}

/* Merges neighbours, `width` at a time, but stops as soon as no more than `width` runs are left. */
static void merge_pass(SortRuns *self, size_t width) {
  SpillFile *read = self->written;
  self->written = &self->files[read == self->files];
  SpillRun *runs = runs_of(self);
  size_t done = 0;
  size_t next = 0;
  size_t left = run_count(self);
  while (left > 0 && done + left > width) {
    size_t count = MIN(MIN(width, left), done + left - width + 1);
    run_merge_start(&self->merge, runs + next, (uint32_t)count, self->limit);
    SpillRun merged = write_merged(self, self->schema.count);
    release_runs(runs + next, count);
    runs[done++] = merged;
    next += count;
    left -= count;
  }
  memmove(runs + done, runs + next, sizeof *runs * left);
  self->list.size = sizeof *runs * (done + left);
  if (left == 0) {
    spill_file_remove(read);
  }
}

void sort_runs_merge(SortRuns *self) {
  size_t width = choose_width(self);
  while (run_count(self) > width) {
    merge_pass(self, width);
  }
  run_merge_start(&self->merge, runs_of(self), (uint32_t)run_count(self), self->limit);
}

bool sort_runs_next(SortRuns *self, Arena *arena, Batch *batch) {
  if (run_merge_next(&self->merge, arena, self->owner->schema.count, batch)) {
    return true;
  }
  release_runs(runs_of(self), run_count(self));
  buffer_release(&self->list);
  spill_file_remove(&self->files[0]);
  spill_file_remove(&self->files[1]);
  return false;
}

size_t sort_runs_bytes(const SortRuns *self) {
  return run_merge_bytes(&self->merge);
}

void sort_runs_spill(SortRuns *self) {
  SpillRun rest = write_merged(self, self->owner->schema.count);
  release_runs(runs_of(self), run_count(self));
  *runs_of(self) = rest;
  self->list.size = sizeof rest;
  run_merge_start(&self->merge, runs_of(self), 1, self->limit);
}
