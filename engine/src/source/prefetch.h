/* Decides which bytes of a file the host fetches ahead of the reader, and when it may drop them.
 *
 * A reader lists the ranges of each row group that it expects to read (prefetch_expect), and says
 * when it starts one (prefetch_begin). Neighbouring ranges share a piece. A row group too long for
 * one of the host's requests is fetched in rounds, each with a piece of every long range. A row
 * group's pieces are asked for in the order in which its rows need them, for as long as the host
 * has room, and then those of the row groups after it. The number of those grows while expected row
 * groups are read, and falls to zero when one is passed over. Nothing here affects what is read:
 * the source reads for itself whatever the host does not hold.
 */
#ifndef SERAC_SOURCE_PREFETCH_H
#define SERAC_SOURCE_PREFETCH_H

#include "base/buffer.h"

/* A part of a file. */
typedef struct {
  uint64_t offset;
  uint64_t size;
} ByteRange;

/* Unwanted bytes that cost less than another request. */
enum {
  REQUEST_GAP = 256 << 10
};

/* Serves one file after another. */
typedef struct {
  Context *context;
  const char *location;   /* borrowed */
  uint64_t request_bytes; /* the longest piece that the host wants */
  Buffer pieces;          /* of all expected row groups, in the order to fetch them */
  uint32_t group_count;   /* expected so far */
  size_t first;           /* the current row group's pieces start here */
  size_t end;             /* and end here */
  size_t next;            /* the first piece that has not been asked for */
  uint32_t groups_ahead;  /* how many may be fetched beyond the current one */
} Prefetch;

/* Prepares to serve files. */
void prefetch_init(Prefetch *prefetch, Context *context);

/* Moves to a file that the host has open, or with NULL to none. The host drops the previous one's
 * pieces when that is closed. */
void prefetch_open(Prefetch *prefetch, const char *location);

/* Adds a row group. Its ranges are sorted, not empty, and inside the file. */
void prefetch_expect(Prefetch *prefetch, const ByteRange *ranges, size_t count);

/* Moves to the expected row group whose first range starts at `offset`, if there is one. */
void prefetch_begin(Prefetch *prefetch, uint64_t offset);

/* Notes that the reader has come to an offset. Returns where the piece there ends if the host
 * holds it, else zero. */
uint64_t prefetch_reach(Prefetch *prefetch, uint64_t offset);

#endif
