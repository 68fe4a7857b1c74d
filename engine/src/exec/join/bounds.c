#include "exec/join/bounds.h"

#include "exec/sort/radix_sort.h"
#include "vector/order_key.h"

enum {
  STEP_ROWS = 2048
};

/* What a row's operand means for its pairs. */
enum {
  OPERAND_COMPARED,
  OPERAND_NULL,
  OPERAND_PASSES
};

/* The operands of some rows. */
typedef struct {
  Vector values[MOST_BOUNDS]; /* flat; strings if they are ranked */
  uint8_t *states[MOST_BOUNDS];
  bool has_failed;
} Operands;

static bool is_ranked(const JoinBound *bound) {
  Type type = bound->value->type;
  return type_storage(type) == STORAGE_STRING || type_is_wide_decimal(type);
}

static Vector evaluate_value(const JoinBound *bound, Arena *arena, const Batch *rows) {
  Vector value = expr_evaluate(bound->value, arena, rows);
  if (!type_is_wide_decimal(value.type)) {
    return vector_flatten(arena, &value, rows->row_count);
  }
  value = vector_widen(arena, &value, rows->row_count);
  return vector_flat((Type){.kind = TYPE_BINARY}, order_keys(arena, &value, rows->row_count),
                     value.nulls);
}

static uint8_t *evaluate_states(const JoinBound *bound, Arena *arena, const Batch *rows,
                                const uint8_t *nulls) {
  uint32_t count = rows->row_count;
  uint8_t *states = arena_allocate_zeroed(arena, count);
  if (nulls != NULL) {
    memcpy(states, nulls, count);
  }
  if (bound->waived != NULL) {
    Vector waived = expr_evaluate(bound->waived, arena, rows);
    for (uint32_t i = 0; i < count; i++) {
      if (!vector_is_null(&waived, i) && *(const uint8_t *)vector_value(&waived, i)) {
        states[i] = OPERAND_PASSES;
      }
    }
  }
  return states;
}

static Operands evaluate_operands(const JoinBounds *bounds, Arena *arena, const Batch *rows) {
  Evaluation evaluation;
  evaluation_start(&evaluation, arena, rows);
  evaluation.needs_every_row = true;
  Operands operands = {0};
  for (uint32_t i = 0; i < bounds->count; i++) {
    const JoinBound *bound = &bounds->items[i];
    operands.values[i] = evaluate_value(bound, arena, &evaluation.rows);
    operands.states[i] = evaluate_states(bound, arena, &evaluation.rows, operands.values[i].nulls);
  }
  const uint8_t *failed = batch_failed_rows(arena, &evaluation.rows);
  operands.has_failed = failed != NULL;
  for (uint32_t i = 0; failed != NULL && i < bounds->count; i++) {
    for (uint32_t row = 0; row < rows->row_count; row++) {
      operands.states[i][row] = failed[row] ? OPERAND_PASSES : operands.states[i][row];
    }
  }
  return operands;
}

/* `passing` is the word that passes with any of the other side's. */
static void apply_states(const uint8_t *states, uint32_t count, uint64_t passing, uint64_t *words) {
  for (size_t i = 0; i < count; i++) {
    uint64_t special = states[i] == OPERAND_PASSES ? passing : ~passing;
    words[i] = states[i] == OPERAND_COMPARED ? words[i] : special;
  }
}

static SortOrder order_of(const JoinBound *bound) {
  return (SortOrder){.descending = bound->build_is_greater};
}

static uint64_t rank_word(const JoinBound *bound, uint32_t rank) {
  return bound->build_is_greater ? ~(uint64_t)rank : rank;
}

/* Each value's rank is its place in order, from 1 on. */
static void rank_build_values(const JoinBound *bound, Context *context, RankedValues *ranked,
                              uint64_t *words) {
  Vector values = column_store_vector(&ranked->store);
  uint32_t count = ranked->store.row_count;
  SortKeys keys = {{NULL, 1}, &(SortOrder){.nulls_first = false}};
  Buffer workspace = {.context = context};
  uint32_t *order = radix_sort(&workspace, &keys, &values, count, count);
  buffer_release(&workspace);
  ranked->sorted = context_allocate(context, sizeof(StringView) * count);
  values_gather(sizeof(StringView), values.values, order, count, ranked->sorted);
  for (uint32_t i = 0; i < count; i++) {
    words[order[i]] = rank_word(bound, i + 1);
    ranked->count += !vector_is_null(&values, order[i]);
  }
  context_free(context, order);
}

BoundWords bounds_build_words(const JoinBounds *bounds, Context *context, const Batch *rows,
                              RankedValues *ranked) {
  uint32_t total = rows->row_count;
  BoundWords result = {0};
  uint8_t *states = context_allocate(context, (size_t)total * bounds->count);
  for (uint32_t i = 0; i < bounds->count; i++) {
    result.words[i] = context_allocate(context, sizeof(uint64_t) * total);
    column_store_init(&ranked[i].store, context, (Type){.kind = TYPE_BINARY});
  }
  Arena arena = {.context = context};
  for (uint32_t done = 0; done < total; done += STEP_ROWS) {
    context_check_cancelled(context);
    arena_reset(&arena);
    Batch step = batch_slice(&arena, rows, done, MIN(total - done, STEP_ROWS));
    Operands operands = evaluate_operands(bounds, &arena, &step);
    result.has_failed |= operands.has_failed;
    for (uint32_t i = 0; i < bounds->count; i++) {
      memcpy(states + (size_t)total * i + done, operands.states[i], step.row_count);
      if (is_ranked(&bounds->items[i])) {
        column_store_append(&ranked[i].store, &operands.values[i], NULL, step.row_count);
      } else {
        sort_key_words(&operands.values[i], order_of(&bounds->items[i]), 0, NULL, step.row_count,
                       result.words[i] + done);
      }
    }
  }
  arena_release(&arena);
  for (uint32_t i = 0; i < bounds->count; i++) {
    if (is_ranked(&bounds->items[i])) {
      rank_build_values(&bounds->items[i], context, &ranked[i], result.words[i]);
    }
    apply_states(states + (size_t)total * i, total, 0, result.words[i]);
  }
  context_free(context, states);
  return result;
}

/* How many of the values are less than one, or with `or_equal` not greater. */
static uint32_t count_below(const RankedValues *ranked, const StringView *value, bool or_equal) {
  uint32_t low = 0;
  for (uint32_t high = ranked->count; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (string_compare(&ranked->sorted[middle], value) < (int)or_equal) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static void probe_words(const JoinBound *bound, const Vector *values, const RankedValues *ranked,
                        uint32_t count, uint64_t *words) {
  if (is_ranked(bound)) {
    const StringView *strings = values->values;
    for (uint32_t i = 0; i < count; i++) {
      uint32_t below =
          count_below(ranked, &strings[i], bound->is_strict == bound->build_is_greater);
      words[i] = rank_word(bound, below + bound->build_is_greater);
    }
    return;
  }
  sort_key_words(values, order_of(bound), 0, NULL, count, words);
  for (size_t i = 0; bound->is_strict && i < count; i++) {
    words[i] -= words[i] != 0;
  }
}

BoundWords bounds_probe_words(const JoinBounds *bounds, Arena *arena, const Batch *rows,
                              const RankedValues *ranked) {
  Operands operands = evaluate_operands(bounds, arena, rows);
  BoundWords result = {.has_failed = operands.has_failed};
  for (uint32_t i = 0; i < bounds->count; i++) {
    result.words[i] = ARENA_NEW(arena, uint64_t, rows->row_count);
    probe_words(&bounds->items[i], &operands.values[i], &ranked[i], rows->row_count,
                result.words[i]);
    apply_states(operands.states[i], rows->row_count, UINT64_MAX, result.words[i]);
  }
  return result;
}

size_t ranked_values_bytes(const RankedValues *ranked) {
  return ranked->store.values.capacity + ranked->store.strings.capacity +
         sizeof(StringView) * ranked->store.row_count;
}

void ranked_values_release(RankedValues *ranked) {
  Context *context = ranked->store.values.context;
  if (context != NULL) {
    context_free(context, ranked->sorted);
    column_store_release(&ranked->store);
  }
  *ranked = (RankedValues){0};
}
