/* CARDINALITY: HyperLogLog++ (Heule, Nunkesser and Hall), always dense, as Spark's is. */
#include "exec/aggregate/cardinality.h"

#include <math.h>

#include "exec/aggregate/accumulator.h"
#include "vector/integers.h"

enum {
  REGISTERS, /* a byte each, for all that the words have room for */
  REGISTER_BITS = 6,
  NEIGHBOURS = 6 /* the raw estimates whose biases are averaged */
};

static void merge_words(const AggregateCall *aggregate, const Grouping *rows, const Vector *columns,
                        uint8_t *sketches) {
  size_t size = sketch_bytes(aggregate->index_bits);
  for (uint32_t word = 0; word < aggregate_arguments(aggregate); word++) {
    const int64_t *words = vector_integers(rows->arena, &columns[word], rows->count).values;
    for (size_t i = 0; i < rows->count; i++) {
      uint8_t *next = sketches + size * rows->ids[i] + (size_t)word * REGISTERS_PER_WORD;
      uint64_t bits = (uint64_t)words[i] & ((1ULL << REGISTER_BITS * REGISTERS_PER_WORD) - 1);
      for (; bits != 0; bits >>= REGISTER_BITS, next++) {
        *next = MAX(*next, (uint8_t)(bits & ((1 << REGISTER_BITS) - 1)));
      }
    }
  }
}

static void cardinality_add(Accumulator *self, Grouping *rows, const Vector *arguments) {
  size_t size = sketch_bytes(self->aggregate->index_bits);
  uint8_t *sketches = group_array(&self->arrays[REGISTERS], size, rows->group_count);
  if (self->aggregate->merges) {
    merge_words(self->aggregate, rows, arguments, sketches);
    return;
  }
  uint32_t bits = self->aggregate->index_bits;
  Integers hashes = vector_integers(rows->arena, arguments, rows->count);
  for (size_t i = 0; i < rows->count; i++) {
    if (hashes.nulls == NULL || !hashes.nulls[i]) {
      uint64_t hash = (uint64_t)hashes.values[i];
      uint8_t *held = sketches + size * rows->ids[i] + (hash >> (64 - bits));
      uint8_t rank = (uint8_t)(__builtin_clzll(hash << bits | 1ULL << (bits - 1)) + 1);
      *held = MAX(*held, rank);
    }
  }
}

/* The table is not quite sorted, so this probes exactly where Java's binary search does. */
static int find_estimate(const double *estimates, int count, double raw) {
  int low = 0;
  for (int high = count - 1; low <= high;) {
    int middle = (low + high) / 2;
    if (estimates[middle] == raw) {
      return middle;
    }
    if (estimates[middle] < raw) {
      low = middle + 1;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

static double bias_of(const AggregateCall *aggregate, double raw) {
  int count = (int)aggregate->parameter_count / 2;
  const double *estimates = aggregate->parameters + 1;
  int low = MAX(find_estimate(estimates, count, raw) - NEIGHBOURS + 1, 0);
  int high = MIN(low + NEIGHBOURS, count);
  while (high < count && fabs(raw - estimates[high]) < fabs(raw - estimates[low])) {
    low++;
    high++;
  }
  double sum = 0;
  for (int i = low; i < high; i++) {
    sum += estimates[count + i];
  }
  return sum / (high - low);
}

static int64_t estimate(const AggregateCall *aggregate, const uint8_t *registers) {
  static const double small_alphas[] = {0.673, 0.697, 0.709};
  double count = 1 << aggregate->index_bits;
  double harmonic = 0;
  double zeros = 0;
  for (size_t i = 0; i < (size_t)count; i++) {
    harmonic += 1 / (double)(1ULL << registers[i]);
    zeros += registers[i] == 0;
  }
  size_t step = aggregate->index_bits - LEAST_INDEX_BITS;
  double alpha = step < COUNT_OF(small_alphas) ? small_alphas[step] : 0.7213 / (1 + 1.079 / count);
  double raw = alpha * count * count / harmonic;
  if (zeros > 0) {
    double linear = count * log(count / zeros);
    if (linear <= aggregate->parameters[0] || raw <= 2.5 * count) {
      return llround(linear);
    }
  }
  return llround(raw < 5 * count ? raw - bias_of(aggregate, raw) : raw);
}

static int64_t pack_word(const uint8_t *registers) {
  uint64_t word = 0;
  for (size_t i = 0; i < REGISTERS_PER_WORD; i++) {
    word |= (uint64_t)registers[i] << (REGISTER_BITS * i);
  }
  return (int64_t)word;
}

static Vector cardinality_result(Accumulator *self, GroupRange groups) {
  const AggregateCall *aggregate = self->aggregate;
  size_t size = sketch_bytes(aggregate->index_bits);
  const uint8_t *sketches =
      group_array(&self->arrays[REGISTERS], size, groups.first + groups.count);
  int64_t *values = ARENA_NEW(groups.arena, int64_t, groups.count);
  for (size_t i = 0; i < groups.count; i++) {
    const uint8_t *registers = sketches + size * (groups.first + i);
    values[i] = aggregate->finishes
                    ? estimate(aggregate, registers)
                    : pack_word(registers + (size_t)groups.column * REGISTERS_PER_WORD);
  }
  return vector_flat(aggregate->type, values, NULL);
}

const AccumulatorFunctions CARDINALITY_FUNCTIONS = {.add = cardinality_add,
                                                    .result = cardinality_result};
