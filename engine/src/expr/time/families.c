#include "expr/call.h"

const Function *const time_families[] = {NULL};
