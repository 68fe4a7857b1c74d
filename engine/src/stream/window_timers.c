#include "stream/window_timers.h"

void timers_start(WindowTimers *timers, const StateCache *like, uint32_t state) {
  *timers = (WindowTimers){.cache = {.context = like->context,
                                     .host = like->host,
                                     .state_count = 1,
                                     .first_state = state,
                                     .limit_bytes = like->limit_bytes,
                                     .is_write_only = true},
                           .ends = {.context = like->context}};
  state_start(&timers->cache);
}

static void push_end(Buffer *ends, int64_t end) {
  buffer_extend(ends, sizeof end);
  int64_t *heap = (int64_t *)ends->data;
  size_t place = ends->size / sizeof end - 1;
  for (; place > 0 && heap[(place - 1) / 2] > end; place = (place - 1) / 2) {
    heap[place] = heap[(place - 1) / 2];
  }
  heap[place] = end;
}

static void pop_end(Buffer *ends) {
  int64_t *heap = (int64_t *)ends->data;
  ends->size -= sizeof *heap;
  size_t count = ends->size / sizeof *heap;
  size_t place = 0;
  for (size_t child = 1; child < count; child = 2 * place + 1) {
    child += child + 1 < count && heap[child + 1] < heap[child];
    if (heap[child] >= heap[count]) {
      break;
    }
    heap[place] = heap[child];
    place = child;
  }
  heap[place] = heap[count];
}

static StateGroup *window_group(WindowTimers *timers, int64_t end) {
  SeracBytes key = {(const uint8_t *)&end, sizeof end};
  return state_group(&timers->cache, key, state_hash(key));
}

void timers_add(WindowTimers *timers, int64_t end, BinaryRow key) {
  StateGroup *group = window_group(timers, end);
  if (group->entry_count == 0) {
    push_end(&timers->ends, end);
  }
  state_obtain(&timers->cache, group, 0, key);
}

void timers_remove(WindowTimers *timers, int64_t end, BinaryRow key) {
  StateGroup *group = window_group(timers, end);
  StateEntry *entry = state_find(&timers->cache, group, 0, key);
  if (entry != NULL) {
    state_remove(&timers->cache, entry);
  }
  state_leave(&timers->cache, group);
}

bool timers_take(WindowTimers *timers, int64_t latest_end, int64_t *end, Buffer *key) {
  while (timers->ends.size > 0 && *(const int64_t *)timers->ends.data <= latest_end) {
    *end = *(const int64_t *)timers->ends.data;
    StateGroup *group = window_group(timers, *end);
    StateEntry *entry = group->lists[0].first;
    if (entry != NULL) {
      key->size = 0;
      buffer_append(key, entry->subkey, entry->subkey_size);
      state_remove(&timers->cache, entry);
      state_leave(&timers->cache, group);
      return true;
    }
    state_leave(&timers->cache, group);
    pop_end(&timers->ends);
  }
  return false;
}

void timers_clear(WindowTimers *timers) {
  state_forget(&timers->cache);
  timers->ends.size = 0;
}

void timers_save(WindowTimers *timers) {
  state_save(&timers->cache);
  timers_clear(timers);
}
