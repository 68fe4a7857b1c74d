#include "functions/row.h"

#include "functions/number/integer.h"
#include "vector/nested.h"

void row_lacks_value(Invocation *invocation, size_t index, Outcome outcome) {
  if (outcome == ROW_FAILED) {
    invocation_fail(invocation, index);
    return;
  }
  size_t width = storage_width(invocation->result.storage);
  memset((uint8_t *)invocation->result.values + index * width, 0, width);
  invocation_set_null(invocation, index);
}

void narrow_integer_results(Invocation *invocation) {
  if (type_storage(invocation->result.type) != STORAGE_INT32) {
    return;
  }
  const int64_t *wide = invocation->result.values;
  int64_t greatest = ((int64_t)1 << (integer_bits(invocation->result.type) - 1)) - 1;
  int32_t *narrow = invocation_output(invocation, STORAGE_INT32);
  uint64_t all_bits = 0;
  size_t count = invocation->count;
  for (size_t i = 0; i < count; i++) {
    narrow[i] = (int32_t)wide[i];
    all_bits |= (uint64_t)wide[i] + (uint64_t)greatest + 1;
  }
  for (size_t i = 0; all_bits / 2 > (uint64_t)greatest && i < count; i++) {
    if (wide[i] > greatest || wide[i] < ~greatest) {
      invocation_fail(invocation, i);
    }
  }
}

void run_array_rows(Invocation *invocation, RowScalar scalar) {
  invocation_output(invocation, STORAGE_STRING); /* a failure clears its row */
  uint32_t *offsets = ARENA_NEW(invocation->arena, uint32_t, (size_t)invocation->count + 1);
  offsets[0] = 0;
  Row row;
  row_start(&row, invocation, LIVE_ROWS);
  for (; row.index < invocation->count; row.index++) {
    run_row(&row, scalar, NULL);
    if (invocation->result.nulls != NULL && invocation->result.nulls[row.index]) {
      row.elements.size = sizeof(StringView) * offsets[row.index];
    }
    offsets[row.index + 1] = (uint32_t)(row.elements.size / sizeof(StringView));
  }
  Type type = invocation->result.type;
  Elements elements = {offsets, vector_flat(type.children[0], row.elements.data, NULL)};
  invocation->result =
      arrays_of(invocation->arena, type, elements, invocation->result.nulls, invocation->count);
}

static const void *literal_value(const Call *call, uint32_t index, Storage storage) {
  call_require(call, index < call->expr.argument_count);
  const Expr *argument = call->expr.arguments[index];
  call_require(call, argument->kind == EXPR_LITERAL && argument->literal.storage == storage &&
                         !vector_is_null(&argument->literal, 0));
  return argument->literal.values;
}

Text literal_text(const Call *call, uint32_t argument) {
  return text_of(literal_value(call, argument, STORAGE_STRING));
}

int32_t literal_int(const Call *call, uint32_t argument) {
  return OPERAND_INT32(literal_value(call, argument, STORAGE_INT32));
}
