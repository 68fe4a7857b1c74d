#include "plan/build_sort.h"

#include "exec/sort/sort.h"

SortKeys build_sort_keys(const Builder *builder, Serac__SortKey *const *messages, size_t count,
                         Schema input) {
  Expr **expressions = CONTEXT_NEW(builder->context, Expr *, count);
  SortOrder *orders = CONTEXT_NEW(builder->context, SortOrder, count);
  for (size_t i = 0; i < count; i++) {
    expressions[i] = build_expression(builder, messages[i]->expression, input);
    orders[i].descending = messages[i]->descending;
    orders[i].nulls_first = messages[i]->nulls_first;
  }
  return (SortKeys){{expressions, (uint32_t)count}, orders};
}

Operator *build_sort(const Builder *builder, const Serac__Sort *message, Operator *input) {
  SortKeys keys = build_sort_keys(builder, message->keys, message->n_keys, input->schema);
  return sort_create(input, keys, message->has_limit ? message->limit : SORT_NO_LIMIT);
}
