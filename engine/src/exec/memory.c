#include "exec/memory.h"

enum {
  /* Spilling less would make many tiny runs and relieve nothing. */
  LEAST_SPILL_BYTES = 1 << 20,
  /* Rather than spill a small holder, wait a batch for one that is this many times as large. */
  PATIENCE_RATIO = 4
};

typedef struct HolderLink {
  struct HolderLink *next;
  Holder holder;
} HolderLink;

void memory_add_holder(Execution *execution, Holder holder) {
  HolderLink *link = CONTEXT_NEW(execution->context, HolderLink, 1);
  *link = (HolderLink){execution->holders, holder};
  execution->holders = link;
}

void memory_change_payer(Execution *execution, SeracMetrics *next) {
  SeracMetrics *payer = execution->payer;
  if (payer != NULL) {
    int64_t used = context_used_bytes(execution->context);
    payer->held_bytes = MAX(payer->held_bytes + used - execution->paid_bytes, 0);
    payer->peak_bytes = MAX(payer->peak_bytes, payer->held_bytes);
    execution->paid_bytes = used;
  }
  execution->payer = next;
}

static bool is_safe(const Execution *execution, const Holder *holder, bool spares_running) {
  const Operator *owner = holder->owner;
  return (owner == NULL || !owner->is_lending) && !(spares_running && owner == execution->running);
}

static void spill(Execution *execution, const Holder *holder) {
  size_t before = holder->held_bytes(holder->state);
  execution->is_spilling = true;
  SeracMetrics *payer = execution->payer;
  memory_change_payer(execution, holder->owner == NULL ? payer : holder->owner->payer);
  holder->spill(holder->state);
  memory_change_payer(execution, payer);
  execution->is_spilling = false;
  execution->spilled_memory_bytes += before - MIN(holder->held_bytes(holder->state), before);
}

/* Returns false if no holder that is worth it can spill now. */
static bool spill_largest(Execution *execution, bool spares_running) {
  const Holder *victim = NULL;
  size_t victim_bytes = LEAST_SPILL_BYTES - 1;
  size_t most_bytes = 0;
  for (const HolderLink *link = execution->holders; link != NULL; link = link->next) {
    size_t bytes = link->holder.held_bytes(link->holder.state);
    most_bytes = MAX(most_bytes, bytes);
    if (bytes > victim_bytes && is_safe(execution, &link->holder, spares_running)) {
      victim = &link->holder;
      victim_bytes = bytes;
    }
  }
  /* A task that is granted nothing would otherwise write a run for every batch. */
  if (victim == NULL || execution->is_spilling ||
      context_is_small_overcommit(execution->context, victim_bytes) ||
      (victim_bytes * PATIENCE_RATIO < most_bytes &&
       context_can_overcommit(execution->context, victim_bytes))) {
    return false;
  }
  spill(execution, victim);
  return victim->held_bytes(victim->state) < victim_bytes;
}

bool memory_has_room(Execution *execution, size_t bytes) {
  if (execution->spill_threshold != 0 && bytes >= execution->spill_threshold) {
    return false;
  }
  while (!context_reserve_ahead(execution->context, bytes) &&
         !context_is_small_overcommit(execution->context, bytes)) {
    if (!spill_largest(execution, true)) {
      return false;
    }
  }
  return true;
}

static void spill_past_threshold(Execution *execution) {
  for (const HolderLink *link = execution->holders; link != NULL; link = link->next) {
    const Holder *holder = &link->holder;
    if (is_safe(execution, holder, false) &&
        holder->held_bytes(holder->state) >= execution->spill_threshold) {
      spill(execution, holder);
    }
  }
}

void memory_settle(Execution *execution) {
  if (execution->is_spilling) {
    return;
  }
  if (UNLIKELY(execution->spill_threshold != 0)) {
    spill_past_threshold(execution);
  }
  while (!context_reserve_ahead(execution->context, 0) && spill_largest(execution, false)) {
    context_check_cancelled(execution->context);
  }
}

void memory_give_back(Execution *execution, int64_t bytes) {
  Context *context = execution->context;
  int64_t before = context_reserved_bytes(context);
  context_trim(context);
  while (before - context_reserved_bytes(context) < bytes && spill_largest(execution, true)) {
    context_trim(context);
  }
  int64_t spillable = context_reserved_bytes(context) - context_used_bytes(context);
  for (const HolderLink *link = execution->holders; link != NULL; link = link->next) {
    size_t held = link->holder.held_bytes(link->holder.state);
    spillable += held < LEAST_SPILL_BYTES ? 0 : (int64_t)held;
  }
  int64_t missing = bytes - (before - context_reserved_bytes(context));
  context_surrender(context, MIN(missing, spillable));
}
