/* The engine's interface for streams: one operator of a Flink job, to which rows are pushed.
 *
 * Rows are Flink's binary rows, each after its size in four bytes. State is the host's. An operator
 * caches it: it asks for what it lacks, and gives back what has changed when it is told to save or
 * has outgrown its memory. A state maps a key and a subkey, which may be empty, to a value.
 *
 * The rules of serac.h hold. An operator belongs to one thread, and after a failure can only be
 * closed. Callbacks run within the calls made on it, and make none on it themselves. */
#ifndef SERAC_STREAM_H
#define SERAC_STREAM_H

#include "serac.h"

/* What an operator needs from its host. A *run* is a 32-bit size and that many bytes. */
typedef struct {
  void *state; /* each callback's first argument */
  /* Takes results. */
  bool (*emit)(void *state, SeracBytes rows, uint32_t count);
  /* Has the host compute one row, without its size, for an operator that has no state. */
  bool (*defer)(void *state, SeracBytes row);
  /* Sets `entries` to pairs of runs, a subkey and a value: the one asked for, if it exists, or all
   * of the key's if the subkey's data is NULL. Its own data is NULL if they pass `most_bytes`. */
  bool (*load)(void *state, uint32_t which, SeracBytes key, SeracBytes subkey, size_t most_bytes,
               SeracBytes *entries);
  /* Applies changes. Each is a state's number in 32 bits, then runs of a key, a subkey and a value.
   * A key of size -1 is the one before, and a value of size -1 removes the entry. */
  bool (*store)(void *state, SeracBytes changes);
} SeracStreamHost;

typedef struct SeracStream SeracStream;

/* Builds from a StreamOperator message. The host must outlive the result. */
SeracStream *serac_stream_open(SeracBytes message, const SeracStreamHost *host, SeracError *error);

/* Returns where the host is to put the rows for the next call that takes some, or NULL. */
uint8_t *serac_stream_input(SeracStream *stream, size_t size, SeracError *error);

/* Processes the rows, and sets how many. It stops before one that it cannot treat exactly as Flink
 * does. The host then saves the state, and goes on by itself. */
bool serac_stream_process(SeracStream *stream, uint32_t input, uint32_t *done, SeracError *error);

/* Moves event time on, and emits the windows that this closes. */
bool serac_stream_advance(SeracStream *stream, int64_t watermark, SeracError *error);

/* Closes a window for the keys that are the rows, whose timers the host had. Calls come in the
 * order of the windows, and before the watermark that closes them. */
bool serac_stream_fire(SeracStream *stream, int64_t window_end, SeracError *error);

/* Gives the host all that it lacks, and if asked forgets it. */
bool serac_stream_save(SeracStream *stream, bool forget, SeracError *error);

/* Returns how many rows have come too late for their windows. */
int64_t serac_stream_late_rows(const SeracStream *stream);

/* Returns the bytes of memory that it holds. */
int64_t serac_stream_held_bytes(const SeracStream *stream);

/* Frees an operator without saving. Accepts NULL. */
void serac_stream_close(SeracStream *stream);

/* How rows are spread over the tasks that read them. */
typedef struct {
  SeracBytes shape; /* see stream.proto */
  const uint32_t *keys;
  uint32_t key_count;
  uint32_t key_groups;
  uint32_t channels;
} SeracRouting;

/* Copies rows in the order of their channels, and otherwise in their own. Sets two numbers for each
 * channel: its bytes and its rows. */
bool serac_stream_route(const SeracRouting *routing, SeracBytes rows, uint8_t *destination,
                        uint32_t *totals, SeracError *error);

/* Whether rows of the shape can hold all of a batch's values. Its columns are not nested, and have
 * the matching types. */
bool serac_stream_can_hold(SeracBytes shape, const struct ArrowArray *batch);

/* Returns how many of such a batch's rows from `first` on fit in `most_bytes`, but at least one.
 * Sets their size. */
uint32_t serac_stream_measure(SeracBytes shape, const struct ArrowArray *batch, uint32_t first,
                              size_t most_bytes, size_t *size);

/* Writes those rows to zeroed memory. */
void serac_stream_encode(SeracBytes shape, const struct ArrowArray *batch, uint32_t first,
                         uint32_t count, uint8_t *destination);

#endif
