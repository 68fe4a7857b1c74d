#include "exec/row_source.h"

#include "base/buffer.h"
#include "vector/host_rows.h"

typedef struct {
  Operator base;
  uint32_t input;
  Buffer chunk;
  SeracBytes unread; /* the rest of the chunk */
} RowSource;

static bool row_source_step(Operator *base, Batch *batch) {
  RowSource *source = (RowSource *)base;
  if (source->unread.size == 0) {
    if (!buffer_read_chunk(&source->chunk, source->input)) {
      buffer_release(&source->chunk);
      return false;
    }
    source->unread = (SeracBytes){source->chunk.data, source->chunk.size};
  }
  *batch =
      host_rows_read(&base->scratch, base->schema, &source->unread, base->execution->batch_rows);
  return true;
}

Operator *row_source_create(Execution *execution, Schema schema, uint32_t input) {
  RowSource *source = operator_create(execution, sizeof *source, schema, row_source_step);
  source->input = input;
  source->chunk.context = execution->context;
  return &source->base;
}
