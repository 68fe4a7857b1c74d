/* Returns each row several times, each time with another choice of its columns. */
#ifndef SERAC_EXEC_EXPAND_H
#define SERAC_EXEC_EXPAND_H

#include "exec/operator.h"

/* What to return. The array is not copied. */
typedef struct {
  const uint32_t *columns; /* of the input: `width` of them for each choice in turn */
  uint32_t width;
  uint32_t choice_count; /* at least 1 */
  /* If set, a row's copies follow one another. Otherwise each batch goes out once per choice,
   * and no value is touched. */
  bool keeps_order;
} ExpandSpec;

/* Every choice has the same types. */
Operator *expand_create(Operator *input, ExpandSpec spec);

#endif
