#include "exec/join/first_failure.h"

typedef struct {
  RowsAttempt *attempt;
  void *state;
  uint32_t count;
} Call;

static void make_call(void *argument) {
  const Call *call = argument;
  call->attempt(call->state, call->count);
}

static bool passes(Context *context, Call call, SeracError *failure) {
  if (call.count == 0 || context_try(context, make_call, &call)) {
    return true;
  }
  if (context_error(context)->kind != SERAC_ERROR_VALUE) {
    context_raise_again(context);
  }
  *failure = *context_error(context);
  return false;
}

uint32_t rows_before_failure(Context *context, RowsAttempt *attempt, void *state, uint32_t count,
                             SeracError *failure) {
  if (passes(context, (Call){attempt, state, count}, failure)) {
    return count;
  }
  uint32_t good = 0;
  for (uint32_t bad = count; bad - good > 1;) {
    uint32_t middle = (good + bad) / 2;
    if (passes(context, (Call){attempt, state, middle}, failure)) {
      good = middle;
    } else {
      bad = middle;
    }
  }
  if (good > 0) {
    attempt(state, good);
  }
  return good;
}

void raise_failure(Context *context, const SeracError *failure) {
  *context_error(context) = *failure;
  context_raise_again(context);
}
