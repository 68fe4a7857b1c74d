/* The builder's checks, types and expressions. */
#include "plan/builder.h"

void builder_require(const Builder *builder, bool condition, const char *expected) {
  if (!condition) {
    context_raise(builder->context, SERAC_ERROR_PLAN, "malformed plan: expected %s", expected);
  }
}

SharedContent builder_shared(const Builder *builder, uint32_t index) {
  builder_require(builder, index < builder->shared_count, "a shared object that the task has");
  return builder->shared[index];
}

Type build_type(const Builder *builder, const Serac__Type *message) {
  builder_require(builder, (uint32_t)message->kind <= TYPE_VARIANT, "a known type");
  Type type = {.kind = (TypeKind)message->kind, .child_count = (uint16_t)message->n_children};
  size_t expected = type.kind == TYPE_STRUCT ? type.child_count
                    : type.kind == TYPE_MAP  ? 2
                                             : type.kind == TYPE_ARRAY;
  builder_require(builder, message->n_children == expected, "a type with its kind's children");
  if (type.child_count > 0) {
    type.children = build_schema(builder, message->children, message->n_children).types;
  }
  if (type.kind == TYPE_DECIMAL) {
    builder_require(builder,
                    message->precision >= MAX(message->scale, 1) &&
                        message->precision <= DECIMAL_MAX_PRECISION,
                    "a decimal of 1 to 38 digits");
    type.precision = (uint8_t)message->precision;
    type.scale = (uint8_t)message->scale;
  }
  return type;
}

Schema build_schema(const Builder *builder, Serac__Type *const *messages, size_t count) {
  Type *types = CONTEXT_NEW(builder->context, Type, count);
  for (size_t i = 0; i < count; i++) {
    types[i] = build_type(builder, messages[i]);
  }
  return (Schema){types, (uint32_t)count};
}

SeracBytes build_value(bool present, ProtobufCBinaryData bytes) {
  if (!present) {
    return (SeracBytes){0};
  }
  return (SeracBytes){bytes.len == 0 ? (const uint8_t *)"" : bytes.data, bytes.len};
}

static Expr *build_call(const Builder *builder, const Serac__Call *call, Type type, Schema input) {
  ExprList arguments = build_expressions(builder, call->arguments, call->n_arguments, input);
  return expr_call(builder->context, call->function, type, arguments, (EvalMode)call->mode,
                   call->host_expression);
}

static Expr *build_lambda(const Builder *builder, const Serac__Lambda *lambda) {
  Schema parameters = build_schema(builder, lambda->parameters, lambda->n_parameters);
  return expr_lambda(builder->context, build_expression(builder, lambda->body, parameters));
}

static bool schemas_agree(Schema left, Schema right) {
  bool agree = left.count == right.count;
  for (uint32_t i = 0; agree && left.types != right.types && i < left.count; i++) {
    agree = left.types[i].kind == right.types[i].kind;
  }
  return agree;
}

static Expr *build_subexpression(const Builder *builder, uint32_t number, Schema input) {
  builder_require(builder, number < builder->subexpression_count, "a listed subexpression");
  Subexpression *entry = &builder->subexpressions[number];
  const Serac__Subexpression *message = entry->message;
  if (message != NULL) {
    entry->message = NULL;
    builder_require(builder, message->expression->kind_case == SERAC__EXPRESSION__KIND_CALL,
                    "a subexpression that is a call");
    *entry = (Subexpression){NULL, build_expression(builder, message->expression, input), input};
    expr_share(entry->built, message->uses, number);
  }
  builder_require(builder, entry->built != NULL && schemas_agree(entry->input, input),
                  "a subexpression that has one input, and is no part of itself");
  return entry->built;
}

Expr *build_expression(const Builder *builder, const Serac__Expression *message, Schema input) {
  if (message->kind_case == SERAC__EXPRESSION__KIND_SUBEXPRESSION) {
    return build_subexpression(builder, message->subexpression, input);
  }
  builder_require(builder, message->type != NULL, "an expression with a type");
  Type type = build_type(builder, message->type);
  switch (message->kind_case) {
  case SERAC__EXPRESSION__KIND_COLUMN:
    builder_require(builder,
                    message->column < input.count && input.types[message->column].kind == type.kind,
                    "a column of the input, with its type");
    return expr_column(builder->context, type, message->column);
  case SERAC__EXPRESSION__KIND_CALL:
    return build_call(builder, message->call, type, input);
  case SERAC__EXPRESSION__KIND_LAMBDA:
    return build_lambda(builder, message->lambda);
  case SERAC__EXPRESSION__KIND_LITERAL:
    return expr_literal(builder->context, type, build_value(true, message->literal));
  default:
    return expr_literal(builder->context, type, (SeracBytes){0});
  }
}

ExprList build_expressions(const Builder *builder, Serac__Expression *const *messages, size_t count,
                           Schema input) {
  Expr **items = CONTEXT_NEW(builder->context, Expr *, count);
  for (size_t i = 0; i < count; i++) {
    items[i] = build_expression(builder, messages[i], input);
  }
  return (ExprList){items, (uint32_t)count};
}
