/* Functions of variants.
 *
 * The arguments of `variant_get` are the variant, whether a value that cannot be cast is an error,
 * a conversion for each kind of scalar, and a path. A conversion is a lambda that casts such a
 * scalar, or gives a null if it cannot. In its place may stand a literal: false if that kind can
 * never be cast, and true if it is left to Spark. Rows are sorted by kind, so that each cast runs
 * once on a vector. A row that is left to Spark fails. */
#include "expr/merge.h"
#include "functions/json/path.h"
#include "functions/variant/variant_writer.h"

enum {
  SCALAR_KINDS = VARIANT_UUID,
  FIRST_CONVERSION = 2,
  FIRST_STEP = FIRST_CONVERSION + SCALAR_KINDS,
  COMMON_SCALE = 18 /* decimals are cast from DECIMAL(38,18) */
};

static const TypeKind SCALAR_TYPES[SCALAR_KINDS] = {
    TYPE_BOOLEAN, TYPE_LONG,      TYPE_FLOAT,         TYPE_DOUBLE, TYPE_DECIMAL,
    TYPE_DATE,    TYPE_TIMESTAMP, TYPE_TIMESTAMP_NTZ, TYPE_STRING, TYPE_BINARY};

/* Finds the value at the call's path in the row's variant, and says whether there is one. */
static bool follow_path(const Row *row, VariantReader *reader, VariantValue *value) {
  *value = variant_open(reader, row_text(row, 0));
  for (const Step *step = row->call->state; step->kind != STEP_END; step++) {
    bool by_name = step->kind == STEP_FIELD;
    if (value->kind != (by_name ? VARIANT_OBJECT : VARIANT_ARRAY)) {
      return false;
    }
    uint32_t index = by_name ? variant_find_field(reader, value, step->name) : step->index;
    if (index >= value->count) {
      return false;
    }
    *value = variant_member(reader, value, index);
  }
  return true;
}

/* The rows that have one kind of scalar. */
typedef struct {
  uint32_t count;
  uint32_t *positions;
  Vector values;
} Group;

static void *add_to_group(const Row *row, Group *groups, VariantKind kind) {
  Group *group = &groups[kind];
  if (group->count == 0) {
    bool decimal = kind == VARIANT_DECIMAL;
    Type type = decimal ? (Type){.kind = TYPE_DECIMAL,
                                 .precision = DECIMAL_MAX_PRECISION,
                                 .scale = COMMON_SCALE}
                        : (Type){.kind = SCALAR_TYPES[kind]};
    Storage storage = decimal ? STORAGE_INT128 : type_storage(type);
    size_t rows = row->invocation->count - row->index;
    group->positions = ARENA_NEW(row->arena, uint32_t, rows);
    group->values =
        (Vector){.type = type,
                 .storage = storage,
                 .values = ARENA_NEW(row->arena, uint8_t, storage_width(storage) * rows)};
  }
  group->positions[group->count] = (uint32_t)row->index;
  return (void *)vector_value(&group->values, group->count++);
}

static bool rescale(VariantValue *decimal) {
  for (; decimal->scale > COMMON_SCALE && decimal->number % 10 == 0; decimal->scale--) {
    decimal->number /= 10;
  }
  if (decimal->scale > COMMON_SCALE) {
    return false;
  }
  Int128 limit = power_of_ten(DECIMAL_MAX_PRECISION - COMMON_SCALE + decimal->scale);
  if (decimal->number >= limit || decimal->number <= -limit) {
    return false;
  }
  decimal->number *= power_of_ten(COMMON_SCALE - decimal->scale);
  return true;
}

static Outcome cannot_cast(const Row *row) {
  return row_flag(row, 1) ? ROW_FAILED : ROW_NULL;
}

static Outcome add_scalar(Row *row, Group *groups, VariantValue *value) {
  const Expr *conversion = row->call->expr.arguments[FIRST_CONVERSION + value->kind];
  if (conversion->kind == EXPR_LITERAL) {
    return OPERAND_BOOL(conversion->literal.values) ? ROW_FAILED : cannot_cast(row);
  }
  if (value->kind == VARIANT_DECIMAL && !rescale(value)) {
    return ROW_FAILED;
  }
  void *slot = add_to_group(row, groups, value->kind);
  if (value->kind == VARIANT_STRING) {
    return row_viewed(utf8_repair(row->arena, value->bytes, REPAIR_AS_JAVA), slot);
  }
  if (value->kind == VARIANT_BINARY) {
    return row_viewed(value->bytes, slot);
  }
  memcpy(slot, &value->number, storage_width(groups[value->kind].values.storage));
  return ROW_VALUE;
}

/* What has no SQL type of its own can only become a string, as which it is then treated. */
static Outcome sort_row(Row *row, void *groups) {
  VariantReader reader;
  VariantValue value;
  if (!follow_path(row, &reader, &value) || value.kind == VARIANT_NULL) {
    return reader.failed ? ROW_FAILED : ROW_NULL;
  }
  bool to_string = row->call->expr.type.kind == TYPE_STRING;
  if (value.kind < VARIANT_UUID && !(to_string && value.kind == VARIANT_DECIMAL)) {
    return add_scalar(row, groups, &value);
  }
  if (!to_string) {
    return cannot_cast(row);
  }
  if (value.kind == VARIANT_UUID) {
    variant_write_uuid(&row->out, &value);
  } else {
    variant_write_json(&row->out, &reader, &value);
  }
  return reader.failed ? ROW_FAILED : row_written(row, add_to_group(row, groups, VARIANT_STRING));
}

static void convert_group(Invocation *invocation, const Group *group, Expr *cast, Merge *merge) {
  Subset rows = {{&group->values, 1, group->count, NULL}, group->positions};
  Vector results = lambda_evaluate(cast, invocation->arena, &rows.batch, invocation->batch, NULL);
  if (OPERAND_BOOL(invocation->operands[1].values) &&
      mask_any(mask_of_nulls(invocation->arena, &results, group->count), group->count)) {
    call_defer(invocation->call, invocation->arena, invocation->batch);
  }
  merge_add(merge, &rows, &results);
}

static void get_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  Type type = invocation->result.type;
  Group groups[SCALAR_KINDS] = {0};
  invocation_output(invocation, type_storage(type)); /* a failure clears its row */
  Row row;
  for (row_start(&row, invocation, LIVE_ROWS); row.index < invocation->count; row.index++) {
    run_row(&row, sort_row, groups);
  }
  Merge merge = {arena, invocation->count, {.type = type}};
  Vector null = vector_constant(arena, type, (SeracBytes){0});
  merge_add(&merge, &(Subset){.batch.row_count = invocation->count}, &null);
  for (size_t kind = 0; kind < SCALAR_KINDS; kind++) {
    if (groups[kind].count > 0) {
      const Call *lambda = (const Call *)invocation->call->expr.arguments[FIRST_CONVERSION + kind];
      convert_group(invocation, &groups[kind], lambda->body, &merge);
    }
  }
  invocation->result = vector_flatten(arena, &merge.result, invocation->count);
}

static void prepare_get(Call *call) {
  call_require(call, call->expr.argument_count >= FIRST_STEP && call->expr.mode == EVAL_ANSI &&
                         call->expr.arguments[1]->kind == EXPR_LITERAL);
  call_require(call, argument_type(call, 0).kind == TYPE_VARIANT &&
                         argument_type(call, 1).kind == TYPE_BOOLEAN);
  call->operand_count = 2;
  for (uint32_t kind = 0; kind < SCALAR_KINDS; kind++) {
    const Expr *conversion = call->expr.arguments[FIRST_CONVERSION + kind];
    bool casts = conversion->kind == EXPR_CALL && ((const Call *)conversion)->body != NULL &&
                 types_match(conversion->type, call->expr.type);
    bool needed = kind == VARIANT_STRING && call->expr.type.kind == TYPE_STRING;
    call_require(call, casts || (conversion->kind == EXPR_LITERAL && !needed));
  }
  call->state = path_of(call, FIRST_STEP);
  call->kernel = get_kernel;
}

static Outcome part(Row *row, StringView *result) {
  VariantReader reader;
  VariantValue value;
  bool found = follow_path(row, &reader, &value);
  if (found) {
    variant_write_copy(&row->out, &reader, &value);
  }
  return reader.failed ? ROW_FAILED : found ? row_written(row, result) : ROW_NULL;
}

/* Finds the row's value for a cast to an array or a struct. */
static Outcome find_container(Row *row, VariantReader *reader, VariantValue *value,
                              VariantKind kind) {
  if (!follow_path(row, reader, value) || value->kind == VARIANT_NULL) {
    return reader->failed ? ROW_FAILED : ROW_NULL;
  }
  return value->kind == kind ? ROW_VALUE : cannot_cast(row);
}

static Outcome elements(Row *row, UNUSED void *result) {
  VariantReader reader;
  VariantValue array;
  Outcome outcome = find_container(row, &reader, &array, VARIANT_ARRAY);
  for (uint32_t i = 0; outcome == ROW_VALUE && i < array.count; i++) {
    VariantValue element = variant_member(&reader, &array, i);
    variant_write_copy(&row->out, &reader, &element);
    row_add_element(row, writer_finish(&row->out));
    outcome = row_valid_if(!reader.failed);
  }
  return outcome;
}

static Outcome is_object(Row *row, uint8_t *result) {
  VariantReader reader;
  VariantValue value;
  *result = true;
  return find_container(row, &reader, &value, VARIANT_OBJECT);
}

/* Spark looks only at the value's first byte. */
static Outcome is_null(Row *row, uint8_t *result) {
  Text packed = row_text(row, 0);
  if (packed.size <= sizeof(uint32_t) || load32(packed.data) == 0) {
    return ROW_FAILED;
  }
  *result = packed.data[sizeof(uint32_t)] == 0;
  return ROW_VALUE;
}

KERNEL(part, STRING, LIVE_ROWS)
KERNEL(elements, STRINGS, LIVE_ROWS)
KERNEL(is_object, BOOL, LIVE_ROWS)
KERNEL(is_null, BOOL, LIVE_ROWS)

static void prepare_part_at_path(Call *call) {
  call->state = path_of(call, call->operand_count);
}

static void prepare_elements(Call *call) {
  Type type = call->expr.type;
  call_require(call, type.kind == TYPE_ARRAY && type.children[0].kind == TYPE_VARIANT);
  prepare_part_at_path(call);
}

const Function variant_functions[] = {
    {"variant_get", 0, prepare_get},
    {"variant_part", 0, prepare_part_at_path, .signature = "s:s", .kernel = part_kernel},
    {"variant_elements", 0, prepare_elements, .signature = "sb:s", .kernel = elements_kernel},
    {"variant_is_object", 0, prepare_part_at_path, .signature = "sb:b", .kernel = is_object_kernel},
    {"is_variant_null", 1, .signature = "s:b", .kernel = is_null_kernel},
    {0},
};
