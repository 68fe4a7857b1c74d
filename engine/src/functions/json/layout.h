/* What `from_json` and `to_json` must know beyond a type. It is in their last arguments, in the
 * order of a walk through the type: a literal name before each field of a struct, and a lambda for
 * each scalar that is converted from or to text by one of the engine's other functions. */
#ifndef SERAC_FUNCTIONS_JSON_LAYOUT_H
#define SERAC_FUNCTIONS_JSON_LAYOUT_H

#include "functions/row.h"

/* The arguments that are left. */
typedef struct {
  const Call *call;
  uint32_t next;
} Layout;

/* Takes a field's name. */
static inline Text layout_name(Layout *layout) {
  return literal_text(layout->call, layout->next++);
}

/* Takes a lambda if one comes next, and returns its body; else NULL. */
static inline Expr *layout_conversion(Layout *layout) {
  const Expr *expr = &layout->call->expr;
  if (layout->next >= expr->argument_count || expr->arguments[layout->next]->kind != EXPR_CALL) {
    return NULL;
  }
  Expr *body = ((const Call *)expr->arguments[layout->next++])->body;
  call_require(layout->call, body != NULL);
  return body;
}

/* Takes a null if one comes next, which stands for what needs no name or lambda. */
static inline bool layout_blank(Layout *layout) {
  const Expr *expr = &layout->call->expr;
  const Expr *next = layout->next < expr->argument_count ? expr->arguments[layout->next] : NULL;
  bool found = next != NULL && next->kind == EXPR_LITERAL && vector_is_null(&next->literal, 0);
  layout->next += found;
  return found;
}

#endif
