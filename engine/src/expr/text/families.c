#include "expr/call.h"

extern const Function base64_functions[];
extern const Function character_functions[];
extern const Function concat_functions[];
extern const Function digest_functions[];
extern const Function find_functions[];
extern const Function hash_functions[];
extern const Function json_functions[];
extern const Function letter_case_functions[];
extern const Function pad_functions[];
extern const Function radix_functions[];
extern const Function regexp_functions[];
extern const Function similarity_functions[];
extern const Function transform_functions[];
extern const Function url_functions[];
extern const Function variant_functions[];
extern const Function z_order_functions[];

const Function *const text_families[] = {
    base64_functions,
    character_functions,
    concat_functions,
    digest_functions,
    find_functions,
    hash_functions,
    json_functions,
    letter_case_functions,
    pad_functions,
    radix_functions,
    regexp_functions,
    similarity_functions,
    transform_functions,
    url_functions,
    variant_functions,
    z_order_functions,
    NULL,
};
