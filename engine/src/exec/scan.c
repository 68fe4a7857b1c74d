#include "exec/scan.h"

typedef struct {
  Operator base;
  ScanParts parts;
  Split split;
  bool is_over; /* it has run out of splits, or a runtime filter has no keys */
} Scan;

/* Whether a runtime filter rejects the split's partition, so that its file need not be opened. */
static bool is_ruled_out(Scan *scan) {
  const ReadRequest *request = &scan->parts.request;
  Arena *arena = &scan->base.scratch;
  uint8_t *passes = ARENA_NEW(arena, uint8_t, 1);
  *passes = 1;
  for (uint32_t i = 0; i < request->conditions.key_filter_count && *passes; i++) {
    ColumnKeys filter = request->conditions.key_filters[i];
    const SplitConstant *constant = split_constant(&scan->split, filter.column);
    if (constant != NULL) {
      Vector key = vector_constant(arena, request->schema.types[filter.column], constant->value);
      key_filter_test(filter.keys, arena, &key, 1, passes);
    }
  }
  return !*passes;
}

bool scan_next_split(Operator *self) {
  Scan *scan = (Scan *)self;
  const ScanParts *parts = &scan->parts;
  do {
    scan->is_over = scan->is_over || !parts->splits.next(parts->splits.state, &scan->split);
    if (scan->is_over) {
      return false;
    }
    self->metrics->splits++;
  } while (is_ruled_out(scan));
  if (parts->table != NULL) {
    parts->table->start(parts->table, &scan->split);
  }
  parts->reader->open(parts->reader, &scan->split);
  return true;
}

static bool scan_step(Operator *self, Batch *batch) {
  FileReader *reader = scan_parts(self)->reader;
  TableFormat *table = scan_parts(self)->table;
  FileRows rows = {0};
  bool more = reader->next(reader, &self->scratch, &rows) || scan_next_split(self);
  *batch = rows.batch;
  reader->report(reader, self->metrics);
  if (!more) {
    reader->release(reader);
  }
  if (table != NULL) {
    *batch = rows.batch.row_count > 0 ? table->finish(table, &self->scratch, &rows) : rows.batch;
    table->report(table, self->metrics);
    if (!more) {
      table->release(table);
    }
  }
  return more;
}

Operator *scan_create(Execution *execution, ScanParts parts) {
  Schema schema = parts.table == NULL ? read_request_output(execution->context, &parts.request)
                                      : parts.table->schema;
  Scan *scan = operator_create(execution, sizeof *scan, schema, scan_step);
  scan->base.counts_own_bytes = true;
  scan->parts = parts;
  RowConditions conditions = parts.request.conditions;
  for (uint32_t i = 0; i < conditions.key_filter_count; i++) {
    scan->is_over = scan->is_over || key_filter_is_empty(conditions.key_filters[i].keys);
  }
  return &scan->base;
}

const ScanParts *scan_parts(const Operator *self) {
  return &((const Scan *)self)->parts;
}
