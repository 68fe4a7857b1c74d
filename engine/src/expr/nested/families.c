#include "expr/nested/collections.h"

const Function *const nested_families[] = {access_functions,
                                           build_functions,
                                           higher_order_functions,
                                           map_functions,
                                           ordered_array_functions,
                                           reshape_functions,
                                           NULL};
