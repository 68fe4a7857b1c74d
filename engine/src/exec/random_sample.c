#include "exec/random_sample.h"

#include "base/buffer.h"
#include "exec/copies.h"
#include "exec/xorshift.h"
#include "vector/selection.h"

enum {
  WELL_WORDS = 624,
  DRAWS_PER_MEAN = 1000
};

/* WELL19937c, by Panneton, L'Ecuyer and Matsumoto. */
typedef struct {
  uint32_t words[WELL_WORDS];
  uint32_t index;
} Well;

typedef struct {
  Operator base;
  Operator *input;
  uint32_t seeds;
  bool is_seeded;
  uint64_t state;
  double lower;
  double upper;
} Bernoulli;

typedef struct {
  Operator base;
  Operator *input;
  uint32_t seeds;
  uint64_t *counts; /* NULL until the generator is seeded */
  Well well;
  double mean;
  double zero_chance;
  PendingCopies pending;
} Poisson;

static bool bernoulli_step(Operator *base, Batch *batch) {
  Bernoulli *self = (Bernoulli *)base;
  const Batch *input = operator_relay(base, self->input);
  if (input == NULL) {
    return false;
  }
  uint64_t state = self->is_seeded
                       ? self->state
                       : input_read_number(base->context, self->seeds, "a sample's seed");
  uint8_t *mask = ARENA_NEW(&base->scratch, uint8_t, input->row_count);
  for (uint32_t i = 0; i < input->row_count; i++) {
    double draw = xorshift_double(&state);
    mask[i] = (draw >= self->lower) & (draw < self->upper);
  }
  self->state = state;
  self->is_seeded = true;
  uint32_t *rows = ARENA_NEW(&base->scratch, uint32_t, input->row_count);
  *batch = (Batch){input->columns, input->column_count,
                   selection_from_mask(mask, input->selection, input->row_count, rows), rows};
  return true;
}

Operator *bernoulli_sample_create(Operator *input, uint32_t seeds, double lower, double upper) {
  Bernoulli *self = operator_create(input->execution, sizeof *self, input->schema, bernoulli_step);
  self->input = input;
  self->seeds = seeds;
  self->lower = lower;
  self->upper = upper;
  return &self->base;
}

/* Spreads a seed over the words as Commons Math does, whose shift keeps the sign. */
static void well_seed(Well *well, uint64_t seed) {
  well->words[0] = (uint32_t)(seed >> 32);
  well->words[1] = (uint32_t)seed;
  for (uint32_t i = 2; i < WELL_WORDS; i++) {
    uint32_t earlier = well->words[i - 2];
    well->words[i] = 1812433253U * (earlier ^ (uint32_t)((int32_t)earlier >> 30)) + i;
  }
}

static uint32_t *well_word(Well *well, uint32_t offset) {
  return &well->words[(well->index + offset) % WELL_WORDS];
}

static uint32_t well_next(Well *well) {
  const uint32_t top = 1U << 31;
  uint32_t *current = well_word(well, 0);
  uint32_t *last = well_word(well, WELL_WORDS - 1);
  uint32_t *before_last = well_word(well, WELL_WORDS - 2);
  uint32_t near = *well_word(well, 70);
  uint32_t far = *well_word(well, 449);
  uint32_t first = *current ^ *current << 25 ^ near ^ near >> 27;
  uint32_t second = *well_word(well, 179) >> 9 ^ far ^ far >> 1;
  *current = first ^ second;
  *last = ((*last & top) | (*before_last & ~top)) ^ first << 9 ^ second << 21 ^ *current >> 21;
  well->index = (well->index + WELL_WORDS - 1) % WELL_WORDS;
  uint32_t tempered = *last ^ (*last << 7 & 0xE46E1700);
  return tempered ^ (tempered << 15 & 0x9B868000);
}

static uint64_t draw_count(Poisson *self) {
  uint64_t count = 0;
  for (double product = 1; (double)count < DRAWS_PER_MEAN * self->mean; count++) {
    uint64_t high = well_next(&self->well) >> 6;
    product *= (double)(int64_t)(high << 26 | well_next(&self->well) >> 6) * 0x1p-52;
    if (product < self->zero_chance) {
      break;
    }
  }
  return count;
}

static bool poisson_step(Operator *base, Batch *batch) {
  Poisson *self = (Poisson *)base;
  if (copies_are_done(&self->pending)) {
    const Batch *input = operator_relay(base, self->input);
    if (input == NULL) {
      return false;
    }
    if (self->counts == NULL) {
      well_seed(&self->well, input_read_number(base->context, self->seeds, "a sample's seed"));
    }
    self->counts =
        context_reallocate(base->context, self->counts, sizeof(uint64_t) * input->row_count);
    for (uint32_t i = 0; i < input->row_count; i++) {
      self->counts[i] = draw_count(self);
    }
    self->pending = copies_start(input, self->counts);
  }
  Copies copies = copies_next(&self->pending, &base->scratch, base->execution->batch_rows);
  Vector *columns = ARENA_NEW(&base->scratch, Vector, base->schema.count);
  for (uint32_t i = 0; i < base->schema.count; i++) {
    columns[i] =
        vector_take(&base->scratch, &self->pending.batch->columns[i], copies.rows, copies.count);
  }
  *batch = (Batch){columns, base->schema.count, copies.count, NULL};
  return true;
}

Operator *poisson_sample_create(Operator *input, uint32_t seeds, double mean, double zero_chance) {
  Poisson *self = operator_create(input->execution, sizeof *self, input->schema, poisson_step);
  self->input = input;
  self->seeds = seeds;
  self->mean = mean;
  self->zero_chance = zero_chance;
  return &self->base;
}
