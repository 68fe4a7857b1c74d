/* A filter and a projection. Only the fields that expressions compute on become vectors; the others
 * go from row to row. A row that fails is deferred to Flink's own code, which gives its value or
 * throws its exception. */
#include "stream/row_columns.h"

typedef struct {
  StreamOperator base;
  RowColumns columns;
  ExprList condition; /* one expression or none */
  const bool *condition_columns;
  const RowColumn **copied; /* for each output, NULL if it is the next of the computed */
  ExprList computed;
  const bool *computed_columns;
} Calc;

/* Moves the rows that pass, or fail, to `kept`, and returns how many. */
static uint32_t filter(Calc *self, const BinaryRow *rows, uint32_t count, BinaryRow *kept,
                       uint8_t *failed) {
  const Vector *met =
      row_columns_evaluate(&self->base.scratch, &self->columns, self->condition_columns,
                           self->condition, &rows, count, failed);
  uint32_t kept_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    bool is_kept = failed[i] || (!vector_is_null(met, i) && *(const uint8_t *)vector_value(met, i));
    kept[kept_count] = rows[i];
    failed[kept_count] = failed[i];
    kept_count += is_kept;
  }
  return kept_count;
}

static const Vector *compute(Calc *self, const BinaryRow *rows, uint32_t count, uint8_t *failed) {
  const Vector *values =
      row_columns_evaluate(&self->base.scratch, &self->columns, self->computed_columns,
                           self->computed, &rows, count, failed);
  const Vector *next = values;
  for (uint32_t i = 0; i < self->base.output.count; i++) {
    if (self->copied[i] == NULL) {
      vector_mark_inexact(next++, (Slot)self->base.output.slots[i], count, failed);
    }
  }
  return values;
}

static void write_result(Calc *self, BinaryRow row, const Vector *values, uint32_t index) {
  RowWriter writer = row_begin(&self->base.results, &self->base.output, row_change(row));
  for (uint32_t i = 0; i < self->base.output.count; i++) {
    const RowColumn *column = self->copied[i];
    if (column == NULL) {
      row_put_value(&writer, values++, index);
      continue;
    }
    BinaryRow owner = column->depth == 0 ? row : row_column_owner(self->base.context, column, row);
    if (owner.data == NULL) {
      row_put_null(&writer);
    } else {
      row_put_field(&writer, &column->shapes[column->depth], owner, column->fields[column->depth]);
    }
  }
  row_end(&writer);
  stream_add_result(&self->base);
}

static void defer(StreamOperator *base, BinaryRow row) {
  stream_emit(base);
  if (!base->host->defer(base->host->state, row)) {
    context_raise(base->context, SERAC_ERROR_HOST, "the host could not compute a row");
  }
}

static uint32_t calc_process(StreamOperator *base, __attribute__((unused)) uint32_t input,
                             const BinaryRow *rows, uint32_t count) {
  Calc *self = (Calc *)base;
  uint8_t *failed = arena_allocate_zeroed(&base->scratch, count);
  uint32_t kept_count = count;
  if (self->condition.count > 0) {
    BinaryRow *kept = ARENA_NEW(&base->scratch, BinaryRow, count);
    kept_count = filter(self, rows, count, kept, failed);
    rows = kept;
  }
  if (kept_count == 0) {
    return count;
  }
  const Vector *values = compute(self, rows, kept_count, failed);
  for (uint32_t i = 0; i < kept_count; i++) {
    if (failed[i]) {
      defer(base, rows[i]);
    } else {
      write_result(self, rows[i], values, i);
    }
  }
  return count;
}

static void build_outputs(Calc *self, const Builder *builder, const Serac__StreamCalc *message) {
  const Shape *output = &self->base.output;
  builder_require(builder, message->n_outputs == output->count, "an expression for each field");
  self->copied = CONTEXT_NEW(builder->context, const RowColumn *, output->count);
  self->computed.items = CONTEXT_NEW(builder->context, Expr *, output->count);
  for (uint32_t i = 0; i < output->count; i++) {
    Expr *expr = build_expression(builder, message->outputs[i], self->columns.schema);
    builder_require(builder, slot_has_type((Slot)output->slots[i], expr->type),
                    "an expression with its field's type");
    if (expr->kind == EXPR_COLUMN &&
        row_column_slot(&self->columns.items[expr->column]) == output->slots[i]) {
      self->copied[i] = &self->columns.items[expr->column];
    } else {
      self->computed.items[self->computed.count++] = expr;
    }
  }
}

StreamOperator *stream_calc_create(const StreamPlan *plan) {
  const Builder *builder = plan->builder;
  const Serac__StreamCalc *message = plan->message->calc;
  Calc *self = stream_operator_create(plan, sizeof *self, 1, 0);
  self->base.process = calc_process;
  self->columns = row_columns_build(plan, &self->base, message->columns, message->n_columns);
  self->condition = build_expressions(builder, &message->condition, message->condition != NULL,
                                      self->columns.schema);
  builder_require(builder,
                  self->condition.count == 0 || self->condition.items[0]->type.kind == TYPE_BOOLEAN,
                  "a boolean condition");
  build_outputs(self, builder, message);
  self->condition_columns = row_columns_named(builder->context, &self->columns, self->condition);
  self->computed_columns = row_columns_named(builder->context, &self->columns, self->computed);
  return &self->base;
}
