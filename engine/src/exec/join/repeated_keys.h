/* Thins out the side of a semi, anti or existence join of which only the keys matter. Spilled as it
 * is, a frequent key would make a part that no split can shrink. */
#ifndef SERAC_EXEC_JOIN_REPEATED_KEYS_H
#define SERAC_EXEC_JOIN_REPEATED_KEYS_H

#include "exec/join/kept_columns.h"

/* The rows, which are of the kept columns, without most of those whose key an earlier one has. */
Batch without_repeated_keys(Arena *arena, const KeptColumns *kept, const Batch *rows);

#endif
