#include "gpu/reason.h"

#include <stdarg.h>
#include <stdio.h>

void reason_give(char *reason, const char *format, ...) {
  if (reason[0] == '\0') {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, REASON_BYTES, format, arguments);
    va_end(arguments);
  }
}
