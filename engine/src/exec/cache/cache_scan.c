#include "exec/cache/cache_scan.h"

#include "exec/shuffle/block.h"
#include "parquet/row_filter.h"

typedef struct {
  Operator base;
  uint32_t input;
  ReadRequest request;
  RowFilter *filter;

  uint32_t piece_rows;
  Buffer *blocks; /* one for each column of the request, as are the next two */
  Vector *columns;
  bool *is_decoded;
  Arena decoded;
  Batch passed; /* the piece's rows that meet the conditions, with the output's columns */
  uint32_t returned_rows;
} CacheScan;

static void require_whole(const CacheScan *scan, bool whole) {
  if (!whole) {
    context_raise(scan->base.context, SERAC_ERROR_PLAN, "the host sent a malformed cached piece");
  }
}

static void decode_column(void *state, uint32_t column) {
  CacheScan *scan = state;
  if (!scan->is_decoded[column]) {
    SeracBytes block = {scan->blocks[column].data, scan->blocks[column].size};
    Batch rows =
        block_decode(&scan->decoded, (Schema){&scan->request.schema.types[column], 1}, block);
    require_whole(scan, rows.row_count == scan->piece_rows);
    scan->columns[column] = rows.columns[0];
    scan->is_decoded[column] = true;
  }
}

static bool read_piece(CacheScan *scan) {
  Buffer *header = &scan->blocks[scan->request.schema.count];
  if (!buffer_read_chunk(header, scan->input)) {
    return false;
  }
  require_whole(scan, header->size == sizeof scan->piece_rows);
  scan->piece_rows = load32(header->data);
  for (uint32_t i = 0; i < scan->request.schema.count; i++) {
    require_whole(scan, buffer_read_chunk(&scan->blocks[i], scan->input));
    scan->is_decoded[i] = false;
  }
  return true;
}

static void filter_piece(CacheScan *scan) {
  const ReadRequest *request = &scan->request;
  arena_reset(&scan->decoded);
  Batch rows = {scan->columns, request->schema.count, scan->piece_rows, NULL};
  row_filter_apply(scan->filter, &scan->decoded, &rows, decode_column, scan);
  Vector *output = ARENA_NEW(&scan->decoded, Vector, request->output_count);
  for (uint32_t i = 0; rows.row_count > 0 && i < request->output_count; i++) {
    decode_column(scan, request->output[i]);
    output[i] = scan->columns[request->output[i]];
  }
  scan->passed = (Batch){output, request->output_count, rows.row_count, rows.selection};
  scan->returned_rows = 0;
}

static void release(CacheScan *scan) {
  for (uint32_t i = 0; i <= scan->request.schema.count; i++) {
    buffer_release(&scan->blocks[i]);
  }
  arena_release(&scan->decoded);
}

static bool cache_scan_step(Operator *base, Batch *batch) {
  CacheScan *scan = (CacheScan *)base;
  if (scan->returned_rows == scan->passed.row_count) {
    if (!read_piece(scan)) {
      release(scan);
      return false;
    }
    filter_piece(scan);
  }
  uint32_t count = MIN(scan->passed.row_count - scan->returned_rows, base->execution->batch_rows);
  *batch = batch_slice(&base->scratch, &scan->passed, scan->returned_rows, count);
  scan->returned_rows += count;
  return true;
}

Operator *cache_scan_create(Execution *execution, uint32_t input, ReadRequest request) {
  Context *context = execution->context;
  uint32_t count = request.schema.count;
  CacheScan *scan = operator_create(execution, sizeof *scan, read_request_output(context, &request),
                                    cache_scan_step);
  scan->input = input;
  scan->request = request;
  scan->filter = row_filter_create(context, request.schema, request.conditions);
  scan->blocks = CONTEXT_NEW(context, Buffer, count + 1); /* the last holds the number of rows */
  for (uint32_t i = 0; i <= count; i++) {
    scan->blocks[i].context = context;
  }
  scan->columns = CONTEXT_NEW(context, Vector, count);
  scan->is_decoded = CONTEXT_NEW(context, bool, count);
  scan->decoded.context = context;
  return &scan->base;
}
