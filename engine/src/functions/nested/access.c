/* Functions that look into structs, arrays and maps. */
#include "expr/mask.h"
#include "functions/logic/compare.h"
#include "functions/nested/collections.h"
#include "vector/order_key.h"

static void field_kernel(Invocation *invocation) {
  uint32_t field = load32(invocation->call->state);
  invocation_return(invocation, unpack_field(invocation->arena, &invocation->operands[0],
                                             invocation->count, field));
}

static void prepare_field(Call *call) {
  Type parent = require_argument(call, 0, TYPE_STRUCT);
  require_argument(call, 1, TYPE_INT);
  call_require(call, call->expr.arguments[1]->kind == EXPR_LITERAL);
  call->state = call->expr.arguments[1]->literal.values;
  call_require(call, load32(call->state) < parent.child_count);
  require_alike(call, parent.children[load32(call->state)], call->expr.type);
  call->operand_count = 1;
  call->kernel = field_kernel;
}

ALWAYS_INLINE bool array_size(UNUSED const Call *call, const StringView *array, int32_t *size) {
  *size = (int32_t)packed_length(array);
  return true;
}
UNARY_KERNEL(size_kernel, array_size, STRING, INT32)

static void prepare_size(Call *call) {
  require_argument(call, 0, TYPE_ARRAY);
  call_require(call, call->expr.type.kind == TYPE_INT);
  call->kernel = size_kernel;
}

/* The variants of "element": how it counts, and whether an index past the end is only a null. */
enum {
  FROM_ONE = 1,
  LENIENT = 2
};

static void element_kernel(Invocation *invocation) {
  int variant = invocation->call->variant;
  uint32_t *indices = ARENA_NEW(invocation->arena, uint32_t, invocation->count);
  invocation_output(invocation, STORAGE_BOOL); /* for a failure to write to */
  for (uint32_t row = 0; row < invocation->count; row++) {
    int64_t length = packed_length(vector_value(&invocation->operands[0], row));
    int64_t given = operand_integer(invocation, 1, row);
    int64_t index = !(variant & FROM_ONE) ? given : given < 0 ? length + given : given - 1;
    bool inside = index >= 0 && index < length;
    indices[row] = inside ? (uint32_t)index : NO_ELEMENT;
    if (!inside && (given == 0 || !(variant & LENIENT))) {
      invocation_fail(invocation, row);
    }
  }
  invocation_return(invocation, unpack_element(invocation->arena, &invocation->operands[0],
                                               invocation->count, indices));
}

static void prepare_element(Call *call) {
  require_alike(call, require_argument(call, 0, TYPE_ARRAY).children[0], call->expr.type);
  Storage index = type_storage(argument_type(call, 1));
  call_require(call, index == STORAGE_INT32 || index == STORAGE_INT64);
  call->kernel = element_kernel;
}

static Vector comparable(Arena *arena, const Vector *values, uint32_t count) {
  if (!type_is_packed(values->type)) {
    return *values;
  }
  return vector_flat((Type){.kind = TYPE_BINARY}, order_keys(arena, values, count), NULL);
}

/* A mask of the elements that equal their row's second operand. */
static const uint8_t *matches(Invocation *invocation, Elements elements) {
  Arena *arena = invocation->arena;
  uint32_t total = elements.offsets[invocation->count];
  Vector each = comparable(arena, &elements.values, total);
  Vector sought = comparable(arena, &invocation->operands[1], invocation->count);
  sought =
      vector_take(arena, &sought, element_rows(arena, elements.offsets, invocation->count), total);
  const uint8_t *equal = compare_vectors(arena, RELATION_EQUAL, false, &each, &sought, total);
  return mask_except(arena, equal, elements.values.nulls, total);
}

/* The index of each row's first match, or NO_ELEMENT. */
static const uint32_t *first_matches(Invocation *invocation, Elements elements) {
  const uint8_t *mask = matches(invocation, elements);
  uint32_t *indices = ARENA_NEW(invocation->arena, uint32_t, invocation->count);
  for (uint32_t row = 0; row < invocation->count; row++) {
    const uint8_t *start = mask + elements.offsets[row];
    const uint8_t *found = memchr(start, 1, elements.offsets[row + 1] - elements.offsets[row]);
    indices[row] = found == NULL ? NO_ELEMENT : (uint32_t)(found - start);
  }
  return indices;
}

static void contains_kernel(Invocation *invocation) {
  Elements elements = operand_elements(invocation, 0);
  const uint32_t *indices = first_matches(invocation, elements);
  const uint8_t *nulls = elements.values.nulls;
  uint8_t *found = invocation_output(invocation, STORAGE_BOOL);
  for (uint32_t row = 0; row < invocation->count; row++) {
    uint32_t first = elements.offsets[row];
    found[row] = indices[row] != NO_ELEMENT;
    if (!found[row] && nulls != NULL &&
        mask_any(nulls + first, elements.offsets[row + 1] - first)) {
      invocation_set_null(invocation, row);
    }
  }
}

static void position_kernel(Invocation *invocation) {
  const uint32_t *indices = first_matches(invocation, operand_elements(invocation, 0));
  int64_t *positions = invocation_output(invocation, STORAGE_INT64);
  for (uint32_t row = 0; row < invocation->count; row++) {
    positions[row] = indices[row] == NO_ELEMENT ? 0 : (int64_t)indices[row] + 1;
  }
}

static void remove_kernel(Invocation *invocation) {
  Elements elements = operand_elements(invocation, 0);
  const uint8_t *mask = matches(invocation, elements);
  Choice kept =
      choice_start(invocation->arena, invocation->count, elements.offsets[invocation->count]);
  for (uint32_t row = 0; row < invocation->count; row++) {
    for (uint32_t i = elements.offsets[row]; i < elements.offsets[row + 1]; i++) {
      if (!mask[i]) {
        choice_add(&kept, i);
      }
    }
    choice_end_row(&kept, row);
  }
  invocation_return_arrays(invocation, choice_take(invocation->arena, &kept, &elements.values));
}

static void map_value_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  uint32_t count = invocation->count;
  Vector keys = unpack_map(arena, &invocation->operands[0], count, 0);
  Vector values = unpack_map(arena, &invocation->operands[0], count, 1);
  const uint32_t *indices = first_matches(invocation, unpack_elements(arena, &keys, count));
  invocation_return(invocation, unpack_element(arena, &values, count, indices));
}

/* The functions that search a collection for their second argument. */
enum {
  CONTAINS,
  POSITION,
  REMOVE,
  MAP_VALUE
};

static void prepare_search(Call *call) {
  static const Kernel kernels[] = {contains_kernel, position_kernel, remove_kernel,
                                   map_value_kernel};
  Type collection = require_argument(call, 0, call->variant == MAP_VALUE ? TYPE_MAP : TYPE_ARRAY);
  require_alike(call, collection.children[0], argument_type(call, 1));
  Type results[] = {{.kind = TYPE_BOOLEAN},
                    {.kind = TYPE_LONG},
                    collection,
                    collection.children[collection.child_count - 1]};
  require_alike(call, results[call->variant], call->expr.type);
  call->kernel = kernels[call->variant];
}

const Function access_functions[] = {
    {"field", 2, prepare_field, 0},
    {"array_size", 1, prepare_size, 0},
    {"element", 2, prepare_element, 0},
    {"element_at", 2, prepare_element, FROM_ONE},
    {"try_element_at", 2, prepare_element, FROM_ONE | LENIENT},
    {"array_contains", 2, prepare_search, CONTAINS},
    {"array_position", 2, prepare_search, POSITION},
    {"array_remove", 2, prepare_search, REMOVE},
    {"map_value", 2, prepare_search, MAP_VALUE},
    {0},
};
