#include "base/refusal.h"

#include <stdarg.h>
#include <stdio.h>

enum {
  QUOTED_BYTES = 256 /* the most of an operand that a message shows */
};

void refusal_raise(Context *context, SeracErrorKind kind, const char *subject, SeracBytes text) {
  uint8_t *copy = memcpy(context_allocate(context, text.size), text.data, text.size);
  SeracError *error = context_error(context);
  *error = (SeracError){.kind = kind, .operand_count = 1, .operands = {{copy, text.size}}};
  (void)snprintf(error->message, sizeof error->message, "%.740s: %.*s", subject,
                 (int)MIN(text.size, QUOTED_BYTES), (const char *)copy);
  context_raise_again(context);
}

void refusal_raise_argument(Context *context, const char *subject, const char *format, ...) {
  char words[SERAC_MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(words, sizeof words, format, arguments);
  va_end(arguments);
  refusal_raise(context, SERAC_ERROR_ARGUMENT, subject,
                (SeracBytes){(const uint8_t *)words, strlen(words)});
}
