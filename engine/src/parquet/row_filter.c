#include "parquet/row_filter.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "vector/nested.h"
#include "vector/selection.h"

enum {
  ENTRIES_AT_ONCE = 1 << 13,
  TRIAL_ROWS = 1 << 16,  /* that a runtime filter sees before it is judged */
  WORTHWHILE_SHARE = 8,  /* it must reject one row in this many */
  MEMORY_ROWS = 1 << 20, /* after which earlier measurements count for half */
};

typedef struct {
  Buffer conditions;     /* of Expr *; empty for a runtime filter */
  const KeyFilter *keys; /* or NULL */
  Buffer columns;        /* of uint32_t, each once */
  bool resting;          /* statistics show that every row passes */

  uint64_t dictionary_id; /* that the next two are about */
  Buffer verdicts;        /* a byte per entry, 1 if it passes */
  uint32_t passing_entries;
  bool null_tested;
  bool null_passes;

  double rows_seen;
  double rows_rejected;
  double nanoseconds;
  uint64_t trial_seen;
  uint64_t trial_rejected;
  bool switched_off;
} Step;

struct RowFilter {
  Context *context;
  Schema schema;
  Buffer steps;    /* of Step, in the order in which they run */
  Vector *columns; /* scratch, for testing one column */
};

static Step *steps_begin(const RowFilter *filter) {
  return (Step *)filter->steps.data;
}

static Step *steps_end(const RowFilter *filter) {
  return (Step *)(filter->steps.data + filter->steps.size);
}

static ExprList step_conditions(const Step *step) {
  return (ExprList){(Expr **)step->conditions.data,
                    (uint32_t)(step->conditions.size / sizeof(Expr *))};
}

static bool list_has(const Buffer *columns, uint32_t column) {
  for (size_t offset = 0; offset < columns->size; offset += sizeof column) {
    if (load32(columns->data + offset) == column) {
      return true;
    }
  }
  return false;
}

static bool has_one_column(const Step *step) {
  return step->columns.size == sizeof(uint32_t);
}

static uint32_t only_column(const Step *step) {
  return load32(step->columns.data);
}

static bool is_awake(const Step *step) {
  return !step->resting && !step->switched_off;
}

static void list_columns(const Expr *expr, Buffer *columns) {
  if (expr->kind == EXPR_COLUMN && !list_has(columns, expr->column)) {
    *(uint32_t *)buffer_extend(columns, sizeof(uint32_t)) = expr->column;
  }
  for (uint32_t i = 0; expr->kind == EXPR_CALL && i < expr->argument_count; i++) {
    list_columns(expr->arguments[i], columns);
  }
}

static Step *add_step(RowFilter *filter, Buffer columns) {
  Step *step = buffer_extend(&filter->steps, sizeof *step);
  *step = (Step){.conditions.context = filter->context,
                 .columns = columns,
                 .verdicts.context = filter->context};
  return step;
}

static void add_condition(RowFilter *filter, Expr *condition) {
  if (condition->meaning == MEANS_AND) {
    for (uint32_t i = 0; i < condition->argument_count; i++) {
      add_condition(filter, condition->arguments[i]);
    }
    return;
  }
  Buffer columns = {.context = filter->context};
  list_columns(condition, &columns);
  Step *step = steps_begin(filter);
  while (step < steps_end(filter) && !(has_one_column(step) && columns.size == sizeof(uint32_t) &&
                                       list_has(&columns, only_column(step)))) {
    step++;
  }
  if (step == steps_end(filter)) {
    step = add_step(filter, columns);
  }
  *(Expr **)buffer_extend(&step->conditions, sizeof(Expr *)) = condition;
}

RowFilter *row_filter_create(Context *context, Schema schema, RowConditions conditions) {
  RowFilter *filter = CONTEXT_NEW(context, RowFilter, 1);
  *filter = (RowFilter){
      context, schema, {.context = context}, CONTEXT_NEW(context, Vector, schema.count)};
  buffer_reserve(&filter->steps, sizeof(Step));
  for (uint32_t i = 0; i < conditions.conditions.count; i++) {
    add_condition(filter, conditions.conditions.items[i]);
  }
  for (uint32_t i = 0; i < conditions.key_filter_count; i++) {
    Buffer columns = {.context = context};
    *(uint32_t *)buffer_extend(&columns, sizeof(uint32_t)) = conditions.key_filters[i].column;
    add_step(filter, columns)->keys = conditions.key_filters[i].keys;
  }
  return filter;
}

bool row_filter_names(const RowFilter *filter, uint32_t column) {
  for (const Step *step = steps_begin(filter); step < steps_end(filter); step++) {
    if (list_has(&step->columns, column)) {
      return true;
    }
  }
  return false;
}

void row_filter_revive(RowFilter *filter) {
  for (Step *step = steps_begin(filter); step < steps_end(filter); step++) {
    step->switched_off = false;
  }
}

static bool keys_may_match(const KeyFilter *keys, Type type, const Statistics *statistics) {
  if (!statistics->may_have_values) {
    return false;
  }
  Storage storage = type_storage(type);
  if (!statistics->bounded || (storage != STORAGE_INT32 && storage != STORAGE_INT64)) {
    return true;
  }
  int64_t lowest = (int64_t)statistics->lowest.integer;
  int64_t highest = (int64_t)statistics->highest.integer;
  return lowest != statistics->lowest.integer || highest != statistics->highest.integer ||
         key_filter_overlaps(keys, lowest, highest);
}

bool row_filter_judge(RowFilter *filter, const Statistics *columns) {
  for (Step *step = steps_begin(filter); step < steps_end(filter); step++) {
    if (step->keys != NULL && !keys_may_match(step->keys, filter->schema.types[only_column(step)],
                                              &columns[only_column(step)])) {
      return false;
    }
    step->resting = step->keys == NULL;
    ExprList conditions = step_conditions(step);
    for (uint32_t i = 0; i < conditions.count; i++) {
      Outcomes outcomes = possible_outcomes(conditions.items[i], columns);
      if ((outcomes & MAY_BE_TRUE) == 0) {
        return false;
      }
      step->resting = step->resting && outcomes == MAY_BE_TRUE;
    }
  }
  return true;
}

static void set_selection(Batch *batch, const uint32_t *selected, uint32_t count) {
  if (count < batch->row_count) {
    batch->selection = selected;
    batch->row_count = count;
  }
}

static void test_rows(const Step *step, Arena *arena, Batch *batch) {
  if (step->keys != NULL) {
    Vector live = batch_column(arena, batch, only_column(step));
    Vector keys = vector_pack(arena, &live, batch->row_count);
    uint8_t *mask = ARENA_NEW(arena, uint8_t, batch->row_count);
    uint32_t *selected = ARENA_NEW(arena, uint32_t, batch->row_count);
    key_filter_test(step->keys, arena, &keys, batch->row_count, mask);
    set_selection(batch, selected,
                  selection_from_mask(mask, batch->selection, batch->row_count, selected));
  }
  ExprList conditions = step_conditions(step);
  for (uint32_t i = 0; i < conditions.count && batch->row_count > 0; i++) {
    expr_filter(conditions.items[i], arena, batch);
  }
}

/* Runs a step of one column on other values than the window's. */
static Batch test_values(RowFilter *filter, const Step *step, Arena *arena, Vector values,
                         uint32_t count) {
  filter->columns[only_column(step)] = values;
  Batch batch = {filter->columns, filter->schema.count, count, NULL};
  test_rows(step, arena, &batch);
  return batch;
}

static bool null_passes(RowFilter *filter, Step *step, Arena *arena) {
  if (!step->null_tested) {
    Vector null = vector_constant(arena, filter->schema.types[only_column(step)], (SeracBytes){0});
    step->null_passes = test_values(filter, step, arena, null, 1).row_count == 1;
    step->null_tested = true;
  }
  return step->null_passes;
}

static void test_entries(RowFilter *filter, Step *step, Arena *arena, const Vector *dictionary) {
  if (step->dictionary_id == dictionary->dictionary_id) {
    return;
  }
  Vector entries = vector_entries(dictionary);
  uint8_t *verdicts = buffer_reserve(&step->verdicts, dictionary->entry_count);
  memset(verdicts, 0, dictionary->entry_count);
  step->passing_entries = 0;
  for (uint32_t start = 0; start < dictionary->entry_count; start += ENTRIES_AT_ONCE) {
    uint32_t count = MIN(dictionary->entry_count - start, ENTRIES_AT_ONCE);
    Batch passed = test_values(filter, step, arena, vector_slice(&entries, start), count);
    for (uint32_t i = 0; i < passed.row_count; i++) {
      verdicts[start + (passed.selection == NULL ? i : passed.selection[i])] = 1;
    }
    step->passing_entries += passed.row_count;
  }
  step->dictionary_id = dictionary->dictionary_id;
}

static bool tests_entries(const Step *step, uint32_t column) {
  return is_awake(step) && has_one_column(step) && only_column(step) == column;
}

bool row_filter_tests_entries(const RowFilter *filter, uint32_t column) {
  for (const Step *step = steps_begin(filter); step < steps_end(filter); step++) {
    if (tests_entries(step, column)) {
      return true;
    }
  }
  return false;
}

bool row_filter_admits_dictionary(RowFilter *filter, Arena *arena, uint32_t column,
                                  const Vector *dictionary, bool may_have_nulls) {
  for (Step *step = steps_begin(filter); step < steps_end(filter); step++) {
    if (tests_entries(step, column)) {
      test_entries(filter, step, arena, dictionary);
      if (step->passing_entries == 0 && !(may_have_nulls && null_passes(filter, step, arena))) {
        return false;
      }
    }
  }
  return true;
}

static void look_up_verdicts(RowFilter *filter, Step *step, Arena *arena, Batch *batch) {
  Vector live = batch_column(arena, batch, only_column(step));
  uint32_t count = batch->row_count;
  uint8_t *mask = ARENA_NEW(arena, uint8_t, count);
  values_gather(1, step->verdicts.data, live.indices, count, mask);
  if (live.nulls != NULL) {
    uint8_t for_null = null_passes(filter, step, arena);
    for (uint32_t i = 0; i < count; i++) {
      mask[i] = (uint8_t)((mask[i] & ~live.nulls[i]) | (for_null & live.nulls[i]));
    }
  }
  uint32_t *selected = ARENA_NEW(arena, uint32_t, count);
  set_selection(batch, selected, selection_from_mask(mask, batch->selection, count, selected));
}

static void record(Step *step, uint32_t seen, uint32_t rejected, int64_t nanoseconds) {
  double weight = step->rows_seen > MEMORY_ROWS ? 0.5 : 1;
  step->rows_seen = step->rows_seen * weight + seen;
  step->rows_rejected = step->rows_rejected * weight + rejected;
  step->nanoseconds = step->nanoseconds * weight + (double)nanoseconds;
  step->trial_seen += seen;
  step->trial_rejected += rejected;
  if (step->keys != NULL && step->trial_seen >= TRIAL_ROWS) {
    step->switched_off = step->trial_rejected < step->trial_seen / WORTHWHILE_SHARE;
    step->trial_seen = 0;
    step->trial_rejected = 0;
  }
}

/* Decoding and dictionaries are left out of a step's cost: they do not shrink with its input. */
static void run_step(RowFilter *filter, Step *step, Arena *arena, Batch *batch) {
  const Vector *vector = has_one_column(step) ? &batch->columns[only_column(step)] : NULL;
  bool by_entry = vector != NULL && vector->form == VECTOR_DICTIONARY;
  if (by_entry) {
    test_entries(filter, step, arena, vector);
  }
  uint32_t seen = batch->row_count;
  int64_t start = clock_nanoseconds();
  if (!by_entry) {
    test_rows(step, arena, batch);
  } else if (step->passing_entries < vector->entry_count || vector->nulls != NULL) {
    look_up_verdicts(filter, step, arena, batch);
  }
  record(step, seen, seen - batch->row_count, clock_nanoseconds() - start);
}

/* A step that has never run costs nothing, so it gets its turn at the front. */
static double cost_per_rejection(const Step *step) {
  return step->nanoseconds / (step->rows_rejected + 0.01);
}

static void reorder(RowFilter *filter) {
  for (Step *next = steps_begin(filter) + 1; next < steps_end(filter); next++) {
    for (Step *step = next;
         step > steps_begin(filter) && cost_per_rejection(step) < cost_per_rejection(step - 1);
         step--) {
      Step moved = step[0];
      step[0] = step[-1];
      step[-1] = moved;
    }
  }
}

uint32_t row_filter_apply(RowFilter *filter, Arena *arena, Batch *batch, ColumnFetch *fetch,
                          void *state) {
  uint32_t dropped_by_keys = 0;
  for (Step *step = steps_begin(filter); step < steps_end(filter) && batch->row_count > 0; step++) {
    if (is_awake(step)) {
      for (size_t offset = 0; offset < step->columns.size; offset += sizeof(uint32_t)) {
        fetch(state, load32(step->columns.data + offset));
      }
      uint32_t seen = batch->row_count;
      run_step(filter, step, arena, batch);
      dropped_by_keys += step->keys == NULL ? 0 : seen - batch->row_count;
    }
  }
  reorder(filter);
  return dropped_by_keys;
}
