#include "gpu/expressions.h"

#include "gpu/cells.h"

enum {
  MAX_LIST_MEMBERS = 64 /* of an IN list, which is searched from end to end */
};

/* A call that is being compiled. */
typedef struct {
  Compiled *compiled;
  const Expr *expr;
  const InputColumn *columns;
  uint8_t variant;
} GpuCall;

static ValueNumber argument(GpuCall call, uint32_t number) {
  return compile_expression(call.compiled, call.expr->arguments[number], call.columns);
}

static Type argument_type(GpuCall call, uint32_t number) {
  return call.expr->arguments[number]->type;
}

static ValueNumber refuse(GpuCall call) {
  reason_give(call.compiled->refusal, "the GPU does not run this use of '%s'", call.expr->name);
  return 0;
}

static ValueNumber null_value(Compiled *compiled) {
  return program_unary(compiled, OP_NULL, 0, 0, 0);
}

static ValueNumber is_null(Compiled *compiled, ValueNumber value) {
  return program_unary(compiled, OP_IS_NULL, value, 0, 0);
}

static ValueNumber choose(Compiled *compiled, ValueNumber condition, ValueNumber chosen,
                          ValueNumber otherwise) {
  return program_binary(compiled, OP_CHOOSE, condition, chosen, 0, otherwise);
}

static Cell literal_cell(Compiled *compiled, const Vector *literal) {
  Cell cell = 0;
  if (!cell_of_number(literal, 0, &cell)) {
    program_refuse(compiled, "decimals of more than 64 bits");
  }
  return cell;
}

static void add_to_pool(Compiled *compiled, const Vector *literal) {
  if (literal->storage == STORAGE_STRING) {
    SeracBytes bytes = vector_value_bytes(literal, 0);
    buffer_append(&compiled->pool, &(uint32_t){(uint32_t)bytes.size}, 4);
    buffer_append(&compiled->pool, bytes.data, bytes.size);
  } else {
    buffer_append(&compiled->pool, &(Cell){literal_cell(compiled, literal)}, 8);
  }
}

static ValueNumber compile_literal(Compiled *compiled, const Vector *literal) {
  if (vector_is_null(literal, 0)) {
    return null_value(compiled);
  }
  if (literal->storage != STORAGE_STRING) {
    return program_literal(compiled, literal_cell(compiled, literal));
  }
  int64_t offset = (int64_t)compiled->pool.size;
  add_to_pool(compiled, literal);
  return program_unary(compiled, OP_STRING_LITERAL, 0, 0, offset);
}

/* An integer counts as a decimal of scale zero. */
static bool is_exact(Type type) {
  return (type.kind >= TYPE_BYTE && type.kind <= TYPE_LONG) || type.kind == TYPE_DECIMAL;
}

static ValueNumber rescale(GpuCall call, ValueNumber value, int from, int to) {
  int shift = to > from ? to - from : from - to;
  if (shift == 0 || shift > DECIMAL_INT64_PRECISION) {
    return shift == 0 ? value : refuse(call);
  }
  Cell factor = (Cell)power_of_ten((uint32_t)shift);
  return to < from ? program_unary(call.compiled, OP_ROUND, value, 0, factor)
                   : program_binary(call.compiled, OP_MULTIPLY, value,
                                    program_literal(call.compiled, factor), 0, 0);
}

/* Gives a value of some scale the call's type. Overflow is a fault in every mode. */
static ValueNumber fit(GpuCall call, ValueNumber value, int scale) {
  static const Cell greatest[] = {
      [TYPE_BYTE] = INT8_MAX, [TYPE_SHORT] = INT16_MAX, [TYPE_INT] = INT32_MAX};
  Type type = call.expr->type;
  value = rescale(call, value, scale, type.scale);
  if (type.kind == TYPE_LONG || type_is_wide_decimal(type)) {
    return value;
  }
  bool is_decimal = type.kind == TYPE_DECIMAL;
  return program_unary(call.compiled, OP_WITHIN, value, !is_decimal,
                       is_decimal ? (Cell)power_of_ten(type.precision) - 1 : greatest[type.kind]);
}

static ValueNumber arithmetic(GpuCall call) {
  Opcode opcode = call.variant;
  ValueNumber left = argument(call, 0);
  ValueNumber right = argument(call, 1);
  if (call.expr->type.kind == TYPE_DOUBLE) {
    return program_binary(call.compiled, opcode - OP_ADD + OP_REAL_ADD, left, right, 0, 0);
  }
  if (!is_exact(call.expr->type)) {
    return refuse(call);
  }
  int left_scale = argument_type(call, 0).scale;
  int right_scale = argument_type(call, 1).scale;
  int scale = opcode == OP_MULTIPLY ? left_scale + right_scale : MAX(left_scale, right_scale);
  if (opcode != OP_MULTIPLY) {
    left = rescale(call, left, left_scale, scale);
    right = rescale(call, right, right_scale, scale);
  }
  return fit(call, program_binary(call.compiled, opcode, left, right, 0, 0), scale);
}

static ValueNumber division(GpuCall call) {
  Type type = call.expr->type;
  bool suits = call.variant == OP_REMAINDER ? is_exact(type) && type.kind != TYPE_DECIMAL
                                            : type.kind == TYPE_DOUBLE;
  return !suits ? refuse(call)
                : program_binary(call.compiled, call.variant, argument(call, 0), argument(call, 1),
                                 call.expr->mode == EVAL_ANSI, 0);
}

static ValueNumber negate(GpuCall call) {
  static const Cell REAL_MINUS_ONE = (Cell)0xBFF0000000000000;
  bool is_real = call.expr->type.kind == TYPE_DOUBLE;
  ValueNumber product =
      program_binary(call.compiled, is_real ? OP_REAL_MULTIPLY : OP_MULTIPLY, argument(call, 0),
                     program_literal(call.compiled, is_real ? REAL_MINUS_ONE : -1), 0, 0);
  if (!is_exact(call.expr->type)) {
    return is_real ? product : refuse(call);
  }
  return fit(call, product, call.expr->type.scale);
}

static ValueNumber cast(GpuCall call) {
  Type from = argument_type(call, 0);
  Type to = call.expr->type;
  if (is_exact(from) && to.kind == TYPE_DOUBLE && from.scale <= DECIMAL_INT64_PRECISION) {
    return program_unary(call.compiled, OP_TO_REAL, argument(call, 0), 0,
                         (Cell)power_of_ten(from.scale));
  }
  bool truncates = from.scale > 0 && to.kind != TYPE_DECIMAL;
  bool suits = (is_exact(from) || from.kind == TYPE_BOOLEAN) && is_exact(to) && !truncates;
  return suits ? fit(call, argument(call, 0), from.scale) : refuse(call);
}

/* From a decimal to its unscaled value, or back. */
static ValueNumber reinterpret(GpuCall call) {
  return fit(call, argument(call, 0), call.expr->type.scale);
}

static ValueNumber compare_values(GpuCall call, ValueNumber left, ValueNumber right) {
  Type type = argument_type(call, 0);
  if (type.scale != argument_type(call, 1).scale) {
    return refuse(call);
  }
  return program_binary(call.compiled, OP_COMPARE, left, right, program_kind(call.compiled, type),
                        call.variant);
}

static ValueNumber compare(GpuCall call) {
  return compare_values(call, argument(call, 0), argument(call, 1));
}

static ValueNumber null_safe_equal(GpuCall call) {
  Compiled *compiled = call.compiled;
  ValueNumber left = argument(call, 0);
  ValueNumber right = argument(call, 1);
  ValueNumber unless_left_is_null =
      choose(compiled, is_null(compiled, right), program_literal(compiled, false),
             compare_values(call, left, right));
  return choose(compiled, is_null(compiled, left), is_null(compiled, right), unless_left_is_null);
}

static ValueNumber in_list(GpuCall call) {
  Compiled *compiled = call.compiled;
  if (call.expr->argument_count > 1 + MAX_LIST_MEMBERS) {
    return program_refuse(compiled, "IN lists of more than 64 items");
  }
  ValueNumber value = argument(call, 0);
  Instruction step = {OP_IN, value,
                      value, program_kind(compiled, argument_type(call, 0)),
                      0,     (int64_t)compiled->pool.size};
  for (uint32_t i = 1; i < call.expr->argument_count; i++) {
    const Vector *member = &call.expr->arguments[i]->literal;
    if (!vector_is_null(member, 0)) {
      add_to_pool(compiled, member);
      step.count++;
    }
  }
  ValueNumber found = program_emit(compiled, step);
  bool has_null = step.count + 1 < call.expr->argument_count;
  return has_null ? program_binary(compiled, OP_CONNECT, found, null_value(compiled), true, 0)
                  : found;
}

static ValueNumber unary(GpuCall call) {
  return program_unary(call.compiled, call.variant, argument(call, 0), 0, 0);
}

static ValueNumber is_not_null(GpuCall call) {
  return program_unary(call.compiled, OP_NOT, is_null(call.compiled, argument(call, 0)), 0, 0);
}

static ValueNumber connective(GpuCall call) {
  ValueNumber value = argument(call, 0);
  for (uint32_t i = 1; i < call.expr->argument_count; i++) {
    value = program_binary(call.compiled, OP_CONNECT, value, argument(call, i), call.variant, 0);
  }
  return value;
}

static ValueNumber case_when(GpuCall call) {
  uint32_t last = call.expr->argument_count - 1;
  ValueNumber value = argument(call, last);
  for (uint32_t i = last; i > 0; i -= 2) {
    value = choose(call.compiled, argument(call, i - 2), argument(call, i - 1), value);
  }
  return value;
}

static ValueNumber coalesce(GpuCall call) {
  uint32_t last = call.expr->argument_count - 1;
  ValueNumber value = argument(call, last);
  for (uint32_t i = last; i > 0; i--) {
    ValueNumber earlier = argument(call, i - 1);
    value = choose(call.compiled, is_null(call.compiled, earlier), value, earlier);
  }
  return value;
}

static ValueNumber search(GpuCall call) {
  return program_binary(call.compiled, OP_SEARCH, argument(call, 0), argument(call, 1),
                        call.variant, 0);
}

static ValueNumber date_field(GpuCall call) {
  return program_unary(call.compiled, OP_DATE_PART, argument(call, 0), call.variant, 0);
}

static const struct {
  ValueNumber (*compile)(GpuCall call);
  uint8_t variant;
} FUNCTIONS[MEANING_COUNT] = {
    [MEANS_ADD] = {arithmetic, OP_ADD},
    [MEANS_SUBTRACT] = {arithmetic, OP_SUBTRACT},
    [MEANS_MULTIPLY] = {arithmetic, OP_MULTIPLY},
    [MEANS_DIVIDE] = {division, OP_REAL_DIVIDE},
    [MEANS_REMAINDER] = {division, OP_REMAINDER},
    [MEANS_NEGATE] = {negate, 0},
    [MEANS_NORMALIZE] = {unary, OP_NORMALIZE},
    [MEANS_CAST] = {cast, 0},
    [MEANS_REINTERPRET] = {reinterpret, 0},
    [MEANS_EQUAL] = {compare, ORDER_EQUAL},
    [MEANS_LESS] = {compare, ORDER_LESS},
    [MEANS_LESS_EQUAL] = {compare, ORDER_LESS | ORDER_EQUAL},
    [MEANS_GREATER] = {compare, ORDER_GREATER},
    [MEANS_GREATER_EQUAL] = {compare, ORDER_GREATER | ORDER_EQUAL},
    [MEANS_NULL_SAFE_EQUAL] = {null_safe_equal, ORDER_EQUAL},
    [MEANS_IN] = {in_list, 0},
    [MEANS_IS_NULL] = {unary, OP_IS_NULL},
    [MEANS_IS_NOT_NULL] = {is_not_null, 0},
    [MEANS_NOT] = {unary, OP_NOT},
    [MEANS_AND] = {connective, false},
    [MEANS_OR] = {connective, true},
    [MEANS_CASE] = {case_when, 0},
    [MEANS_COALESCE] = {coalesce, 0},
    [MEANS_STARTS_WITH] = {search, SEARCH_START},
    [MEANS_ENDS_WITH] = {search, SEARCH_END},
    [MEANS_CONTAINS] = {search, SEARCH_ANYWHERE},
    [MEANS_YEAR] = {date_field, DATE_YEAR},
    [MEANS_MONTH] = {date_field, DATE_MONTH},
    [MEANS_DAY] = {date_field, DATE_DAY},
};

ValueNumber compile_expression(Compiled *compiled, const Expr *expr, const InputColumn *columns) {
  program_kind(compiled, expr->type);
  if (compiled->refusal[0] != '\0') {
    return 0;
  }
  if (expr->kind != EXPR_CALL) {
    return expr->kind == EXPR_COLUMN ? program_read(compiled, columns[expr->column])
                                     : compile_literal(compiled, &expr->literal);
  }
  if (FUNCTIONS[expr->meaning].compile != NULL) {
    return FUNCTIONS[expr->meaning].compile(
        (GpuCall){compiled, expr, columns, FUNCTIONS[expr->meaning].variant});
  }
  reason_give(compiled->refusal, "the GPU does not run the function '%s'", expr->name);
  return 0;
}
