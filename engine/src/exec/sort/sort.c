/* Rows are copied into a buffer, with the values of the keys that are not plain columns. Whenever
 * memory is short the buffer is written as a sorted run, and at the end the runs are merged.
 *
 * With a limit, the buffer is cut back to its best `limit` rows whenever it has twice as many. The
 * last of those is then a threshold, and a later row is copied only if it sorts before it. A heap
 * would keep a tighter threshold, but works a row at a time and cannot reclaim strings. */
#include "exec/sort/sort.h"

#include "exec/memory.h"
#include "exec/paced_keys.h"
#include "exec/sort/sort_runs.h"

enum {
  /* The fewest rows that are worth cutting from the buffer. */
  MIN_CUT_ROWS = 256,
  /* A cut that copies less than this does not ask for room. */
  SMALL_CUT_BYTES = 1 << 20,
  /* One pass of the radix sort over more rows would not notice a cancellation in time. */
  MAX_RUN_ROWS = 1 << 28
};

typedef enum {
  SORT_CONSUMING,
  SORT_EMITTING, /* from the buffer */
  SORT_MERGING,  /* from the runs */
  SORT_DONE
} SortState;

typedef struct {
  Operator base;
  Operator *input;
  SortKeys keys;
  uint64_t limit;
  SortState state;
  Schema held_schema; /* the input's columns, then the computed keys */
  SortBuffer held;
  bool has_threshold; /* whether held row `limit - 1` is one */
  SortRuns *runs;     /* NULL until the first spill */
  Vector *key_values; /* of the batch being consumed */
} Sort;

static bool is_computed(const Expr *key) {
  return key->kind != EXPR_COLUMN;
}

/* Writes the ordered rows that have not been returned, and frees the buffer. */
static void write_run(Sort *sort, uint32_t column_count) {
  sort_buffer_trim(&sort->held, column_count);
  if (sort->runs == NULL) {
    sort->runs = sort_runs_create(&sort->base, sort->held_schema, sort->held.keys, sort->limit);
  }
  sort_runs_add(sort->runs, &sort->held, column_count);
  sort_buffer_release(&sort->held);
}

static void spill_consumed(Sort *sort) {
  if (sort->held.rows.row_count > 0) {
    sort_buffer_order(&sort->held, sort->limit);
    write_run(sort, sort->held_schema.count);
    sort->has_threshold = false;
  }
}

static size_t sort_held_bytes(void *state) {
  const Sort *sort = state;
  return sort->state == SORT_MERGING ? sort_runs_bytes(sort->runs) : sort_buffer_bytes(&sort->held);
}

static void sort_spill(void *state) {
  Sort *sort = state;
  if (sort->state == SORT_CONSUMING) {
    spill_consumed(sort);
  } else if (sort->state == SORT_EMITTING) {
    write_run(sort, sort->base.schema.count);
    sort_runs_merge(sort->runs);
    sort->state = SORT_MERGING;
  } else if (sort->state == SORT_MERGING) {
    sort_runs_spill(sort->runs);
  }
}

static void cut_to_limit(Sort *sort) {
  size_t bytes = row_store_bytes(&sort->held.rows) / 2;
  if (bytes >= SMALL_CUT_BYTES && !memory_has_room(sort->base.execution, bytes)) {
    spill_consumed(sort);
    return;
  }
  sort_buffer_order(&sort->held, sort->limit);
  sort_buffer_keep(&sort->held, 0, sort->held.ordered_count);
  sort->has_threshold = true;
}

/* Lists which of `count` rows of key values sort before the threshold, and returns how many. */
static uint32_t select_contenders(Sort *sort, const Vector *values, uint32_t count,
                                  uint32_t *contenders) {
  Arena *scratch = &sort->base.scratch;
  Vector *threshold = sort_buffer_keys(&sort->held);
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
static void evaluate_keys(void *state, const Batch *rows) {
  Sort *sort = state;
  ExprList keys = sort->keys.expressions;
  sort->key_values = ARENA_NEW(&sort->base.scratch, Vector, keys.count);
  for (uint32_t i = 0; i < keys.count; i++) {
    if (sort->has_threshold || is_computed(keys.items[i])) {
      sort->key_values[i] = expr_evaluate(keys.items[i], &sort->base.scratch, rows);
    }
  }
}

static void consume(Sort *sort, const Batch *batch) {
  Arena *scratch = &sort->base.scratch;
  paced_keys_run(sort->input, sort->keys.expressions, scratch, evaluate_keys, sort);
  const Vector *values = sort->key_values;
  Vector *computed_values = ARENA_NEW(scratch, Vector, sort->keys.expressions.count);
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
  sort_buffer_append(&sort->held, &rows, &computed);
  uint32_t held = sort->held.rows.row_count;
  if (held > sort->limit && held - sort->limit >= MAX(sort->limit, MIN_CUT_ROWS)) {
    cut_to_limit(sort);
  } else if (held >= MAX_RUN_ROWS) {
    spill_consumed(sort);
  }
}

/* Once any rows are on disk the rest follow, which leaves the memory to whatever takes them next.
 */
static void finish_input(Sort *sort) {
  if (sort->runs == NULL) {
    sort_buffer_order(&sort->held, sort->limit);
    sort_buffer_trim(&sort->held, sort->base.schema.count);
    sort->state = SORT_EMITTING;
  } else {
    spill_consumed(sort);
    sort_runs_merge(sort->runs);
    sort->state = SORT_MERGING;
  }
}

static bool sort_step(Operator *self, Batch *batch) {
  Sort *sort = (Sort *)self;
  if (sort->state == SORT_CONSUMING) {
    const Batch *input = operator_next(sort->input);
    if (input == NULL) {
      finish_input(sort);
    } else {
      consume(sort, input);
    }
    *batch = (Batch){0};
    return true;
  }
  bool found = sort->state == SORT_MERGING
                   ? sort_runs_next(sort->runs, &self->scratch, batch)
                   : sort_buffer_next(&sort->held, &self->scratch, self->schema.count, batch);
  if (!found) {
    sort_buffer_release(&sort->held);
    sort->state = SORT_DONE;
  }
  return found;
}

/* Gives each computed key a held column. Returns the keys as those columns. */
static SortKeys plan_columns(Sort *sort) {
  Context *context = sort->base.context;
  ExprList keys = sort->keys.expressions;
  uint32_t count = sort->base.schema.count;
  Type *types = CONTEXT_NEW(context, Type, count + keys.count);
  for (uint32_t i = 0; i < count; i++) {
    types[i] = sort->base.schema.types[i];
  }
  Expr **columns = CONTEXT_NEW(context, Expr *, keys.count);
  for (uint32_t i = 0; i < keys.count; i++) {
    columns[i] = keys.items[i];
    if (is_computed(keys.items[i])) {
      types[count] = keys.items[i]->type;
      columns[i] = expr_column(context, types[count], count);
      count++;
    }
  }
  sort->held_schema = (Schema){types, count};
  return (SortKeys){{columns, keys.count}, sort->keys.orders};
}

Operator *sort_create(Operator *input, SortKeys keys, uint64_t limit) {
  Sort *sort = operator_create(input->execution, sizeof *sort, input->schema, sort_step);
  sort->input = input;
  sort->keys = keys;
  sort->limit = limit;
  sort->state = limit > 0 ? SORT_CONSUMING : SORT_DONE;
  SortKeys held_keys = plan_columns(sort);
  sort_buffer_init(&sort->held, input->execution, sort->held_schema, held_keys);
  memory_add_holder(input->execution, (Holder){sort, &sort->base, sort_held_bytes, sort_spill});
  return &sort->base;
}
