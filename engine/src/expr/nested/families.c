#include "expr/call.h"

const Function *const nested_families[] = {NULL};
