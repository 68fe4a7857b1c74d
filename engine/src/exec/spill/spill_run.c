#include "exec/spill/spill_run.h"

#include "exec/shuffle/block.h"
#include "vector/batch_bytes.h"

SpillRun spill_run_start(SpillFile *file, Schema schema) {
  return (SpillRun){.file = file, .schema = schema, .extents.context = file->execution->context};
}

void spill_run_append(SpillRun *run, const Batch *batch) {
  const Execution *execution = run->file->execution;
  Context *context = execution->context;
  BlockOutput output = {.bytes.context = context, .scratch.context = context, .compress = true};
  Arena slices = {.context = context};
  uint32_t most_rows = MIN(execution->batch_rows, BLOCK_MAX_ROWS);
  for (uint32_t done = 0; done < batch->row_count;) {
    uint32_t count = batch_rows_within(batch, done, most_rows, SPILL_BLOCK_BYTES);
    arena_reset(&slices);
    Batch slice = batch_slice(&slices, batch, done, count);
    SpillExtent extent = spill_file_append(run->file, block_encode(&output, &slice));
    *(SpillExtent *)buffer_extend(&run->extents, sizeof extent) = extent;
    size_t flat_bytes = batch_bytes(batch, done, count);
    run->flat_bytes += flat_bytes;
    run->largest_block_bytes = MAX(run->largest_block_bytes, flat_bytes);
    done += count;
  }
  run->row_count += batch->row_count;
  arena_release(&slices);
  arena_release(&output.scratch);
  buffer_release(&output.bytes);
}

void spill_run_release(SpillRun *run) {
  buffer_release(&run->extents);
  run->row_count = run->flat_bytes = run->largest_block_bytes = 0;
}

typedef struct {
  Arena *arena;
  Schema schema;
  SeracBytes bytes;
  Batch rows;
} Decoding;

static void decode(void *argument) {
  Decoding *decoding = argument;
  decoding->rows = block_decode(decoding->arena, decoding->schema, decoding->bytes);
}

Batch spill_block_read(const SpillFile *file, SpillExtent extent, Schema schema, Arena *arena) {
  uint8_t *bytes = ARENA_NEW(arena, uint8_t, extent.size);
  spill_file_read(file, extent, bytes);
  Decoding decoding = {.arena = arena, .schema = schema, .bytes = {bytes, extent.size}};
  if (!context_try(arena->context, decode, &decoding)) {
    /* The host would take a damaged block for a failed fetch, and blame another executor. */
    if (context_error(arena->context)->kind == SERAC_ERROR_BLOCK) {
      context_raise(arena->context, SERAC_ERROR_FILE, "a spill file on the local disk is damaged");
    }
    context_raise_again(arena->context);
  }
  return decoding.rows;
}

SpillReader spill_reader_start(const SpillRun *run) {
  return (SpillReader){.run = run, .arena.context = run->extents.context};
}

bool spill_reader_next(SpillReader *reader, Batch *batch) {
  const SpillRun *run = reader->run;
  if (reader->next_extent == run->extents.size / sizeof(SpillExtent)) {
    spill_reader_release(reader);
    return false;
  }
  SpillExtent extent = ((const SpillExtent *)run->extents.data)[reader->next_extent++];
  arena_reset(&reader->arena);
  *batch = spill_block_read(run->file, extent, run->schema, &reader->arena);
  return true;
}

void spill_reader_release(SpillReader *reader) {
  arena_release(&reader->arena);
}
