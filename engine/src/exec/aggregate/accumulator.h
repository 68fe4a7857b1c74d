/* An accumulator keeps one aggregate function's state for every group, in arrays by group id. A
 * state of all zeros is that of no rows. */
#ifndef SERAC_EXEC_AGGREGATE_ACCUMULATOR_H
#define SERAC_EXEC_AGGREGATE_ACCUMULATOR_H

#include "base/buffer.h"
#include "exec/aggregate/addition.h"
#include "exec/aggregate/aggregate_call.h"

enum {
  ACCUMULATOR_ARRAYS = 5,
  PIECE_ALIGNMENT = 8
};

/* An element per group. It may stop short of the last groups, whose elements are then zeros. */
typedef struct {
  Buffer bytes;
  size_t width;
} GroupArray;

/* The groups whose results are wanted. */
typedef struct {
  Arena *arena;
  uint32_t first;
  uint32_t count;
  const int64_t *row_counts; /* theirs, if any aggregate function is a COUNT */
  uint32_t column;           /* which of the aggregate function's */
} GroupRange;

typedef struct Accumulator Accumulator;

/* Is shown the pieces of a state: the strings and lists that it points to. */
typedef struct Visitor {
  /* Returns where the piece lies from now on. */
  void *(*visit)(struct Visitor *self, void *piece, size_t size);
  bool moves; /* the old addresses are dead, and the new ones have no room to spare */
} Visitor;

/* What a kind of aggregate function does. A result may point into the state. */
typedef struct {
  void (*add)(Accumulator *self, Grouping *rows, const Vector *arguments);
  Vector (*result)(Accumulator *self, GroupRange groups);
  /* Shows a group's pieces, each before any that it points to. NULL if states are plain bytes. */
  void (*visit)(Accumulator *self, uint32_t group, Visitor *visitor);
  uint8_t room_arrays; /* a bit for each array of accumulator_own_string's, which is no state */
} AccumulatorFunctions;

struct Accumulator {
  const AccumulatorFunctions *functions;
  const AggregateCall *aggregate;
  bool has_keys;
  GroupArray arrays[ACCUMULATOR_ARRAYS]; /* each kind says what they hold; unused ones stay empty */
  Arena strings;                         /* and small lists */
  Buffer large_lists;                    /* the address of each, an allocation of its own */
  size_t large_bytes;                    /* of them all */
  size_t longest_list_bytes;
  UInt128 total_bound;   /* no sum has ever been larger in magnitude */
  uint64_t recent_bound; /* nor is any 64-bit part of one now */
};

extern const AccumulatorFunctions COUNT_FUNCTIONS;
extern const AccumulatorFunctions LONG_SUM_FUNCTIONS;
extern const AccumulatorFunctions DOUBLE_SUM_FUNCTIONS;
extern const AccumulatorFunctions DECIMAL_SUM_FUNCTIONS;
extern const AccumulatorFunctions CHECKED_SUM_FUNCTIONS;
extern const AccumulatorFunctions EXTREME_FUNCTIONS;
extern const AccumulatorFunctions PICK_FUNCTIONS;
extern const AccumulatorFunctions BIT_FUNCTIONS;
extern const AccumulatorFunctions MOMENT_FUNCTIONS;
extern const AccumulatorFunctions COLLECT_FUNCTIONS;
extern const AccumulatorFunctions FREQUENCY_FUNCTIONS;
extern const AccumulatorFunctions QUANTILE_FUNCTIONS;
extern const AccumulatorFunctions CARDINALITY_FUNCTIONS;
extern const AccumulatorFunctions PIVOT_FUNCTIONS;

/* Starts with no groups. The aggregate function is not copied. */
void accumulator_init(Accumulator *self, Context *context, const AggregateCall *aggregate,
                      bool has_keys);

/* About how many bytes the groups take. */
size_t accumulator_bytes(const Accumulator *self);

/* The bytes that it has allocated. */
size_t accumulator_footprint(const Accumulator *self);

/* The bytes of a group's pieces, each rounded up to PIECE_ALIGNMENT. */
size_t accumulator_piece_bytes(Accumulator *self, uint32_t group);

/* Drops the groups and keeps most of their memory. */
void accumulator_clear(Accumulator *self);

/* Drops the groups and frees their memory. The accumulator can be used again. */
void accumulator_release(Accumulator *self);

/* Copies a long string into memory that `rooms` keeps for a group, and that the group's next
 * string reuses if it can. */
void accumulator_own_string(Accumulator *self, GroupArray *rooms, uint32_t group,
                            StringView *string);

/* Moves a list to a room of `new_size` bytes. A large list's old room is freed, and a small one's
 * lasts as long as the groups. */
void *accumulator_grow_list(Accumulator *self, void *items, size_t old_size, size_t new_size);

/* Shows a visitor a string, if it is long. */
static inline void visit_string(Visitor *visitor, StringView *string) {
  if (string->size > STRING_INLINE_BYTES) {
    string->pointer = visitor->visit(visitor, (void *)string->pointer, string->size);
  }
}

/* The storage that holds every value of a type. */
static inline Storage widest_storage(Type type) {
  return type_is_wide_decimal(type) ? STORAGE_INT128 : type_storage(type);
}

/* The first `count` rows, flat and in the widest storage. */
static inline Vector widest_vector(Arena *arena, const Vector *vector, uint32_t count) {
  return type_is_wide_decimal(vector->type) ? vector_widen(arena, vector, count)
                                            : vector_flatten(arena, vector, count);
}

/* Integers as a flat vector of an integer type. */
Vector narrowed_integers(Arena *arena, Type type, const int64_t *values, const uint8_t *nulls,
                         uint32_t count);

/* Grows an array with zeros to hold at least `count` elements, and returns it. */
void *group_array(GroupArray *array, size_t width, size_t count);

/* group_array, by type. */
#define GROUP_ARRAY(array, type, count) ((type *)group_array(array, sizeof(type), count))

/* Raises if a decimal sum that is checked at the end, and has overflowed, is in ANSI mode. */
void decimal_sum_overflowed(Context *context, const AggregateCall *aggregate, Int128 sum,
                            int64_t carries);

/* Decimals as a flat vector, 64 bits wide if they all fit. */
Vector narrowest_decimals(Arena *arena, Type type, const Int128 *values, const uint8_t *nulls,
                          uint32_t count);

#endif
