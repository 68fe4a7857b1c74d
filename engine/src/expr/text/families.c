#include "expr/call.h"

const Function *const text_families[] = {NULL};
