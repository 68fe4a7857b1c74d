/* The keys that wait for each window to close. Saving moves them to the host, which then hands
 * each back when it is due: see serac_stream_fire. */
#ifndef SERAC_STREAM_WINDOW_TIMERS_H
#define SERAC_STREAM_WINDOW_TIMERS_H

#include "stream/state.h"

/* A set of pairs of a window's end and a key. */
typedef struct {
  StateCache cache; /* a group for each window */
  Buffer ends;      /* a heap of them, which may repeat */
} WindowTimers;

/* Starts an empty set, which is the host's state of that number. */
void timers_start(WindowTimers *timers, const StateCache *like, uint32_t state);

/* Adds a pair, unless it is there. */
void timers_add(WindowTimers *timers, int64_t end, BinaryRow key);

/* Removes a pair, if it is there. */
void timers_remove(WindowTimers *timers, int64_t end, BinaryRow key);

/* Removes the first pair of the earliest window, copies its key and sets its end. Returns false if
 * none ends by `latest_end`. */
bool timers_take(WindowTimers *timers, int64_t latest_end, int64_t *end, Buffer *key);

/* Removes all pairs. */
void timers_clear(WindowTimers *timers);

/* Moves all pairs to the host. */
void timers_save(WindowTimers *timers);

#endif
