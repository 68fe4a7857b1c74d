#include "functions/text/row.h"

#include "vector/nested.h"

Row row_start(const Invocation *invocation) {
  Arena *arena = invocation->arena;
  return (Row){.invocation = invocation,
               .call = invocation->call,
               .arena = arena,
               .out = writer_start(arena, 64),
               .scratch = writer_start(arena, 64),
               .elements = writer_start(arena, sizeof(StringView))};
}

void run_array_rows(Invocation *invocation, RowScalar scalar) {
  invocation_output(invocation, STORAGE_STRING); /* a failure clears its row */
  uint32_t *offsets = ARENA_NEW(invocation->arena, uint32_t, (size_t)invocation->count + 1);
  offsets[0] = 0;
  Row row = row_start(invocation);
  for (; row.index < invocation->count; row.index++) {
    run_row(invocation, &row, scalar, NULL);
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

void require_signature(Call *call, const char *signature, Storage result) {
  static const char letters[STORAGE_STRING + 1] = {
      [STORAGE_BOOL] = 'b', [STORAGE_INT32] = 'i', [STORAGE_INT64] = 'l', [STORAGE_STRING] = 's'};
  call->operand_count = (uint32_t)strlen(signature);
  call_require(call, call->expr.argument_count >= call->operand_count &&
                         type_storage(call->expr.type) == result);
  for (uint32_t i = 0; i < call->operand_count; i++) {
    Type type = argument_type(call, i);
    call_require(call, type.kind != TYPE_DECIMAL && letters[type_storage(type)] == signature[i]);
  }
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
