#include "expr/call.h"

const Function *const number_families[] = {NULL};
