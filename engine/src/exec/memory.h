/* Keeps a task within its budget by making operators spill.
 *
 * An allocation that the host will not cover succeeds on overdraft (context.h), and the debt is
 * settled the next time that any operator is pulled. So nothing spills in the middle of a kernel or
 * of its own bookkeeping, as it could if allocation itself spilled. A holder is asked to spill only
 *
 *   - just before its operator's step, when the batch that it last returned is dead, or
 *   - while its operator waits in operator_next, for a child or for any other operator.
 *
 * It must be consistent at those moments, and look at its state afresh after them. What grows a
 * batch at a time needs nothing more. Before one large allocation, ask memory_has_room. */
#ifndef SERAC_EXEC_MEMORY_H
#define SERAC_EXEC_MEMORY_H

#include "exec/operator.h"

/* Something that can trade memory for disk. */
typedef struct {
  void *state;           /* each function's argument */
  const Operator *owner; /* NULL for whatever drains the plan's root */
  /* About how many bytes spilling would free now; zero if it cannot spill. Must be quick. */
  size_t (*held_bytes)(void *state);
  /* Frees some or all of them. Its operator's scratch may be in use, so it must not reset that. */
  void (*spill)(void *state);
} Holder;

/* Lists a holder for the rest of the task. */
void memory_add_holder(Execution *execution, Holder holder);

/* Whether `bytes` more can be allocated. If so, they stay reserved until an operator is next
 * pulled. Holders that are waiting may be made to spill, but never the caller's own. */
bool memory_has_room(Execution *execution, size_t bytes);

/* Spills until the task owes nothing, or nothing more can spill now. operator_next calls it. */
void memory_settle(Execution *execution);

/* Returns up to `bytes` of the budget to the host, and how many that was. With `may_spill`, waiting
 * holders spill first. Bytes of holders that cannot spill yet are returned on credit, and those
 * spill at the next pull. */
int64_t memory_give_back(Execution *execution, int64_t bytes, bool may_spill);

#endif
