#include "expr/call.h"

extern const Function choose_functions[];
extern const Function from_text_functions[];
extern const Function maths_functions[];
extern const Function round_functions[];
extern const Function to_text_functions[];
extern const Function whole_functions[];

const Function *const number_families[] = {
    choose_functions,
    from_text_functions,
    maths_functions,
    round_functions,
    to_text_functions,
    whole_functions,
    NULL,
};
