/* The part of a sort that lies on disk. Call add at least once, then merge, then next until it
 * returns false. If memory does not allow one merge of all runs, neighbours are merged first. */
#ifndef SERAC_EXEC_SORT_SORT_RUNS_H
#define SERAC_EXEC_SORT_SORT_RUNS_H

#include "exec/sort/sort_buffer.h"

typedef struct SortRuns SortRuns;

/* No runs yet. The schema starts with the owner's columns, and the keys are columns of it. */
SortRuns *sort_runs_create(const Operator *owner, Schema schema, SortKeys keys, uint64_t limit);

/* Writes the first columns of the rows that an ordered buffer has yet to return. Only a run that
 * stays alone may lack some. */
void sort_runs_add(SortRuns *self, SortBuffer *rows, uint32_t column_count);

/* Ends adding. With several runs it asks for memory, so the owner must then be in its step. */
void sort_runs_merge(SortRuns *self);

/* Sets the owner's columns of the next rows, up to the limit. They last while the arena does, and
 * until the next call. At the end, frees the memory and the files, and returns false. */
bool sort_runs_next(SortRuns *self, Arena *arena, Batch *batch);

/* The memory that sort_runs_spill would free. */
size_t sort_runs_bytes(const SortRuns *self);

/* Merges the rows that are yet to be returned into one run, which takes no memory to merge. */
void sort_runs_spill(SortRuns *self);

#endif
