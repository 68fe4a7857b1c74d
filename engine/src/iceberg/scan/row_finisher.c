#include "iceberg/scan/row_finisher.h"

#include "iceberg/reserved_ids.h"
#include "parquet/row_filter.h"
#include "vector/selection.h"

typedef struct {
  TableFormat base;
  RowFinisherSpec spec;
  Projection projection;
  SplitDeletes *deletes;
  bool returns_deleted;
  RowFilter *late_filter; /* NULL if no condition names a computed column */
  const uint32_t *output;
  uint32_t *read; /* the columns that the reader returns */
  uint32_t read_count;
  Vector *columns;       /* one for each of the projection's, set for those that are read */
  int64_t filtered_rows; /* since the last report */
} RowFinisher;

static bool names_computed(const Expr *expr, const ScanColumn *columns) {
  bool found = expr->kind == EXPR_COLUMN && metadata_is_computed(&columns[expr->column]);
  for (uint32_t i = 0; !found && expr->kind == EXPR_CALL && i < expr->argument_count; i++) {
    found = names_computed(expr->arguments[i], columns);
  }
  return found;
}

/* Those of the conditions that the reader can test, or else the others. */
static RowConditions conditions_for(Context *context, RowConditions all, const ScanColumn *columns,
                                    bool reader) {
  ExprList conditions = {CONTEXT_NEW(context, Expr *, all.conditions.count), 0};
  for (uint32_t i = 0; i < all.conditions.count; i++) {
    if (names_computed(all.conditions.items[i], columns) != reader) {
      conditions.items[conditions.count++] = all.conditions.items[i];
    }
  }
  ColumnKeys *key_filters = CONTEXT_NEW(context, ColumnKeys, all.key_filter_count);
  uint32_t key_filter_count = 0;
  for (uint32_t i = 0; i < all.key_filter_count; i++) {
    if (metadata_is_computed(&columns[all.key_filters[i].column]) != reader) {
      key_filters[key_filter_count++] = all.key_filters[i];
    }
  }
  return (RowConditions){conditions, key_filters, key_filter_count};
}

static void list_read_columns(RowFinisher *finisher, Context *context) {
  const RowFinisherSpec *spec = &finisher->spec;
  bool *wanted = CONTEXT_NEW(context, bool, finisher->projection.count);
  for (uint32_t i = 0; i < finisher->base.schema.count; i++) {
    wanted[finisher->output[i]] = true;
  }
  for (uint32_t i = 0; i < spec->keys.ids.count; i++) {
    wanted[spec->key_places[i]] = true;
  }
  finisher->read = CONTEXT_NEW(context, uint32_t, finisher->projection.count);
  for (uint32_t i = 0; i < finisher->projection.count; i++) {
    if (wanted[i] ||
        (finisher->late_filter != NULL && row_filter_names(finisher->late_filter, i))) {
      finisher->read[finisher->read_count++] = i;
    }
  }
}

static void start(TableFormat *base, const Split *split) {
  RowFinisher *finisher = (RowFinisher *)base;
  split_deletes_start(finisher->deletes, split->location, finisher->spec.facts->deletes);
}

static void enter_rows(void *deletes, int64_t first_row, int64_t count) {
  split_deletes_enter(deletes, first_row, count);
}

static void already_fetched(void *state, uint32_t column) {
  (void)state;
  (void)column;
}

static void keep_live(Batch *batch, Arena *arena, const uint8_t *live) {
  uint32_t count = batch->row_count;
  if (batch->selection != NULL) {
    uint8_t *selected_live = ARENA_NEW(arena, uint8_t, count);
    values_gather(1, live, batch->selection, count, selected_live);
    live = selected_live;
  }
  uint32_t *selected = ARENA_NEW(arena, uint32_t, count);
  batch->row_count = selection_from_mask(live, batch->selection, count, selected);
  if (batch->row_count < count) {
    batch->selection = selected;
  }
}

static Batch finish(TableFormat *base, Arena *arena, const FileRows *rows) {
  RowFinisher *finisher = (RowFinisher *)base;
  const Projection *projection = &finisher->projection;
  for (uint32_t i = 0; i < finisher->read_count; i++) {
    finisher->columns[finisher->read[i]] = rows->batch.columns[i];
  }
  FileRows whole = *rows;
  whole.batch = (Batch){finisher->columns, projection->count, rows->batch.row_count, NULL};
  const uint8_t *live = split_deletes_live(finisher->deletes, arena, &whole);
  for (uint32_t i = 0; i < finisher->read_count; i++) {
    const ScanColumn *column = &projection->columns[finisher->read[i]];
    if (metadata_is_computed(column)) {
      finisher->columns[finisher->read[i]] = metadata_compute(
          arena, column, &rows->batch.columns[i], rows, finisher->spec.facts->lineage, live);
    }
  }
  if (finisher->late_filter != NULL) {
    finisher->filtered_rows +=
        row_filter_apply(finisher->late_filter, arena, &whole.batch, already_fetched, NULL);
  }
  if (live != NULL && !finisher->returns_deleted) {
    keep_live(&whole.batch, arena, live);
  }
  Vector *output = ARENA_NEW(arena, Vector, finisher->base.schema.count);
  for (uint32_t i = 0; i < finisher->base.schema.count; i++) {
    output[i] = batch_column(arena, &whole.batch, finisher->output[i]);
  }
  return (Batch){output, finisher->base.schema.count, whole.batch.row_count, NULL};
}

static const PositionSet *deleted(const TableFormat *base) {
  return split_deletes_positions(((const RowFinisher *)base)->deletes);
}

static void report(TableFormat *base, SeracMetrics *metrics) {
  RowFinisher *finisher = (RowFinisher *)base;
  split_deletes_report(finisher->deletes, metrics);
  metrics->filtered_rows += finisher->filtered_rows;
  finisher->filtered_rows = 0;
}

static void release(TableFormat *base) {
  split_deletes_release(((RowFinisher *)base)->deletes);
}

TableFormat *row_finisher_create(const Execution *execution, RowFinisherSpec spec,
                                 ReadRequest *request) {
  Context *context = execution->context;
  const ScanColumn *columns = request->projection.columns;
  RowFinisher *finisher = CONTEXT_NEW(context, RowFinisher, 1);
  *finisher = (RowFinisher){.base = {read_request_output(context, request), false, start, finish,
                                     deleted, report, release},
                            .spec = spec,
                            .projection = request->projection,
                            .deletes = split_deletes_create(execution, spec.keys, spec.key_places),
                            .output = request->output,
                            .columns = CONTEXT_NEW(context, Vector, request->projection.count)};
  for (uint32_t i = 0; i < request->projection.count; i++) {
    finisher->returns_deleted |= columns[i].field_id == FIELD_IS_DELETED;
    finisher->base.computes_columns |= metadata_is_computed(&columns[i]);
  }
  RowConditions late = conditions_for(context, request->conditions, columns, false);
  if (late.conditions.count + late.key_filter_count > 0) {
    finisher->late_filter = row_filter_create(context, request->schema, late);
  }
  list_read_columns(finisher, context);
  request->conditions = conditions_for(context, request->conditions, columns, true);
  request->output = finisher->read;
  request->output_count = finisher->read_count;
  request->listener = (RowsListener){enter_rows, finisher->deletes};
  return &finisher->base;
}
