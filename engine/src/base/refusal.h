/* Errors for which a host's own libraries have well-known exceptions. */
#ifndef SERAC_BASE_REFUSAL_H
#define SERAC_BASE_REFUSAL_H

#include "base/context.h"

/* Raises an error whose one operand is a copy of `text`. The message has the subject, then that. */
_Noreturn void refusal_raise(Context *context, SeracErrorKind kind, const char *subject,
                             SeracBytes text);

/* Raises SERAC_ERROR_ARGUMENT. The format gives the words of the host's library. */
_Noreturn void refusal_raise_argument(Context *context, const char *subject, const char *format,
                                      ...) __attribute__((format(printf, 3, 4)));

#endif
