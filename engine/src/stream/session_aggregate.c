/* Aggregates over sessions of event time. A row is a session as long as the gap, and sessions that
 * touch become one.
 *
 * A key's sessions are kept in order. Its timer does not move as they grow: one that comes too soon
 * is set again. Saving needs no timers, since the host makes its own from the entries. */
#include "stream/window_rows.h"

/* An entry's subkey. */
typedef struct {
  int64_t start;
  int64_t end;
} Session;

typedef struct {
  Windowed windowed;
  int64_t gap;
} SessionAggregate;

static Session session_of(const StateEntry *entry) {
  return (Session){(int64_t)load64(entry->subkey),
                   (int64_t)load64(entry->subkey + sizeof(int64_t))};
}

static void settle(StateEntry *entry) {
  StateEntry *previous = entry->previous;
  while (previous != NULL && session_of(previous).start > session_of(entry).start) {
    previous = previous->previous;
  }
  state_move_after(entry, previous);
}

static bool restore_group(StateCache *cache, StateGroup *group) {
  if (group->note != 0) {
    return true;
  }
  if (!state_load_all(cache, group, 0)) {
    return false;
  }
  for (StateEntry *entry = group->lists[0].first, *next; entry != NULL; entry = next) {
    next = entry->next;
    settle(entry);
  }
  group->note = 1;
  return true;
}

static void remove_session(Windowed *self, StateEntry *entry) {
  accumulators_release(&self->accumulators, entry_cells(entry));
  state_remove(&self->base.state, entry);
}

/* Replaces the sessions that touch a new one, of which `last` is the last, by their union. */
static StateEntry *unite(Windowed *self, StateGroup *group, Session session, StateEntry *last) {
  size_t count = 0;
  for (const StateEntry *entry = last; entry != NULL && session_of(entry).end >= session.start;
       entry = entry->previous) {
    session = (Session){MIN(session.start, session_of(entry).start),
                        MAX(session.end, session_of(entry).end)};
    count++;
  }
  StateEntry *united = state_obtain(&self->base.state, group, 0,
                                    (SeracBytes){(const uint8_t *)&session, sizeof session});
  if (united == last) {
    return united;
  }
  Cell *cells = accumulators_open(&self->accumulators, united);
  state_move_after(united, last);
  for (size_t i = 0; i < count; i++) {
    accumulators_merge(&self->accumulators, cells, entry_cells(united->previous));
    remove_session(self, united->previous);
  }
  if (count == 0 && united->previous == NULL) {
    timers_add(&self->timers, session.end, group->key);
  }
  return united;
}

static void session_save(StreamOperator *base, bool forget) {
  state_save(&base->state);
  timers_clear(&((Windowed *)base)->timers);
  if (forget) {
    state_forget(&base->state);
  }
}

static bool session_step(StreamOperator *base, StateGroup *group, BinaryRow row) {
  Windowed *self = (Windowed *)base;
  Session session = {0};
  if (!windowed_time(self, row, &session.start) || !restore_group(&base->state, group)) {
    return false;
  }
  session.end = session.start + ((const SessionAggregate *)base)->gap;
  StateEntry *last = group->lists[0].last;
  while (last != NULL && session_of(last).start > session.end) {
    last = last->previous;
  }
  if (windowed_is_closed(self, session.end) &&
      (last == NULL || session_of(last).end < session.start)) {
    base->late_rows++;
    return true;
  }
  windowed_add_row(self, accumulators_open(&self->accumulators, unite(self, group, session, last)),
                   row);
  return true;
}

static void close_sessions(Windowed *self, StateGroup *group, int64_t end) {
  if (!restore_group(&self->base.state, group)) {
    context_raise(self->base.context, SERAC_ERROR_MEMORY,
                  "one key has more open sessions than fit in the operator's managed memory");
  }
  StateEntry *first;
  while ((first = group->lists[0].first) != NULL && session_of(first).end <= end) {
    windowed_add_result(self, group->key, entry_cells(first), session_of(first).start,
                        session_of(first).end);
    remove_session(self, first);
  }
  if (first != NULL) {
    timers_add(&self->timers, session_of(first).end, group->key);
  }
}

static void session_advance(StreamOperator *base, int64_t watermark) {
  windowed_advance((Windowed *)base, watermark, close_sessions);
}

static void session_fire(StreamOperator *base, int64_t end, const BinaryRow *keys, uint32_t count) {
  windowed_fire((Windowed *)base, end, keys, count, close_sessions);
}

StreamOperator *stream_session_create(const StreamPlan *plan) {
  const Serac__StreamSession *message = plan->message->session;
  builder_require(plan->builder, message->gap > 0 && message->gap <= FARTHEST_TIME, "a gap");
  SessionAggregate *self = stream_operator_create(plan, sizeof *self, 1, 1);
  Windowed *windowed = &self->windowed;
  self->gap = message->gap;
  windowed->aggregates = message->aggregates;
  windowed->time_field = message->time_field;
  windowed->properties = message->properties;
  windowed->property_count = message->n_properties;
  windowed_build(windowed, plan, true);
  windowed_keep_state(windowed);
  windowed->base.step = session_step;
  windowed->base.save = session_save;
  windowed->base.advance = session_advance;
  windowed->base.fire = session_fire;
  return &windowed->base;
}
