#include "functions/time/pattern.h"

const char *const MONTH_NAMES[12] = {"January",   "February", "March",    "April",
                                     "May",       "June",     "July",     "August",
                                     "September", "October",  "November", "December"};

Pattern *pattern_from_arguments(const Call *call) {
  const Expr *argument = call->expr.arguments[1];
  call_require(call, argument->kind == EXPR_LITERAL && argument->type.kind == TYPE_BINARY);
  const StringView *bytes = argument->literal.values;
  Pattern *pattern = CONTEXT_NEW(call->context, Pattern, 1);
  *pattern = (Pattern){(const Field *)string_data(bytes), bytes->size / sizeof(Field),
                       zone_from_argument(call, 2)};
  return pattern;
}
