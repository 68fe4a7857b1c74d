/* What a function computes, for the parts of the engine that reason about expressions and do not
 * run them: pruning, the scan's filter and the GPU. A function's entry says it. */
#ifndef SERAC_EXPR_MEANING_H
#define SERAC_EXPR_MEANING_H

typedef enum {
  MEANS_OTHER, /* nothing may be assumed; also that of a column or a literal */
  MEANS_ADD,
  MEANS_SUBTRACT,
  MEANS_MULTIPLY,
  MEANS_DIVIDE,
  MEANS_REMAINDER,
  MEANS_NEGATE,
  MEANS_NORMALIZE,   /* gives zero one sign, and NaN one form */
  MEANS_CAST,        /* among booleans and numbers */
  MEANS_REINTERPRET, /* from a decimal to its unscaled value, or back */
  MEANS_EQUAL,
  MEANS_LESS,
  MEANS_LESS_EQUAL,
  MEANS_GREATER,
  MEANS_GREATER_EQUAL,
  MEANS_NULL_SAFE_EQUAL,
  MEANS_IN,
  MEANS_IS_NULL,
  MEANS_IS_NOT_NULL,
  MEANS_NOT,
  MEANS_AND,
  MEANS_OR,
  MEANS_CASE,
  MEANS_COALESCE,
  MEANS_STARTS_WITH,
  MEANS_ENDS_WITH,
  MEANS_CONTAINS, /* of strings and binaries, as are the two before */
  MEANS_YEAR,
  MEANS_MONTH,
  MEANS_DAY,
  MEANING_COUNT
} Meaning;

#endif
