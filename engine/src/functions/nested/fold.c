/* `aggregate` without its last step. The arguments are an array, a first total, the values that the
 * lambda captures, and the lambda, whose columns are a total, an element, then those values. The
 * result is an array of only the last total, or a null for a null.
 *
 * Each step adds the next element of every row that still has one, so rows make up the vectors. */
#include "functions/nested/collections.h"

/* A batch being folded. */
typedef struct {
  Arena *arena;
  const Batch *batch;
  const Vector *arguments;
  Vector arrays; /* unpacked */

  uint32_t *active; /* the rows with elements left */
  uint32_t active_count;
  Vector totals; /* of those */

  Vector *finished; /* last totals, a vector for each step at which some rows ended */
  uint32_t *finished_counts;
  uint32_t finished_steps;
  uint32_t finished_rows;
  Span *places; /* of each row among them */
} Fold;

/* Sets aside the totals of the rows that have just `length` elements. */
static void finish_rows(Fold *fold, Arena *scratch, uint32_t length) {
  const Span *spans = fold->arrays.values;
  uint32_t *ended = ARENA_NEW(scratch, uint32_t, fold->active_count);
  uint32_t *going = ARENA_NEW(scratch, uint32_t, fold->active_count);
  uint32_t ended_count = 0;
  uint32_t going_count = 0;
  for (uint32_t i = 0; i < fold->active_count; i++) {
    uint32_t row = fold->active[i];
    bool ends = spans[row].length == length;
    fold->places[row] = (Span){fold->finished_rows + ended_count, 1};
    fold->active[going_count] = row;
    ended[ended_count] = going[going_count] = i;
    ended_count += ends;
    going_count += !ends;
  }
  if (ended_count > 0) {
    Vector totals = vector_take(scratch, &fold->totals, ended, ended_count);
    fold->finished[fold->finished_steps] = vector_copy(fold->arena, &totals, ended_count);
    fold->finished_counts[fold->finished_steps++] = ended_count;
    fold->finished_rows += ended_count;
    fold->totals = vector_take(scratch, &fold->totals, going, going_count);
    fold->active_count = going_count;
  }
}

static void add_elements(Fold *fold, const Call *call, Arena *scratch, uint32_t index) {
  const Span *spans = fold->arrays.values;
  uint32_t count = fold->active_count;
  uint32_t *elements = ARENA_NEW(scratch, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    elements[i] = spans[fold->active[i]].start + index;
  }
  uint32_t column_count = call->expr.argument_count - 1;
  Vector *columns = ARENA_NEW(scratch, Vector, column_count);
  columns[0] = fold->totals;
  columns[1] = vector_take(scratch, fold->arrays.children, elements, count);
  for (uint32_t i = 2; i < column_count; i++) {
    columns[i] = vector_take(scratch, &fold->arguments[i], fold->active, count);
  }
  Vector totals = lambda_evaluate(lambda_body(call), scratch,
                                  &(Batch){columns, column_count, count}, fold->batch, NULL);
  fold->totals = vector_copy(scratch, &totals, count);
}

static Vector fold_arrays(Call *call, Arena *arena, const Batch *batch) {
  Arguments arguments = arguments_evaluate(call, call->expr.argument_count - 1, arena, batch);
  uint32_t count = arguments.row_count;
  Fold fold = {.arena = arena,
               .batch = batch,
               .arguments = arguments.values,
               .arrays = collections_unpack(arena, arguments.values, count),
               .active = ARENA_NEW(arena, uint32_t, count),
               .active_count = count,
               .totals = arguments.values[1],
               .finished = ARENA_NEW(arena, Vector, count),
               .finished_counts = ARENA_NEW(arena, uint32_t, count),
               .places = ARENA_NEW(arena, Span, count)};
  for (uint32_t row = 0; row < count; row++) {
    fold.active[row] = row;
  }
  Arena *turns =
      (Arena *)call->state; /* one holds the totals while the next are made in the other */
  bool has_failed = false;
  for (uint32_t index = 0; fold.active_count > 0 && !has_failed; index++) {
    context_check_cancelled(arena->context);
    Arena *scratch = &turns[index % 2];
    arena_reset(scratch);
    finish_rows(&fold, scratch, index);
    if (fold.active_count > 0) {
      add_elements(&fold, call, scratch, index);
    }
    has_failed = batch_failed_rows(scratch, batch) != NULL;
    arena_expect(arena, scratch->capacity);
  }
  arena_release(&turns[0]);
  arena_release(&turns[1]);
  if (has_failed) {
    call_defer(call, arena, batch);
    return vector_constant(arena, call->expr.type, (SeracBytes){0});
  }
  Vector totals = vectors_concatenate(arena, call->expr.type.children[0], fold.finished,
                                      fold.finished_counts, fold.finished_steps);
  return arguments_result(
      arena, arguments,
      nested_of_spans(arena, call->expr.type, fold.places, &totals, fold.arrays.nulls));
}

static void prepare_fold(Call *call) {
  require_argument(call, 0, TYPE_ARRAY);
  call_require(call, call->expr.argument_count >= 3 && call->expr.type.kind == TYPE_ARRAY &&
                         lambda_body(call) != NULL);
  require_alike(call, argument_type(call, 1), call->expr.type.children[0]);
  require_alike(call, lambda_body(call)->type, call->expr.type.children[0]);
  Arena *turns = CONTEXT_NEW(call->context, Arena, 2);
  turns[0].context = turns[1].context = call->context;
  call->state = turns;
  call->evaluate = fold_arrays;
}

const Function fold_functions[] = {
    {"array_fold", 0, prepare_fold},
    {0},
};
