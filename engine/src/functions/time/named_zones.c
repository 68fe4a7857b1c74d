/* Between instants and local times, in a zone that each row names.
 *
 * The arguments are a timestamp, a name, and an expression for the rules of that name, which the
 * host computes and which is null for a wrong one. It is evaluated once for each name. The call is
 * deferred: Spark is left the rows with a wrong name, and those that overflow. */
#include "expr/mask.h"
#include "functions/time/zone.h"
#include "vector/hash.h"

enum {
  SLOT_COUNT = 2048,
  MOST_NAMES = SLOT_COUNT / 2,
  LONGEST_NAME = 64
};

/* The variants. */
enum {
  TO_LOCAL,
  FROM_LOCAL
};

/* A name that has been seen. The rules of a wrong one are NULL. */
typedef struct {
  StringView name;
  Zone zone;
} Known;

typedef struct {
  Known *slots[SLOT_COUNT];
  uint32_t count;
  Arena memory;
} Directory;

static Text keep(Directory *directory, Text bytes) {
  return (Text){memcpy(ARENA_NEW(&directory->memory, uint8_t, bytes.size), bytes.data, bytes.size),
                bytes.size};
}

static Known *learn(Call *call, Arena *arena, Batch row, const StringView *name) {
  Directory *directory = (Directory *)call->state;
  Vector rules = expr_evaluate(call->expr.arguments[2], arena, &row);
  Known *known = arena_allocate(&directory->memory, sizeof *known);
  *known = (Known){text_view(keep(directory, text_of(name)))};
  if (!vector_is_null(&rules, 0)) {
    known->zone = zone_of_rules(call, keep(directory, text_of(vector_value(&rules, 0))));
  }
  directory->count++;
  return known;
}

/* The slot that holds a name, or the empty one where it belongs. */
ALWAYS_INLINE Known **find_slot(Directory *directory, const StringView *name, uint32_t hash) {
  for (size_t index = hash;; index++) {
    Known **slot = &directory->slots[index % SLOT_COUNT];
    if (*slot == NULL || string_equal(&(*slot)->name, name)) {
      return slot;
    }
  }
}

ALWAYS_INLINE bool shift(const Call *call, Known *known, int64_t timestamp, int64_t *result) {
  if (known == NULL || known->zone.rules == NULL) {
    return false;
  }
  int64_t seconds = call->variant == TO_LOCAL ? zone_local(&known->zone, seconds_of(timestamp))
                                              : zone_instant(&known->zone, seconds_of(timestamp));
  return row_gives(result, micros_of(seconds, fraction_of(timestamp))) == ROW_VALUE;
}

static Vector shift_by_names(Call *call, Arena *arena, const Batch *batch) {
  Directory *directory = (Directory *)call->state;
  uint32_t count = batch->row_count;
  Vector times = expr_evaluate(call->expr.arguments[0], arena, batch);
  Vector names = expr_evaluate(call->expr.arguments[1], arena, batch);
  const uint8_t *nulls = mask_or(arena, mask_of_nulls(arena, &times, count),
                                 mask_of_nulls(arena, &names, count), count);
  const uint32_t *hashes = hash_vectors(arena, &names, 1, count);
  int64_t *results = arena_allocate_zeroed(arena, sizeof *results * count);
  for (uint32_t row = 0; row < count; row++) {
    if (nulls != NULL && nulls[row]) {
      continue;
    }
    const StringView *name = vector_value(&names, row);
    Known **slot = find_slot(directory, name, hashes[row]);
    if (*slot == NULL && directory->count < MOST_NAMES && name->size <= LONGEST_NAME) {
      *slot = learn(call, arena, batch_select(arena, batch, row, 1), name);
    }
    if (!shift(call, *slot, OPERAND_INT64(vector_value(&times, row)), &results[row])) {
      call_fail(call, arena, batch, row, times);
    }
  }
  return vector_flat(call->expr.type, results, nulls);
}

static void prepare_named(Call *call) {
  call_require(call, call->expr.mode == EVAL_ANSI);
  Directory *directory = CONTEXT_NEW(call->context, Directory, 1);
  *directory = (Directory){.memory.context = call->context};
  call->state = directory;
  call->evaluate = shift_by_names;
}

const Function named_zone_functions[] = {
    {"to_local_by_name", 3, prepare_named, TO_LOCAL, .signature = "lss:l"},
    {"from_local_by_name", 3, prepare_named, FROM_LOCAL, .signature = "lss:l"},
    {0},
};
