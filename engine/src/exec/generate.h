/* explode and its relatives. The Generate message in plan.proto says what they return. */
#ifndef SERAC_EXEC_GENERATE_H
#define SERAC_EXEC_GENERATE_H

#include "exec/operator.h"

/* Numbered as Generate.Kind in plan.proto. */
typedef enum {
  GENERATE_ELEMENTS,
  GENERATE_ENTRIES,
  GENERATE_FIELDS,
  GENERATE_COPIES
} GenerateKind;

/* What to return. The array is not copied. */
typedef struct {
  GenerateKind kind;
  uint32_t source; /* a column of the type that the kind takes */
  const uint32_t *kept;
  uint32_t kept_count;
  bool outer;
  bool position;
} GenerateSpec;

/* However long an array is, no batch has more rows than usual. */
Operator *generate_create(Operator *input, GenerateSpec spec);

#endif
