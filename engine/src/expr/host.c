/* Expressions that the host evaluates. Both are in ANSI mode, since the host may fail. */
#include "expr/call.h"
#include "expr/host_request.h"
#include "expr/merge.h"
#include "vector/host_rows.h"
#include "vector/nested.h"

enum {
  ROWS_AFTER_FAILURE = 8 /* in the next request; so many failures do not each send a whole batch */
};

/* How many of `most` rows from `first` on are like that one: failed, or not. */
static uint32_t run_length(const Batch *batch, uint32_t first, uint32_t most) {
  bool has_failed = batch_failure(batch, first) != NULL;
  uint32_t count = batch_may_have_failed(batch) ? 1 : most;
  while (count < most && (batch_failure(batch, first + count) != NULL) == has_failed) {
    count++;
  }
  return count;
}

/* The one operand is the row of arguments. */
static void fail_row(const Call *call, Arena *arena, const Batch *batch, const Batch *arguments,
                     uint32_t row) {
  Batch one = batch_slice(arena, arguments, row, 1);
  SeracBytes sent = host_rows_write(arena, one.columns, one.column_count, 1);
  call_fail(call, arena, batch, row, vector_constant(arena, (Type){.kind = TYPE_BINARY}, sent));
}

/* The host sees no row that has failed, as one may have in an argument. */
static Vector evaluate_in_host(Call *call, Arena *arena, const Batch *batch) {
  ExprList list = {call->expr.arguments, call->expr.argument_count};
  uint32_t total = batch->row_count;
  Batch arguments = {expr_evaluate_list(list, arena, batch), list.count, total};
  Merge merge = {arena, total, {.type = call->expr.type}};
  for (uint32_t done = 0, reach = total; done < total;) {
    uint32_t count = run_length(batch, done, MIN(reach, total - done));
    Vector null = vector_constant(arena, call->expr.type, (SeracBytes){0});
    Batch answer = {&null, 1, count};
    bool has_failed = false;
    if (batch_failure(batch, done) == NULL) {
      Batch rows = batch_slice(arena, &arguments, done, count);
      answer = host_ask((HostAsker *)call->state, arena, &rows, &has_failed);
    }
    if (answer.row_count == total) {
      return answer.columns[0];
    }
    merge_add_range(&merge, done, answer.row_count, answer.columns);
    done += answer.row_count;
    reach = has_failed ? ROWS_AFTER_FAILURE : MIN(2 * reach, total);
    if (has_failed) {
      fail_row(call, arena, batch, &arguments, done);
    }
  }
  return merge.result;
}

static void prepare_host(Call *call) {
  call_require(call, call->expr.mode == EVAL_ANSI);
  call->evaluate = evaluate_in_host;
  call->may_swell = true;
  HostAsker *asker = CONTEXT_NEW(call->context, HostAsker, 1);
  *asker = (HostAsker){.host_expression = call->expr.host_expression, .type = call->expr.type};
  call->state = asker;
}

/* Unpacking a few rows costs less than the packing of all that a merge would do. */
static Vector patch_columnar(Arena *arena, const Vector *values, uint32_t count, const Subset *rare,
                             const Vector *others) {
  uint32_t *places = ARENA_NEW(arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    places[i] = i;
  }
  for (uint32_t i = 0; i < rare->batch.row_count; i++) {
    places[rare->positions[i]] = count + i;
  }
  Vector all = vectors_concatenate(arena, values->type, (Vector[]){*values, *others},
                                   (uint32_t[]){count, rare->batch.row_count}, 2);
  return vector_take(arena, &all, places, count);
}

/* The first argument, or for the rows on which that fails, the second. */
static Vector first_or_second(Call *call, Arena *arena, const Batch *batch) {
  Evaluation *evaluation = batch->evaluation;
  const Failure **earlier = evaluation->failures;
  bool needed_every_row = evaluation->needs_every_row;
  evaluation->failures = NULL;
  evaluation->needs_every_row = true;
  Vector values = expr_evaluate_columnar(call->expr.arguments[0], arena, batch);
  const uint8_t *failed = batch_failed_rows(arena, batch);
  evaluation->failures = earlier;
  evaluation->needs_every_row = needed_every_row;
  if (failed == NULL) {
    return values;
  }
  Subset all = {*batch, NULL};
  Subset rare = subset_where(arena, &all, failed);
  Vector others = expr_evaluate_columnar(call->expr.arguments[1], arena, &rare.batch);
  if (rare.positions == NULL) {
    return others;
  }
  if (vector_is_columnar(&values)) {
    return patch_columnar(arena, &values, batch->row_count, &rare, &others);
  }
  Merge merge = {arena, batch->row_count, {.type = call->expr.type}};
  merge_add(&merge, &all, &values);
  merge_add(&merge, &rare, &others);
  return merge.result;
}

static void prepare_deferred(Call *call) {
  call_require(call, types_match(argument_type(call, 0), call->expr.type) &&
                         types_match(argument_type(call, 1), call->expr.type));
  call->expr.mode = EVAL_ANSI;
  call->evaluate = first_or_second;
}

const Function host_functions[] = {
    {"host", ANY_ARITY, prepare_host, 0},
    {"deferred", 2, prepare_deferred, 0},
    {0},
};
