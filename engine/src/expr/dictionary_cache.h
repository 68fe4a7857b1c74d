/* Computes a tree once for each entry of a dictionary instead of once for each row.
 *
 * The tree must read one column and be unable to fail, since no row may use some of the entries.
 * Entries are computed only when as many rows have come with the dictionary as it has entries, so
 * the work is never more than doubled. Each use of a shared call would compute it for the entries
 * anew, so those wait for as many times more rows. */
#ifndef SERAC_EXPR_DICTIONARY_CACHE_H
#define SERAC_EXPR_DICTIONARY_CACHE_H

#include "expr/call.h"

/* Counts the batch's rows, computes the entries if that now pays, and says whether it has them. */
bool dictionary_cache_covers(Call *call, Arena *arena, const Batch *batch);

/* The call's values for a batch that the cache has just said it covers. */
Vector dictionary_cache_evaluate(const Call *call, Arena *arena, const Batch *batch);

#endif
