#include "exec/scan.h"

#include "vector/batch_bytes.h"

typedef struct {
  Operator base;
  IcebergProjection projection;
  RowConditions conditions;
  ScanTasks tasks;
  bool is_over; /* it has run out of splits, or a runtime filter has no keys */
  ParquetFile *file;
  const ParquetBinding *bindings; /* in `file` */
  ParquetReader *reader;
  RowFinisher *finisher;  /* or NULL */
  int64_t reported_bytes; /* the part of the total that the metrics already hold */
} Scan;

/* Whether a runtime filter rejects the partition that a file is in, so that it need not be opened.
 */
static bool is_ruled_out(Scan *scan, const IcebergTask *task) {
  Arena *arena = &scan->base.scratch;
  uint8_t *passes = ARENA_NEW(arena, uint8_t, 1);
  *passes = 1;
  for (uint32_t i = 0; i < scan->conditions.key_filter_count && *passes; i++) {
    ColumnKeys filter = scan->conditions.key_filters[i];
    const IcebergConstant *constant = iceberg_constant(task, filter.column);
    if (constant != NULL) {
      Type type = scan->projection.columns[filter.column].type;
      Vector key = vector_constant(arena, type, constant->value);
      key_filter_test(filter.keys, arena, &key, 1, passes);
    }
  }
  return !*passes;
}

static bool start_next_task(Scan *scan) {
  IcebergTask task;
  do {
    scan->is_over = scan->is_over || !scan->tasks.next(scan->tasks.state, &task);
    if (scan->is_over) {
      return false;
    }
  } while (is_ruled_out(scan, &task));
  if (scan->finisher != NULL) {
    row_finisher_start(scan->finisher, task.location);
  }
  parquet_file_open(scan->file, task.location, task.local_path);
  scan->bindings = iceberg_bind(&scan->projection, &task, scan->file);
  parquet_reader_start(scan->reader, scan->file, scan->bindings, task.split);
  return true;
}

static void report(Scan *scan) {
  int64_t bytes = scan->file->source.bytes_read +
                  (scan->finisher == NULL ? 0 : row_finisher_bytes_read(scan->finisher));
  ParquetSkips skips = parquet_reader_take_skips(scan->reader);
  SeracMetrics *metrics = scan->base.metrics;
  metrics->bytes += bytes - scan->reported_bytes;
  metrics->pruned_rows += skips.pruned_rows;
  metrics->pruned_row_groups += skips.pruned_row_groups;
  metrics->filtered_rows += skips.filtered_rows;
  scan->reported_bytes = bytes;
}

static bool scan_step(Operator *self, Batch *batch) {
  Scan *scan = (Scan *)self;
  ParquetRows rows = {0};
  bool more = parquet_reader_next(scan->reader, &self->scratch, &rows) || start_next_task(scan);
  bool needs_finishing = scan->finisher != NULL && rows.batch.row_count > 0;
  *batch = needs_finishing
               ? row_finisher_apply(scan->finisher, &self->scratch, &rows, self->metrics)
               : rows.batch;
  report(scan);
  if (!more) {
    parquet_reader_release(scan->reader);
    parquet_file_close(scan->file);
    if (scan->finisher != NULL) {
      row_finisher_release(scan->finisher);
    }
  }
  return more;
}

Operator *scan_create(Execution *execution, IcebergProjection projection,
                      const ParquetRequest *request, ScanTasks tasks) {
  Context *context = execution->context;
  Type *types = CONTEXT_NEW(context, Type, request->output_count);
  for (uint32_t i = 0; i < request->output_count; i++) {
    types[i] = request->schema.types[request->output[i]];
  }
  Scan *scan =
      operator_create(execution, sizeof *scan, (Schema){types, request->output_count}, scan_step);
  scan->base.counts_own_bytes = true;
  scan->projection = projection;
  scan->conditions = request->conditions;
  scan->tasks = tasks;
  for (uint32_t i = 0; i < request->conditions.key_filter_count; i++) {
    scan->is_over = scan->is_over || key_filter_is_empty(request->conditions.key_filters[i].keys);
  }
  scan->file = parquet_file_create(context);
  uint32_t batch_rows = schema_rows_within(scan->base.schema, execution->batch_rows);
  scan->reader = parquet_reader_create(context, request, batch_rows);
  return &scan->base;
}

void scan_finish_with(Operator *self, RowFinisher *finisher) {
  ((Scan *)self)->finisher = finisher;
  self->schema = row_finisher_schema(finisher);
}

IcebergProjection scan_projection(const Operator *self) {
  return ((const Scan *)self)->projection;
}

bool scan_next_row_group(Operator *self, ScanRowGroup *group) {
  static const PositionSet none;
  Scan *scan = (Scan *)self;
  while (!parquet_reader_next_row_group(scan->reader)) {
    arena_reset(&self->scratch);
    if (!start_next_task(scan)) {
      return false;
    }
  }
  *group = (ScanRowGroup){scan->file, scan->bindings,
                          scan->finisher == NULL ? &none : row_finisher_positions(scan->finisher)};
  return true;
}
