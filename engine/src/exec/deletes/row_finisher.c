#include "exec/deletes/row_finisher.h"

#include "iceberg/reserved_ids.h"
#include "vector/selection.h"

struct RowFinisher {
  RowFinisherSpec spec;
  SplitDeletes *deletes;
  bool returns_deleted;
  RowFilter *late_filter; /* NULL if no condition names a computed column */
  Schema schema;
  const uint32_t *output;
  uint32_t *read; /* the columns that the reader returns */
  uint32_t read_count;
  Vector *columns; /* one for each of the projection's, set for those that are read */
};

static bool names_computed(const Expr *expr, const IcebergColumn *columns) {
  bool found = expr->kind == EXPR_COLUMN && metadata_is_computed(&columns[expr->column]);
  for (uint32_t i = 0; !found && expr->kind == EXPR_CALL && i < expr->argument_count; i++) {
    found = names_computed(expr->arguments[i], columns);
  }
  return found;
}

/* Those of the conditions that the reader can test, or else the others. */
static RowConditions conditions_for(Context *context, RowConditions all,
                                    const IcebergColumn *columns, bool reader) {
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
  bool *wanted = CONTEXT_NEW(context, bool, spec->projection.count);
  for (uint32_t i = 0; i < finisher->schema.count; i++) {
    wanted[finisher->output[i]] = true;
  }
  for (uint32_t i = 0; i < spec->keys.ids.count; i++) {
    wanted[spec->key_places[i]] = true;
  }
  finisher->read = CONTEXT_NEW(context, uint32_t, spec->projection.count);
  for (uint32_t i = 0; i < spec->projection.count; i++) {
    if (wanted[i] ||
        (finisher->late_filter != NULL && row_filter_names(finisher->late_filter, i))) {
      finisher->read[finisher->read_count++] = i;
    }
  }
}

RowFinisher *row_finisher_create(const Execution *execution, RowFinisherSpec spec,
                                 ParquetRequest *request) {
  Context *context = execution->context;
  const IcebergColumn *columns = spec.projection.columns;
  Type *types = CONTEXT_NEW(context, Type, request->output_count);
  for (uint32_t i = 0; i < request->output_count; i++) {
    types[i] = request->schema.types[request->output[i]];
  }
  RowFinisher *finisher = CONTEXT_NEW(context, RowFinisher, 1);
  *finisher = (RowFinisher){.spec = spec,
                            .deletes = split_deletes_create(execution, spec.keys, spec.key_places),
                            .schema = {types, request->output_count},
                            .output = request->output,
                            .columns = CONTEXT_NEW(context, Vector, spec.projection.count)};
  for (uint32_t i = 0; i < spec.projection.count; i++) {
    finisher->returns_deleted |= columns[i].field_id == FIELD_IS_DELETED;
  }
  RowConditions late = conditions_for(context, request->conditions, columns, false);
  if (late.conditions.count + late.key_filter_count > 0) {
    finisher->late_filter = row_filter_create(context, request->schema, late);
  }
  list_read_columns(finisher, context);
  request->conditions = conditions_for(context, request->conditions, columns, true);
  request->output = finisher->read;
  request->output_count = finisher->read_count;
  return finisher;
}

Schema row_finisher_schema(const RowFinisher *finisher) {
  return finisher->schema;
}

void row_finisher_start(RowFinisher *finisher, const char *data_file) {
  split_deletes_start(finisher->deletes, data_file, finisher->spec.facts->deletes);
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

Batch row_finisher_apply(RowFinisher *finisher, Arena *arena, const ParquetRows *rows,
                         SeracMetrics *metrics) {
  const IcebergProjection *projection = &finisher->spec.projection;
  for (uint32_t i = 0; i < finisher->read_count; i++) {
    finisher->columns[finisher->read[i]] = rows->batch.columns[i];
  }
  ParquetRows whole = *rows;
  whole.batch = (Batch){finisher->columns, projection->count, rows->batch.row_count, NULL};
  const uint8_t *live = split_deletes_live(finisher->deletes, arena, &whole);
  for (uint32_t i = 0; i < finisher->read_count; i++) {
    const IcebergColumn *column = &projection->columns[finisher->read[i]];
    if (metadata_is_computed(column)) {
      finisher->columns[finisher->read[i]] = metadata_compute(
          arena, column, &rows->batch.columns[i], rows, finisher->spec.facts->lineage, live);
    }
  }
  if (finisher->late_filter != NULL) {
    metrics->filtered_rows +=
        row_filter_apply(finisher->late_filter, arena, &whole.batch, already_fetched, NULL);
  }
  if (live != NULL && !finisher->returns_deleted) {
    uint32_t before = whole.batch.row_count;
    keep_live(&whole.batch, arena, live);
    metrics->deleted_rows += before - whole.batch.row_count;
  }
  Vector *output = ARENA_NEW(arena, Vector, finisher->schema.count);
  for (uint32_t i = 0; i < finisher->schema.count; i++) {
    output[i] = batch_column(arena, &whole.batch, finisher->output[i]);
  }
  return (Batch){output, finisher->schema.count, whole.batch.row_count, NULL};
}

const PositionSet *row_finisher_positions(const RowFinisher *finisher) {
  return split_deletes_positions(finisher->deletes);
}

int64_t row_finisher_bytes_read(const RowFinisher *finisher) {
  return split_deletes_bytes_read(finisher->deletes);
}

void row_finisher_release(RowFinisher *finisher) {
  split_deletes_release(finisher->deletes);
}
