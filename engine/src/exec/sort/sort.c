/* Rows are copied into a store, their numbers are sorted, and batches are gathered in that order.
 *
 * With a limit, the store is cut back to its best `limit` rows whenever it has twice as many. The
 * last of those is then a threshold, and a later row is copied only if it sorts before it. A heap
 * would keep a tighter threshold, but works a row at a time and cannot reclaim strings. */
#include "exec/sort/sort.h"

#include "exec/sort/radix_sort.h"
#include "vector/store.h"

/* The fewest rows that are worth cutting from the store. */
enum {
  MIN_CUT_ROWS = 256
};

typedef enum {
  SORT_CONSUMING,
  SORT_ORDERING,
  SORT_EMITTING,
  SORT_DONE
} SortState;

/* Input rows, and beside them the values of the keys that are not plain columns. */
typedef struct {
  RowStore rows;
  RowStore computed;
} HeldRows;

typedef struct {
  Operator base;
  Operator *input;
  SortKeys keys;
  uint64_t limit;
  SortState state;
  HeldRows held;
  HeldRows spare;     /* receives the rows that survive a cut */
  bool has_threshold; /* whether held row `limit - 1` is one */
  uint32_t *order;    /* of the held rows */
  uint32_t ordered_count;
  uint32_t emitted_count;
} Sort;

static bool is_computed(const Expr *key) {
  return key->kind != EXPR_COLUMN;
}

static void held_rows_init(HeldRows *held, Context *context, Schema rows, Schema computed) {
  row_store_init(&held->rows, context, rows);
  row_store_init(&held->computed, context, computed);
}

static void held_rows_release(HeldRows *held) {
  row_store_release(&held->rows);
  row_store_release(&held->computed);
}

/* The keys' values for the held rows, as flat vectors. */
static Vector *held_key_values(Sort *sort) {
  ExprList keys = sort->keys.expressions;
  Vector *values = ARENA_NEW(&sort->base.scratch, Vector, keys.count);
  const ColumnStore *computed = sort->held.computed.columns;
  for (uint32_t i = 0; i < keys.count; i++) {
    const Expr *key = keys.items[i];
    values[i] =
        column_store_vector(is_computed(key) ? computed++ : &sort->held.rows.columns[key->column]);
  }
  return values;
}

static void order_held_rows(Sort *sort) {
  uint32_t count = sort->held.rows.row_count;
  sort->ordered_count = (uint32_t)MIN(count, sort->limit);
  sort->order = radix_sort(sort->base.context, &sort->keys, held_key_values(sort), count,
                           sort->ordered_count);
}

static void move_ordered_rows(const Sort *sort, RowStore *source, RowStore *destination) {
  Batch best = row_store_batch(source);
  best.selection = sort->order;
  best.row_count = sort->ordered_count;
  row_store_append(destination, &best);
  row_store_clear(source);
}

static void cut_to_limit(Sort *sort) {
  order_held_rows(sort);
  move_ordered_rows(sort, &sort->held.rows, &sort->spare.rows);
  move_ordered_rows(sort, &sort->held.computed, &sort->spare.computed);
  context_free(sort->base.context, sort->order);
  sort->order = NULL;
  HeldRows emptied = sort->held;
  sort->held = sort->spare;
  sort->spare = emptied;
  sort->has_threshold = true;
}

/* Lists which of `count` rows of key values sort before the threshold, and returns how many. */
static uint32_t select_contenders(Sort *sort, const Vector *values, uint32_t count,
                                  uint32_t *contenders) {
  Arena *scratch = &sort->base.scratch;
  Vector *threshold = held_key_values(sort);
  for (uint32_t i = 0; i < sort->keys.expressions.count; i++) {
    threshold[i] = vector_slice(&threshold[i], (uint32_t)sort->limit - 1);
  }
  uint64_t bar = *sort_key_prefixes(scratch, &sort->keys, threshold, 1);
  const uint64_t *prefixes = sort_key_prefixes(scratch, &sort->keys, values, count);
  uint32_t selected = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (UNLIKELY(prefixes[i] <= bar) &&
        (prefixes[i] < bar || sort_key_compare(&sort->keys, values, i, threshold, 0) < 0)) {
      contenders[selected++] = i;
    }
  }
  return selected;
}

/* The values of the keys, but only of the computed ones unless a threshold needs them all. */
static const Vector *evaluate_keys(Sort *sort, const Batch *batch) {
  ExprList keys = sort->keys.expressions;
  Vector *values = ARENA_NEW(&sort->base.scratch, Vector, keys.count);
  for (uint32_t i = 0; i < keys.count; i++) {
    if (sort->has_threshold || is_computed(keys.items[i])) {
      values[i] = expr_evaluate(keys.items[i], &sort->base.scratch, batch);
    }
  }
  return values;
}

static void consume(Sort *sort, const Batch *batch) {
  Arena *scratch = &sort->base.scratch;
  const Vector *values = evaluate_keys(sort, batch);
  Vector *computed_values = ARENA_NEW(scratch, Vector, sort->held.computed.column_count);
  Batch computed = {computed_values, 0, batch->row_count, NULL};
  for (uint32_t i = 0; i < sort->keys.expressions.count; i++) {
    if (is_computed(sort->keys.expressions.items[i])) {
      computed_values[computed.column_count++] = values[i];
    }
  }
  Batch rows = *batch;
  if (sort->has_threshold) {
    uint32_t *contenders = ARENA_NEW(scratch, uint32_t, batch->row_count);
    rows.row_count = computed.row_count =
        select_contenders(sort, values, batch->row_count, contenders);
    rows.selection = computed.selection = contenders;
    if (batch->selection != NULL) {
      uint32_t *positions = ARENA_NEW(scratch, uint32_t, rows.row_count);
      values_gather(sizeof(uint32_t), batch->selection, contenders, rows.row_count, positions);
      rows.selection = positions;
    }
  }
  row_store_append(&sort->held.rows, &rows);
  row_store_append(&sort->held.computed, &computed);
  uint32_t held = sort->held.rows.row_count;
  if (held > sort->limit && held - sort->limit >= MAX(sort->limit, MIN_CUT_ROWS)) {
    cut_to_limit(sort);
  }
}

static void emit(Sort *sort, Batch *batch) {
  Arena *scratch = &sort->base.scratch;
  uint32_t count = MIN(sort->ordered_count - sort->emitted_count, sort->base.execution->batch_rows);
  Batch held = row_store_batch(&sort->held.rows);
  Vector *columns = ARENA_NEW(scratch, Vector, held.column_count);
  for (uint32_t i = 0; i < held.column_count; i++) {
    columns[i] = vector_take(scratch, &held.columns[i], sort->order + sort->emitted_count, count);
  }
  sort->emitted_count += count;
  *batch = (Batch){columns, held.column_count, count, NULL};
}

static bool sort_step(Operator *self, Batch *batch) {
  Sort *sort = (Sort *)self;
  *batch = (Batch){0};
  switch (sort->state) {
  case SORT_CONSUMING: {
    const Batch *input = operator_next(sort->input);
    if (input == NULL) {
      sort->state = SORT_ORDERING;
    } else {
      consume(sort, input);
    }
    return true;
  }
  case SORT_ORDERING:
    held_rows_release(&sort->spare);
    order_held_rows(sort);
    row_store_release(&sort->held.computed);
    sort->state = sort->ordered_count > 0 ? SORT_EMITTING : SORT_DONE;
    return true;
  case SORT_EMITTING:
    emit(sort, batch);
    sort->state = sort->emitted_count < sort->ordered_count ? SORT_EMITTING : SORT_DONE;
    return true;
  case SORT_DONE:
    break;
  }
  held_rows_release(&sort->held);
  context_free(self->context, sort->order);
  sort->order = NULL;
  return false;
}

Operator *sort_create(Operator *input, SortKeys keys, uint64_t limit) {
  Context *context = input->context;
  Sort *sort = operator_create(input->execution, sizeof *sort, input->schema, sort_step);
  sort->input = input;
  sort->keys = keys;
  sort->limit = limit;
  sort->state = limit > 0 ? SORT_CONSUMING : SORT_DONE;
  Type *types = CONTEXT_NEW(context, Type, keys.expressions.count);
  Schema computed = {types, 0};
  for (uint32_t i = 0; i < keys.expressions.count; i++) {
    if (is_computed(keys.expressions.items[i])) {
      types[computed.count++] = keys.expressions.items[i]->type;
    }
  }
  held_rows_init(&sort->held, context, input->schema, computed);
  held_rows_init(&sort->spare, context, input->schema, computed);
  return &sort->base;
}
