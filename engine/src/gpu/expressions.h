/* Turns expressions into instructions. */
#ifndef SERAC_GPU_EXPRESSIONS_H
#define SERAC_GPU_EXPRESSIONS_H

#include "gpu/program.h"

/* An expression's value. It is the CPU's, or else a fault. */
ValueNumber compile_expression(Compiled *compiled, const Expr *expr, const InputColumn *columns);

#endif
