#include "source/prefetch.h"

#include <stdlib.h>

enum {
  PIECE_BYTES = 4 << 20, /* no range is cut finer than is needed to keep within this */
  MAX_GROUPS_AHEAD = 31,
};

typedef enum {
  PIECE_WAITING,
  PIECE_HELD,
  PIECE_DONE, /* dropped, or reached before the host had room for it */
} PieceState;

typedef struct {
  ByteRange range;
  uint64_t whole_offset; /* of the range that it was cut from */
  double progress;       /* how much of that range lies before it, from 0 to 1 */
  uint32_t group;
  PieceState state;
} Piece;

static Piece *pieces_of(const Prefetch *prefetch) {
  return (Piece *)prefetch->pieces.data;
}

static size_t piece_count(const Prefetch *prefetch) {
  return prefetch->pieces.size / sizeof(Piece);
}

static uint64_t end_of(ByteRange range) {
  return range.offset + range.size;
}

static _Noreturn void raise_host_failure(const Prefetch *prefetch) {
  context_raise(prefetch->context, SERAC_ERROR_HOST, "the host could not fetch %s",
                prefetch->location);
}

void prefetch_init(Prefetch *prefetch, Context *context) {
  *prefetch = (Prefetch){.context = context, .pieces.context = context};
}

void prefetch_open(Prefetch *prefetch, const char *location) {
  *prefetch = (Prefetch){.context = prefetch->context,
                         .location = location,
                         .pieces = prefetch->pieces,
                         .groups_ahead = prefetch->groups_ahead};
  prefetch->pieces.size = 0;
  const SeracHost *host = context_host(prefetch->context);
  if (location != NULL && host->file_request_size != NULL &&
      !host->file_request_size(host->state, location, &prefetch->request_bytes)) {
    raise_host_failure(prefetch);
  }
  prefetch->request_bytes = MAX(prefetch->request_bytes, PIECE_BYTES);
}

/* In how many rounds a row group is fetched. The gaps that merging may take in count too. */
static uint64_t count_rounds(const Prefetch *prefetch, const ByteRange *ranges, size_t count) {
  uint64_t bytes = 0;
  uint64_t covered = 0;
  for (size_t i = 0; i < count; i++) {
    bool is_near = i > 0 && ranges[i].offset <= covered + REQUEST_GAP;
    uint64_t end = MAX(end_of(ranges[i]), covered);
    bytes += end - (is_near ? covered : ranges[i].offset);
    covered = end;
  }
  return (bytes + prefetch->request_bytes - 1) / prefetch->request_bytes;
}

static void add_pieces(Prefetch *prefetch, ByteRange whole, uint64_t rounds) {
  uint64_t count = MIN((whole.size + PIECE_BYTES - 1) / PIECE_BYTES, rounds);
  uint64_t step = (whole.size + count - 1) / count;
  for (uint64_t start = 0; start < whole.size; start += step) {
    *(Piece *)buffer_extend(&prefetch->pieces, sizeof(Piece)) =
        (Piece){.range = {whole.offset + start, MIN(step, whole.size - start)},
                .whole_offset = whole.offset,
                .progress = (double)start / (double)whole.size,
                .group = prefetch->group_count};
  }
}

static int compare_needs(const void *left, const void *right) {
  const Piece *one = left;
  const Piece *other = right;
  if (one->progress != other->progress) {
    return one->progress < other->progress ? -1 : 1;
  }
  return (one->range.offset > other->range.offset) - (one->range.offset < other->range.offset);
}

void prefetch_expect(Prefetch *prefetch, const ByteRange *ranges, size_t count) {
  size_t before = piece_count(prefetch);
  uint64_t rounds = count_rounds(prefetch, ranges, count);
  uint64_t longest_merge = rounds == 1 ? prefetch->request_bytes : PIECE_BYTES;
  uint64_t covered = 0; /* a damaged footer's ranges may overlap */
  for (size_t next = 0; next < count;) {
    uint64_t start = MAX(ranges[next].offset, covered);
    uint64_t end = MAX(end_of(ranges[next]), start);
    for (next++; next < count && ranges[next].offset <= end + REQUEST_GAP &&
                 MAX(end, end_of(ranges[next])) - start <= longest_merge;
         next++) {
      end = MAX(end, end_of(ranges[next]));
    }
    if (end > start) {
      add_pieces(prefetch, (ByteRange){start, end - start}, rounds);
    }
    covered = end;
  }
  if (piece_count(prefetch) > before) {
    qsort(pieces_of(prefetch) + before, piece_count(prefetch) - before, sizeof(Piece),
          compare_needs);
    prefetch->group_count++;
  }
}

static bool fetch(const Prefetch *prefetch, const Piece *piece) {
  const SeracHost *host = context_host(prefetch->context);
  bool held = false;
  if (!host->file_fetch(host->state, prefetch->location, piece->range.offset, piece->range.size,
                        &held)) {
    raise_host_failure(prefetch);
  }
  return held;
}

static void drop(const Prefetch *prefetch, Piece *piece) {
  const SeracHost *host = context_host(prefetch->context);
  if (piece->state == PIECE_HELD &&
      !host->file_drop(host->state, prefetch->location, piece->range.offset, piece->range.size)) {
    raise_host_failure(prefetch);
  }
  piece->state = PIECE_DONE;
}

static void fetch_while_there_is_room(Prefetch *prefetch) {
  Piece *pieces = pieces_of(prefetch);
  uint32_t last_group = pieces[prefetch->first].group + prefetch->groups_ahead;
  for (; prefetch->next < piece_count(prefetch); prefetch->next++) {
    Piece *piece = &pieces[prefetch->next];
    if (piece->group > last_group || (piece->state == PIECE_WAITING && !fetch(prefetch, piece))) {
      return;
    }
    piece->state = piece->state == PIECE_WAITING ? PIECE_HELD : piece->state;
  }
}

void prefetch_begin(Prefetch *prefetch, uint64_t offset) {
  Piece *pieces = pieces_of(prefetch);
  size_t count = piece_count(prefetch);
  size_t found = prefetch->end;
  while (found < count && pieces[found].range.offset != offset) {
    found++;
  }
  if (found == count) {
    return;
  }
  bool passed_over = found > prefetch->end;
  prefetch->groups_ahead = passed_over ? 0 : MIN(prefetch->groups_ahead * 2 + 1, MAX_GROUPS_AHEAD);
  for (; prefetch->first < found; prefetch->first++) {
    drop(prefetch, &pieces[prefetch->first]);
  }
  prefetch->end = found;
  while (prefetch->end < count && pieces[prefetch->end].group == pieces[found].group) {
    prefetch->end++;
  }
  prefetch->next = MAX(prefetch->next, found);
  fetch_while_there_is_room(prefetch);
}

/* The row group after the current one counts too: its indexes and dictionaries are read first. */
static Piece *piece_at(const Prefetch *prefetch, uint64_t offset) {
  Piece *pieces = pieces_of(prefetch);
  for (size_t i = prefetch->first; i < MAX(prefetch->end, prefetch->next); i++) {
    if (offset >= pieces[i].range.offset && offset < end_of(pieces[i].range)) {
      return &pieces[i];
    }
  }
  return NULL;
}

uint64_t prefetch_reach(Prefetch *prefetch, uint64_t offset) {
  Piece *reached = piece_at(prefetch, offset);
  if (reached == NULL) {
    return 0;
  }
  Piece *pieces = pieces_of(prefetch);
  bool dropped = false;
  for (size_t i = prefetch->first; i < prefetch->end; i++) {
    if (pieces[i].whole_offset == reached->whole_offset && pieces[i].state != PIECE_DONE &&
        pieces[i].range.offset < reached->range.offset) {
      drop(prefetch, &pieces[i]);
      dropped = true;
    }
  }
  /* Even of a piece that was held: the host gives its memory up when the engine needs it. */
  bool held = reached->state != PIECE_DONE && fetch(prefetch, reached);
  reached->state = held ? PIECE_HELD : PIECE_DONE;
  if (dropped) {
    fetch_while_there_is_room(prefetch);
  }
  return held ? end_of(reached->range) : 0;
}
