/* Paths into JSON and variants. The host parses one into a call's last arguments, a literal for
 * each step: a field's name, an element's index, or EVERY_ELEMENT. */
#ifndef SERAC_FUNCTIONS_JSON_PATH_H
#define SERAC_FUNCTIONS_JSON_PATH_H

#include "functions/row.h"

enum {
  EVERY_ELEMENT = -1
};

typedef enum {
  STEP_END,
  STEP_FIELD,
  STEP_INDEX,
  STEP_EVERY
} StepKind;

typedef struct {
  StepKind kind;
  uint32_t index;
  Text name;
} Step;

/* The steps in the arguments from `first` on, and then a STEP_END. */
static inline const Step *path_of(const Call *call, uint32_t first) {
  Step *steps = CONTEXT_NEW(call->context, Step, call->expr.argument_count - first + 1);
  for (uint32_t i = first; i < call->expr.argument_count; i++) {
    if (argument_type(call, i).kind == TYPE_STRING) {
      steps[i - first] = (Step){.kind = STEP_FIELD, .name = literal_text(call, i)};
    } else {
      int32_t index = literal_int(call, i);
      steps[i - first] = (Step){.kind = index == EVERY_ELEMENT ? STEP_EVERY : STEP_INDEX,
                                .index = (uint32_t)index};
    }
  }
  return steps;
}

#endif
