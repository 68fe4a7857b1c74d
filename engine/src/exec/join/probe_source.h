/* A join's probe rows: first from its child, and after a split from the current part. A part is
 * read once for each chunk of its build rows, and each reading is a pass:
 *
 *   next or spill, until it returns false, then end_pass.
 *
 * A failure on a value only ends the rows, at that row and in every later pass. The join keeps
 * the earliest in the child's order, and raises it when it has returned all that comes before. */
#ifndef SERAC_EXEC_JOIN_PROBE_SOURCE_H
#define SERAC_EXEC_JOIN_PROBE_SOURCE_H

#include "exec/join/join_parts.h"
#include "exec/join/prober.h"

/* Read the first field; leave the rest. */
typedef struct {
  int64_t failed_number; /* of the row that failed, if rows after it may have gone out; else
                            INT64_MAX */
  const JoinSpec *spec;
  JoinParts *parts;
  KeptColumns kept;
  bool numbers_rows;
  int64_t next_number;
  bool is_cut; /* this pass has no more rows */
  Arena arena; /* lasts as long as the latest rows */
  /* A byte for each row of the part, which says whether it has matched. */
  SpillFile earlier_marks; /* as the pass before left them */
  SpillFile marks;
  Buffer latest_marks; /* not yet written */
} ProbeSource;

/* Starts a source, and describes its side to `parts`. `used` has an entry for each column. */
void probe_source_init(ProbeSource *source, const JoinSpec *spec, JoinParts *parts,
                       const bool *used);

/* Sets the next rows, at least one. The join may have begun to split in the meantime. */
bool probe_source_next(ProbeSource *source, ProbeRows *rows);

/* Adds the latest rows to the split. */
void probe_source_spill(ProbeSource *source, const ProbeRows *rows);

/* Notes that one of the latest rows has failed, with what is now the join's failure. */
void probe_source_fail(ProbeSource *source, const ProbeRows *rows, uint32_t row);

/* Ends a pass, and frees its memory. */
void probe_source_end_pass(ProbeSource *source);

#endif
