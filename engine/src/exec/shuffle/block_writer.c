#include "exec/shuffle/block_writer.h"

#include "exec/shuffle/block.h"
#include "exec/shuffle/block_file.h"
#include "exec/shuffle/partition_buffer.h"

typedef enum {
  WRITER_FILLING,
  WRITER_DRAINING,
  WRITER_DRAINING_LAST, /* the input has ended */
  WRITER_DONE
} WriterState;

struct BlockWriter {
  Context *context;
  WriterState state;
  Partitioner partitioner;
  PartitionBuffer buffer;
  BlockOutput output;
  Arena scratch;
};

BlockWriter *block_writer_create(Operator *input, Partitioning partitioning, bool compress) {
  Context *context = input->context;
  BlockWriter *writer = CONTEXT_NEW(context, BlockWriter, 1);
  writer->context = context;
  writer->scratch.context = context;
  writer->output =
      (BlockOutput){.bytes.context = context, .scratch.context = context, .compress = compress};
  partitioner_init(&writer->partitioner, partitioning, input);
  partition_buffer_init(&writer->buffer, context, input->schema, partitioning.partition_count);
  return writer;
}

static void fill(BlockWriter *writer) {
  const Batch *batch = operator_next(writer->partitioner.input);
  if (batch != NULL) {
    const uint32_t *places = partitioner_place(&writer->partitioner, &writer->scratch, batch);
    partition_buffer_append(&writer->buffer, &writer->scratch, batch, places);
  }
  if (batch == NULL || partition_buffer_is_full(&writer->buffer)) {
    partition_buffer_seal(&writer->buffer);
    writer->state = batch == NULL ? WRITER_DRAINING_LAST : WRITER_DRAINING;
  }
}

static void finish(BlockWriter *writer) {
  partition_buffer_release(&writer->buffer);
  buffer_release(&writer->output.bytes);
  arena_release(&writer->output.scratch);
  arena_release(&writer->scratch);
  writer->state = WRITER_DONE;
}

void block_writer_next(BlockWriter *writer, SeracBlock *block) {
  *block = (SeracBlock){0};
  while (writer->state != WRITER_DONE) {
    context_check_cancelled(writer->context);
    arena_reset(&writer->scratch);
    Batch rows;
    if (writer->state == WRITER_FILLING) {
      fill(writer);
    } else if (partition_buffer_next(&writer->buffer, &writer->scratch, &rows, &block->partition)) {
      block->bytes = block_encode(&writer->output, &rows);
      return;
    } else if (writer->state == WRITER_DRAINING) {
      writer->state = WRITER_FILLING;
    } else {
      finish(writer);
    }
  }
}

void block_writer_write_file(BlockWriter *writer, const char *path, int64_t *sizes) {
  uint32_t partition_count = writer->partitioner.partitioning.partition_count;
  memset(sizes, 0, sizeof *sizes * partition_count);
  SeracBlock block;
  block_writer_next(writer, &block);
  /* If the whole input fitted in the buffer, its one draining is in partition order. */
  bool ordered = partition_count == 1 || writer->state != WRITER_DRAINING;
  BlockFile *file = block_file_create(writer->context, path, ordered);
  for (; block.bytes.size > 0; block_writer_next(writer, &block)) {
    block_file_add(file, block);
    sizes[block.partition] += (int64_t)block.bytes.size;
  }
  block_file_finish(file);
}
