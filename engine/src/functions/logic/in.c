/* IN with a list of literals. A short list is a run of comparisons; a long one is hashed. */
#include <math.h>
#include <xxhash.h>

#include "expr/kernel.h"
#include "expr/mask.h"
#include "functions/logic/compare.h"

enum {
  LONGEST_SHORT_LIST = 8
};

/* Any value in 16 bytes. Equal numbers have equal words, and strings are their views. */
typedef StringView Key;

typedef struct {
  const Vector **members; /* the literals that are not null */
  uint32_t count;
  bool has_null;
  Key *keys;       /* of the members, for a long list */
  uint32_t *slots; /* open addressing: one more than a member's number, or zero */
  uint32_t shift;  /* from a hash to its first slot */
} List;

ALWAYS_INLINE Key key_of_real(double value) {
  double normal = isnan(value) ? NAN : value + 0.0;
  return (Key){.words = {load64(&normal), 0}};
}

ALWAYS_INLINE Key key_of_integer(Int128 value) {
  return (Key){.words = {(uint64_t)value, (uint64_t)(value >> 64)}};
}

ALWAYS_INLINE Key key_of(Storage storage, const void *value) {
  switch (storage) {
  case STORAGE_BOOL:
    return key_of_integer(OPERAND_BOOL(value));
  case STORAGE_INT32:
    return key_of_integer(OPERAND_INT32(value));
  case STORAGE_INT64:
    return key_of_integer(OPERAND_INT64(value));
  case STORAGE_INT128:
    return key_of_integer(OPERAND_INT128(value));
  case STORAGE_FLOAT:
    return key_of_real(OPERAND_FLOAT(value));
  case STORAGE_DOUBLE:
    return key_of_real(OPERAND_DOUBLE(value));
  default:
    return *OPERAND_STRING(value);
  }
}

/* The slot that holds the key, or the empty one where it would go. */
ALWAYS_INLINE uint32_t *find_slot(const List *list, bool is_string, const Key *key) {
  static const uint64_t spread = 0x9E3779B97F4A7C15;
  uint64_t rest = is_string && key->size > STRING_INLINE_BYTES
                      ? XXH3_64bits(key->pointer, key->size)
                      : key->words[1];
  uint64_t mixed = key->words[0] + rest * spread;
  uint64_t slot = (mixed ^ mixed >> 32) * spread >> list->shift;
  for (; list->slots[slot] != 0; slot = (slot + 1) & UINT64_MAX >> list->shift) {
    const Key *member = &list->keys[list->slots[slot] - 1];
    if (is_string ? string_equal(member, key) : memcmp(member, key, sizeof *key) == 0) {
      break;
    }
  }
  return &list->slots[slot];
}

static const uint8_t *look_up(Invocation *invocation, const List *list) {
  Vector operand = invocation->operands[0];
  uint8_t *found = invocation_output(invocation, STORAGE_BOOL);
  for (uint32_t i = 0, count = invocation->count; i < count; i++) {
    Key key = key_of(operand.storage, vector_value(&operand, i));
    found[i] = *find_slot(list, operand.storage == STORAGE_STRING, &key) != 0;
  }
  return found;
}

static const uint8_t *compare_each(Invocation *invocation, const List *list) {
  Arena *arena = invocation->arena;
  const uint8_t *found = NULL;
  for (uint32_t i = 0; i < list->count; i++) {
    const uint8_t *equal = compare_vectors(arena, RELATION_EQUAL, false, &invocation->operands[0],
                                           list->members[i], invocation->count);
    found = mask_or(arena, found, equal, invocation->count);
  }
  return found != NULL ? found : mask_filled(arena, false, invocation->count);
}

static void in_kernel(Invocation *invocation) {
  const List *list = invocation->call->state;
  const uint8_t *found =
      list->slots != NULL ? look_up(invocation, list) : compare_each(invocation, list);
  Vector *result = &invocation->result;
  result->storage = STORAGE_BOOL;
  result->values = found;
  if (list->has_null) {
    const uint8_t *missing = mask_not(invocation->arena, found, invocation->count);
    result->nulls = mask_or(invocation->arena, result->nulls, missing, invocation->count);
  }
}

/* The table is at most a quarter full, so most misses end at their first slot. */
static void hash_members(Context *context, List *list) {
  uint32_t bits = bit_width(list->count) + 2;
  list->shift = 64 - bits;
  list->slots = CONTEXT_NEW(context, uint32_t, (size_t)1 << bits);
  list->keys = CONTEXT_NEW(context, Key, list->count);
  for (uint32_t i = 0; i < list->count; i++) {
    const Vector *member = list->members[i];
    list->keys[i] = key_of(member->storage, member->values);
    *find_slot(list, member->storage == STORAGE_STRING, &list->keys[i]) = i + 1;
  }
}

static void prepare_in(Call *call) {
  call_require(call, call->expr.type.kind == TYPE_BOOLEAN);
  List *list = CONTEXT_NEW(call->context, List, 1);
  list->members = CONTEXT_NEW(call->context, const Vector *, call->expr.argument_count);
  for (uint32_t i = 1; i < call->expr.argument_count; i++) {
    const Expr *member = call->expr.arguments[i];
    call_require(call,
                 member->kind == EXPR_LITERAL && types_match(member->type, argument_type(call, 0)));
    if (vector_is_null(&member->literal, 0)) {
      list->has_null = true;
    } else {
      list->members[list->count++] = &member->literal;
    }
  }
  if (list->count > LONGEST_SHORT_LIST) {
    hash_members(call->context, list);
  }
  call->state = list;
  call->operand_count = 1;
  call->kernel = in_kernel;
}

const Function in_functions[] = {
    {"in", 0, prepare_in, .meaning = MEANS_IN},
    {0},
};
