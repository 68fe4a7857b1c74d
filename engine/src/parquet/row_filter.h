/* A reader's conditions and runtime filters, as steps that each narrow a window of rows.
 *
 * All conditions on one column alone make one step, which tests a dictionary once per entry. Steps
 * run in the order of their measured cost per rejected row, and a column is fetched only when a
 * step needs it, so one that empties a window spares the later ones their pages. */
#ifndef SERAC_PARQUET_ROW_FILTER_H
#define SERAC_PARQUET_ROW_FILTER_H

#include "parquet/pruning.h"
#include "scan/file_reader.h"

/* Makes a column of the batch that is being filtered ready, for all of its rows. */
typedef void ColumnFetch(void *state, uint32_t column);

typedef struct RowFilter RowFilter;

/* Makes a filter over the columns of `schema`. */
RowFilter *row_filter_create(Context *context, Schema schema, RowConditions conditions);

/* Whether any step names a column. */
bool row_filter_names(const RowFilter *filter, uint32_t column);

/* Gives runtime filters that had switched themselves off another trial. */
void row_filter_revive(RowFilter *filter);

/* Whether any row that the statistics describe may pass. If so, the steps that all such rows pass
 * rest until the next call. */
bool row_filter_judge(RowFilter *filter, const Statistics *columns);

/* Whether a step that is not resting tests this column alone. */
bool row_filter_tests_entries(const RowFilter *filter, uint32_t column);

/* Whether any row may pass, given that the column has only this dictionary's entries, and nulls if
 * `may_have_nulls`. */
bool row_filter_admits_dictionary(RowFilter *filter, Arena *arena, uint32_t column,
                                  const Vector *dictionary, bool may_have_nulls);

/* Narrows a batch that has no selection to the rows that pass. Returns how many of the others
 * runtime filters dropped. */
uint32_t row_filter_apply(RowFilter *filter, Arena *arena, Batch *batch, ColumnFetch *fetch,
                          void *state);

#endif
