#include "plan/builder.h"

Operator *build_window(const Builder *builder, const Serac__Window *message, Operator *input) {
  builder_require(builder, message == NULL, "no window");
  return input;
}
