/* Each time that the buffer is full, its blocks are returned. For a file they wait instead, until
 * the input ends and they can be put in partition order. So they do from the time that memory is
 * asked back, which happens in the middle of a pull, when no block can be returned. */
#include "exec/shuffle/block_writer.h"

#include "exec/memory.h"
#include "exec/paced_keys.h"
#include "exec/shuffle/block.h"
#include "exec/shuffle/block_file.h"
#include "exec/shuffle/partition_buffer.h"
#include "exec/shuffle/waiting_blocks.h"

typedef enum {
  WRITER_FILLING,
  WRITER_DRAINING,
  WRITER_DRAINING_LAST, /* the input has ended */
  WRITER_REPLAYING,     /* likewise, and all blocks wait */
  WRITER_DONE
} WriterState;

struct BlockWriter {
  Operator *input;
  Operator reader; /* takes over the failure that the input ends with */
  WriterState state;
  bool blocks_wait;
  Partitioner partitioner;
  PartitionBuffer buffer;
  WaitingBlocks waiting;
  BlockOutput output;
  Arena scratch;
};

/* Encodes a block of the sealed buffer, or returns false once that is empty. */
static bool encode_next(BlockWriter *writer, SeracBlock *block) {
  context_check_cancelled(writer->input->context);
  arena_reset(&writer->scratch);
  Batch rows;
  if (!partition_buffer_next(&writer->buffer, &writer->scratch, &rows, &block->partition)) {
    return false;
  }
  block->bytes = block_encode(&writer->output, &rows);
  return true;
}

static void move_rows_to_waiting(BlockWriter *writer) {
  partition_buffer_seal(&writer->buffer);
  for (SeracBlock block; encode_next(writer, &block);) {
    waiting_blocks_add(&writer->waiting, block);
    writer->blocks_wait = true;
  }
}

static void release_buffers(BlockWriter *writer) {
  partition_buffer_release(&writer->buffer);
  buffer_release(&writer->output.bytes);
  arena_release(&writer->output.scratch);
  arena_release(&writer->scratch);
}

static size_t writer_held_bytes(void *state) {
  const BlockWriter *writer = state;
  bool pulls_again = writer->state == WRITER_FILLING || writer->state == WRITER_DRAINING;
  return pulls_again
             ? partition_buffer_bytes(&writer->buffer) + waiting_blocks_bytes(&writer->waiting)
             : 0;
}

/* Operators are pulled only while it is filling. */
static void writer_spill(void *state) {
  BlockWriter *writer = state;
  if (writer->state == WRITER_FILLING) {
    waiting_blocks_spill(&writer->waiting);
    move_rows_to_waiting(writer);
    waiting_blocks_spill(&writer->waiting);
    release_buffers(writer);
  }
}

BlockWriter *block_writer_create(Operator *input, Partitioning partitioning, bool compress) {
  Context *context = input->context;
  BlockWriter *writer = CONTEXT_NEW(context, BlockWriter, 1);
  writer->input = input;
  writer->scratch.context = context;
  writer->output =
      (BlockOutput){.bytes.context = context, .scratch.context = context, .compress = compress};
  partitioner_init(&writer->partitioner, partitioning, input);
  partition_buffer_init(&writer->buffer, context, input->schema, partitioning.partition_count);
  waiting_blocks_init(&writer->waiting, input);
  memory_add_holder(input->execution, (Holder){writer, NULL, writer_held_bytes, writer_spill});
  return writer;
}

/* If the whole input fitted in the buffer, its one draining is in partition order. */
static void finish_input(BlockWriter *writer) {
  const Operator *placed = writer->partitioner.input;
  if (placed != writer->input) {
    writer->input->metrics->spilled_bytes += placed->metrics->spilled_bytes;
  }
  if (waiting_blocks_are_empty(&writer->waiting)) {
    partition_buffer_seal(&writer->buffer);
    writer->state = WRITER_DRAINING_LAST;
  } else {
    writer->state = WRITER_REPLAYING;
    move_rows_to_waiting(writer);
    release_buffers(writer);
  }
}

/* The partitions of a batch's rows. */
typedef struct {
  BlockWriter *writer;
  const uint32_t *places;
} Placing;

static void place(void *state, const Batch *rows) {
  Placing *placing = state;
  placing->places =
      partitioner_place(&placing->writer->partitioner, &placing->writer->scratch, rows);
}

static void fill(BlockWriter *writer) {
  /* One partition's blocks may go straight to a LIMIT, so those before a failure are returned. */
  Operator *input = writer->partitioner.input;
  const Batch *batch = writer->partitioner.partitioning.partition_count == 1
                           ? operator_relay(&writer->reader, input)
                           : operator_next(input);
  if (batch == NULL) {
    finish_input(writer);
    return;
  }
  arena_reset(&writer->scratch);
  const Partitioning *partitioning = &writer->partitioner.partitioning;
  ExprList keys = partitioning->hash_keys.count > 0 ? partitioning->hash_keys
                                                    : partitioning->range_keys.expressions;
  Placing placing = {writer, NULL};
  paced_keys_run(writer->partitioner.input, keys, &writer->scratch, place, &placing);
  partition_buffer_append(&writer->buffer, &writer->scratch, batch, placing.places);
  if (!partition_buffer_is_full(&writer->buffer)) {
    return;
  }
  if (writer->blocks_wait) {
    move_rows_to_waiting(writer);
  } else {
    partition_buffer_seal(&writer->buffer);
    writer->state = WRITER_DRAINING;
  }
}

void block_writer_next(BlockWriter *writer, SeracBlock *block) {
  while (writer->state != WRITER_DONE) {
    context_check_cancelled(writer->input->context);
    if (writer->state == WRITER_FILLING) {
      fill(writer);
    } else if (writer->state == WRITER_REPLAYING ? waiting_blocks_next(&writer->waiting, block)
                                                 : encode_next(writer, block)) {
      return;
    } else if (writer->state == WRITER_DRAINING) {
      writer->state = WRITER_FILLING;
    } else {
      release_buffers(writer);
      writer->state = WRITER_DONE;
    }
  }
  if (writer->reader.failure != NULL) {
    context_raise_error(writer->input->context, writer->reader.failure);
  }
  *block = (SeracBlock){0};
}

void block_writer_write_file(BlockWriter *writer, const char *path, int64_t *sizes) {
  uint32_t partition_count = writer->partitioner.partitioning.partition_count;
  memset(sizes, 0, sizeof *sizes * partition_count);
  writer->blocks_wait = partition_count > 1;
  BlockFile *file = block_file_create(writer->input->context, path);
  SeracBlock block;
  for (block_writer_next(writer, &block); block.bytes.size > 0; block_writer_next(writer, &block)) {
    block_file_add(file, block.bytes);
    sizes[block.partition] += (int64_t)block.bytes.size;
  }
  block_file_finish(file);
}

uint64_t block_writer_checksum(const BlockWriter *writer) {
  return writer->partitioner.checksum;
}
