/* Keeps a task within its budget by making operators spill.
 *
 * An allocation that the host will not cover is overcommitted (context.h), and the excess is
 * freed the next time that any operator is pulled. So nothing spills in the middle of a kernel or
 * of its own bookkeeping, as it could if allocation itself spilled. A holder is asked to spill only
 *
 *   - just before its operator's step, when the batch that it last returned is dead, or
 *   - while its operator waits in operator_next, for a child or for any other operator.
 *
 * It must be consistent at those moments, and look at its state afresh after them. What grows a
 * batch at a time needs nothing more. Before one large allocation, ask memory_has_room. A holder
 * that is a small overcommit (context.h) is left in memory. */
#ifndef SERAC_EXEC_MEMORY_H
#define SERAC_EXEC_MEMORY_H

#include "exec/operator.h"

/* Something that can trade memory for disk. */
typedef struct {
  void *state;           /* each function's argument */
  const Operator *owner; /* NULL for whatever drains the plan's root */
  /* About how many bytes spilling would free; zero if it cannot spill. Must be quick, and may be
   * called whenever the host has control. */
  size_t (*held_bytes)(void *state);
  /* Frees some or all of them. Its operator's scratch may be in use, so it must not reset that. */
  void (*spill)(void *state);
} Holder;

/* Lists a holder for the rest of the task. */
void memory_add_holder(Execution *execution, Holder holder);

/* Books what was allocated or freed since the last call to the payer so far, and names the next. */
void memory_change_payer(Execution *execution, SeracMetrics *next);

/* Whether `bytes` more can be allocated. If so, they stay reserved until an operator is next
 * pulled, or are few enough to borrow. Holders that are waiting may be made to spill, but never the
 * caller's own. */
bool memory_has_room(Execution *execution, size_t bytes);

/* Spills until the task owes nothing, or nothing more can spill now. operator_next calls it. */
void memory_settle(Execution *execution);

/* Tries to return `bytes` of the budget to the host, between pulls or from inside a callback.
 * Waiting holders spill first. Bytes of holders that cannot spill yet are returned on credit, and
 * those spill at the next pull. */
void memory_give_back(Execution *execution, int64_t bytes);

#endif
