/* Cuts rows into row groups, and lays out the file: each group's chunks, then its Bloom filters. */
#include "parquet/write/writer.h"

#include "parquet/write/footer.h"
#include "parquet/write/striping.h"
#include "parquet/write/thrift_writer.h"
#include "vector/batch_bytes.h"

enum {
  LEAST_STEP_ROWS = 100, /* between checks of a row group's size, as in Iceberg's own writer */
  MOST_STEP_ROWS = 1 << 16,
  NESTED_STEP_BYTES =
      8 << 20,            /* nested values take several times their size as levels and leaves */
  SINK_BYTES = 256 << 10, /* smaller pieces are joined on their way to the sink */
};

struct ParquetWriter {
  ParquetLayout *layout;
  ParquetSink sink;
  uint64_t offset; /* the bytes sent */

  ChunkWriter *chunks; /* one for each leaf; NULL while the row group has no rows */
  uint64_t group_rows;
  uint64_t group_bytes; /* against the row group size */
  uint64_t group_file_bytes;
  size_t group_memory_bytes;

  Footer footer;
  Buffer group_offsets;
  ParquetLeafMetrics *leaf_metrics; /* NULL until something is written, as are the bounds */
  KeptBounds *bounds;
};

ParquetWriter *parquet_writer_open(ParquetLayout *layout, ParquetSink sink) {
  ParquetWriter *writer = CONTEXT_NEW(layout->context, ParquetWriter, 1);
  *writer = (ParquetWriter){.layout = layout,
                            .sink = sink,
                            .footer = footer_start(layout),
                            .group_offsets.context = layout->context};
  return writer;
}

static void drain(ParquetWriter *writer) {
  Buffer *outgoing = &writer->layout->outgoing;
  if (outgoing->size > 0) {
    writer->sink.write(writer->sink.state, (SeracBytes){outgoing->data, outgoing->size});
    outgoing->size = 0;
  }
}

static void send_bytes(ParquetWriter *writer, const void *bytes, size_t size) {
  Buffer *outgoing = &writer->layout->outgoing;
  if (outgoing->size + size > SINK_BYTES) {
    drain(writer);
  }
  if (size > SINK_BYTES) {
    writer->sink.write(writer->sink.state, (SeracBytes){bytes, size});
  } else {
    buffer_append(outgoing, bytes, size);
  }
  writer->offset += size;
}

static void start_file(ParquetWriter *writer) {
  ParquetLayout *layout = writer->layout;
  if (writer->offset > 0) {
    return;
  }
  writer->leaf_metrics = CONTEXT_NEW(layout->context, ParquetLeafMetrics, layout->leaf_count);
  writer->bounds = CONTEXT_NEW(layout->context, KeptBounds, layout->leaf_count);
  for (uint32_t i = 0; i < layout->leaf_count; i++) {
    writer->leaf_metrics[i].column = layout->leaves[i].column;
    writer->leaf_metrics[i].repeated = layout->leaves[i].repetition > 0;
    writer->bounds[i].lowest.context = layout->context;
    writer->bounds[i].highest.context = layout->context;
  }
  send_bytes(writer, PARQUET_MAGIC, sizeof PARQUET_MAGIC);
}

static void send_pages(ParquetWriter *writer, const ChunkWriter *chunk) {
  if (chunk->dictionary_page != NULL) {
    send_bytes(writer, chunk->dictionary_page->bytes, chunk->dictionary_page->size);
  }
  for (const StoredPage *page = chunk->first_page; page != NULL; page = page->next) {
    context_check_cancelled(writer->layout->context);
    send_bytes(writer, page->bytes, page->size);
  }
}

static void send_bloom_filter(ParquetWriter *writer, ChunkWriter *chunk) {
  ParquetLayout *layout = writer->layout;
  if (chunk->bloom.blocks.size > 0) {
    layout->header.size = 0;
    bloom_builder_finish(&chunk->bloom, &layout->options, chunk->leaf, &layout->header);
    send_bytes(writer, layout->header.data, layout->header.size);
    send_bytes(writer, chunk->bloom.blocks.data, chunk->bloom.blocks.size);
  }
}

static void gather_metrics(ParquetWriter *writer, uint32_t leaf) {
  const ChunkWriter *chunk = &writer->chunks[leaf];
  ParquetLeafMetrics *metrics = &writer->leaf_metrics[leaf];
  kept_bounds_include(&writer->bounds[leaf], chunk->leaf, kept_bounds_view(&chunk->bounds));
  Bounds bounds = kept_bounds_view(&writer->bounds[leaf]);
  metrics->bytes += chunk->stored_bytes;
  metrics->value_count += chunk->entry_count;
  metrics->null_count += chunk->null_count;
  metrics->nan_count = bounds.nan_count;
  metrics->lowest = bounds.lowest;
  metrics->highest = bounds.highest;
}

static void release_group(ParquetWriter *writer) {
  for (uint32_t i = 0; writer->chunks != NULL && i < writer->layout->leaf_count; i++) {
    chunk_writer_release(&writer->chunks[i]);
  }
  context_free(writer->layout->context, writer->chunks);
  writer->chunks = NULL;
  writer->group_rows = 0;
  writer->group_bytes = 0;
  writer->group_file_bytes = 0;
  writer->group_memory_bytes = 0;
}

/* Leaves the group's last bytes in the layout's outgoing buffer. */
static void send_group(ParquetWriter *writer) {
  ParquetLayout *layout = writer->layout;
  if (writer->chunks == NULL) {
    return;
  }
  start_file(writer);
  buffer_append(&writer->group_offsets, &writer->offset, sizeof writer->offset);
  ChunkPlace *places = CONTEXT_NEW(layout->context, ChunkPlace, layout->leaf_count);
  for (uint32_t i = 0; i < layout->leaf_count; i++) {
    chunk_writer_finish(&writer->chunks[i]);
    places[i].offset = writer->offset;
    send_pages(writer, &writer->chunks[i]);
    gather_metrics(writer, i);
  }
  for (uint32_t i = 0; i < layout->leaf_count; i++) {
    places[i].bloom_offset = writer->offset;
    send_bloom_filter(writer, &writer->chunks[i]);
    places[i].bloom_bytes = writer->offset - places[i].bloom_offset;
  }
  footer_add_group(&writer->footer, writer->chunks, places, writer->group_rows);
  context_free(layout->context, places);
  release_group(writer);
}

void parquet_writer_flush(ParquetWriter *writer) {
  send_group(writer);
  drain(writer);
}

static void measure_group(ParquetWriter *writer) {
  uint64_t page_bytes = 0;
  uint64_t bloom_bytes = 0;
  uint64_t weight = 0;
  writer->group_memory_bytes = 0;
  for (uint32_t i = 0; i < writer->layout->leaf_count; i++) {
    const ChunkWriter *chunk = &writer->chunks[i];
    page_bytes += chunk_writer_estimate(chunk);
    bloom_bytes += chunk->bloom.blocks.size;
    weight += chunk->weight;
    writer->group_memory_bytes += chunk_writer_memory_bytes(chunk);
  }
  const ParquetOptions *options = &writer->layout->options;
  writer->group_bytes = options->row_group_uncompressed ? weight : page_bytes;
  writer->group_file_bytes = page_bytes + (options->bloom_adaptive ? 0 : bloom_bytes);
}

/* How many rows should fill the row group, if they are like those in it. */
static uint32_t rows_to_fill(const ParquetWriter *writer) {
  double room = (double)(writer->layout->options.row_group_bytes - writer->group_bytes);
  double rows = room * (double)writer->group_rows / (double)(writer->group_bytes + 1);
  return (uint32_t)MIN(MAX(rows, LEAST_STEP_ROWS), MOST_STEP_ROWS);
}

static void add_rows(ParquetWriter *writer, const Batch *batch, uint32_t offset, uint32_t count) {
  ParquetLayout *layout = writer->layout;
  if (writer->chunks == NULL) {
    writer->chunks = CONTEXT_NEW(layout->context, ChunkWriter, layout->leaf_count);
    for (uint32_t i = 0; i < layout->leaf_count; i++) {
      writer->chunks[i] = chunk_writer_start(layout, &layout->leaves[i]);
    }
  }
  const uint32_t *rows = batch->selection == NULL ? NULL : batch->selection + offset;
  ChunkWriter *next = writer->chunks;
  for (uint32_t i = 0; i < layout->options.column_count; i++) {
    Vector vector = vector_slice(&batch->columns[i], rows == NULL ? offset : 0);
    next = stripe_column(layout, next, &layout->options.columns[i], &vector, rows, count);
  }
  writer->group_rows += count;
}

void parquet_writer_append(ParquetWriter *writer, const Batch *batch) {
  const ParquetLayout *layout = writer->layout;
  if (batch->column_count < layout->options.column_count) {
    context_raise(layout->context, SERAC_ERROR_PLAN, "a file of %u columns is given only %u",
                  layout->options.column_count, batch->column_count);
  }
  for (uint32_t offset = 0, count = 0; offset < batch->row_count; offset += count) {
    count = MIN(rows_to_fill(writer), batch->row_count - offset);
    if (layout->nested) {
      count = batch_rows_within(batch, offset, count, NESTED_STEP_BYTES);
    }
    add_rows(writer, batch, offset, count);
    measure_group(writer);
    if (writer->group_bytes >= layout->options.row_group_bytes) {
      parquet_writer_flush(writer);
    }
  }
}

uint64_t parquet_writer_file_bytes(const ParquetWriter *writer) {
  return writer->offset + writer->group_file_bytes +
         footer_estimate(&writer->footer, writer->chunks != NULL);
}

size_t parquet_writer_memory_bytes(const ParquetWriter *writer) {
  return writer->group_memory_bytes;
}

ParquetFileMetrics parquet_writer_close(ParquetWriter *writer) {
  start_file(writer);
  send_group(writer);
  Buffer tail = {.context = writer->layout->context};
  footer_write(&writer->footer, writer->offset, &tail);
  footer_release(&writer->footer);
  send_bytes(writer, tail.data, tail.size);
  drain(writer);
  buffer_release(&tail);
  return (ParquetFileMetrics){.bytes = writer->offset,
                              .row_count = writer->footer.row_count,
                              .row_group_offsets = (const uint64_t *)writer->group_offsets.data,
                              .row_group_count =
                                  (uint32_t)(writer->group_offsets.size / sizeof(uint64_t)),
                              .leaves = writer->leaf_metrics,
                              .leaf_count = writer->layout->leaf_count};
}

void parquet_writer_free(ParquetWriter *writer) {
  if (writer == NULL) {
    return;
  }
  Context *context = writer->layout->context;
  release_group(writer);
  footer_release(&writer->footer);
  buffer_release(&writer->group_offsets);
  for (uint32_t i = 0; writer->bounds != NULL && i < writer->layout->leaf_count; i++) {
    kept_bounds_release(&writer->bounds[i]);
  }
  context_free(context, writer->bounds);
  context_free(context, writer->leaf_metrics);
  context_free(context, writer);
}
