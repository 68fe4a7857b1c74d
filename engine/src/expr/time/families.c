#include "expr/call.h"

extern const Function clocks_functions[];
extern const Function dates_functions[];
extern const Function elapsed_functions[];
extern const Function format_functions[];
extern const Function format_interval_functions[];
extern const Function parse_cast_functions[];
extern const Function parse_pattern_functions[];
extern const Function units_functions[];

const Function *const time_families[] = {
    clocks_functions,        dates_functions,           elapsed_functions,
    format_functions,        format_interval_functions, parse_cast_functions,
    parse_pattern_functions, units_functions,           NULL,
};
