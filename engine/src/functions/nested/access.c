/* Functions that look into structs, arrays and maps. */
#include "expr/mask.h"
#include "functions/nested/collections.h"
#include "functions/nested/search.h"

/* Not a kernel, so that a field that is a dictionary stays one. */
static Vector field(Call *call, Arena *arena, const Batch *batch) {
  Vector structs = expr_evaluate_columnar(call->expr.arguments[0], arena, batch);
  Vector values = struct_field(arena, &structs, batch->row_count, load32(call->state));
  values.type = call->expr.type;
  return values;
}

static void prepare_field(Call *call) {
  Type parent = require_argument(call, 0, TYPE_STRUCT);
  require_argument(call, 1, TYPE_INT);
  call_require(call, call->expr.arguments[1]->kind == EXPR_LITERAL);
  call->state = call->expr.arguments[1]->literal.values;
  call_require(call, load32(call->state) < parent.child_count);
  require_alike(call, parent.children[load32(call->state)], call->expr.type);
  call->evaluate = field;
}

static void size_kernel(Invocation *invocation) {
  invocation->result.storage = STORAGE_INT32;
  invocation->result.values =
      array_lengths(invocation->arena, &invocation->operands[0], invocation->count);
}

static void prepare_size(Call *call) {
  require_argument(call, 0, TYPE_ARRAY);
  call_require(call, call->expr.type.kind == TYPE_INT);
  use_nested_kernel(call, size_kernel);
}

/* The variants of "element": how it counts, and whether an index past the end is only a null. */
enum {
  FROM_ONE = 1,
  LENIENT = 2
};

static void element_kernel(Invocation *invocation) {
  int variant = invocation->call->variant;
  uint32_t *indices = ARENA_NEW(invocation->arena, uint32_t, invocation->count);
  const uint32_t *lengths =
      array_lengths(invocation->arena, &invocation->operands[0], invocation->count);
  invocation_output(invocation, STORAGE_BOOL); /* for a failure to write to */
  for (uint32_t row = 0; row < invocation->count; row++) {
    int64_t length = lengths[row];
    int64_t given = operand_integer(invocation, 1, row);
    int64_t index = !(variant & FROM_ONE) ? given : given < 0 ? length + given : given - 1;
    bool inside = index >= 0 && index < length;
    indices[row] = inside ? (uint32_t)index : NO_ELEMENT;
    if (!inside && (given == 0 || !(variant & LENIENT))) {
      invocation_fail(invocation, row);
    }
  }
  invocation_return(invocation, array_element(invocation->arena, &invocation->operands[0],
                                              invocation->count, indices));
}

static void prepare_element(Call *call) {
  require_alike(call, require_argument(call, 0, TYPE_ARRAY).children[0], call->expr.type);
  Storage index = type_storage(argument_type(call, 1));
  call_require(call, index == STORAGE_INT32 || index == STORAGE_INT64);
  use_nested_kernel(call, element_kernel);
}

/* Seeks each row's second operand in its array. */
static Found search_operand(Invocation *invocation, const Vector *arrays) {
  return search_arrays(invocation->arena, (SearchCache *)invocation->call->state, arrays,
                       invocation->count, (Elements){NULL, invocation->operands[1]});
}

static void contains_kernel(Invocation *invocation) {
  Found found = search_operand(invocation, &invocation->operands[0]);
  uint8_t *contains = invocation_output(invocation, STORAGE_BOOL);
  for (uint32_t row = 0; row < invocation->count; row++) {
    contains[row] = found.indices[row] != NO_ELEMENT;
    if (found.holds_null != NULL && found.holds_null[row] && !contains[row]) {
      invocation_set_null(invocation, row);
    }
  }
}

static void position_kernel(Invocation *invocation) {
  const uint32_t *indices = search_operand(invocation, &invocation->operands[0]).indices;
  int64_t *positions = invocation_output(invocation, STORAGE_INT64);
  for (uint32_t row = 0; row < invocation->count; row++) {
    positions[row] = indices[row] == NO_ELEMENT ? 0 : (int64_t)indices[row] + 1;
  }
}

/* Seeks each element in an array of only the unwanted value. */
static void remove_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  uint32_t count = invocation->count;
  Elements elements = operand_elements(invocation, 0);
  Vector unwanted = singletons_of(arena, invocation->result.type, &invocation->operands[1], count);
  uint8_t *kept = mask_of_absent(arena, search_arrays(arena, NULL, &unwanted, count, elements),
                                 elements.offsets[count]);
  invocation_return_arrays(invocation, elements_where(arena, elements, count, kept));
}

static void map_value_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  uint32_t count = invocation->count;
  Vector keys = map_part(arena, &invocation->operands[0], count, 0);
  Vector values = map_part(arena, &invocation->operands[0], count, 1);
  invocation_return(
      invocation, array_element(arena, &values, count, search_operand(invocation, &keys).indices));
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
  call->state = search_cache_create(call->context, call->expr.arguments[0]->kind == EXPR_LITERAL);
  use_nested_kernel(call, kernels[call->variant]);
}

const Function access_functions[] = {
    {"field", 2, prepare_field},
    {"array_size", 1, prepare_size},
    {"element", 2, prepare_element},
    {"element_at", 2, prepare_element, FROM_ONE},
    {"try_element_at", 2, prepare_element, FROM_ONE | LENIENT},
    {"array_contains", 2, prepare_search, CONTAINS},
    {"array_position", 2, prepare_search, POSITION},
    {"array_remove", 2, prepare_search, REMOVE},
    {"map_value", 2, prepare_search, MAP_VALUE},
    {0},
};
