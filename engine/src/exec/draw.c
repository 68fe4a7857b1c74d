#include "exec/draw.h"

#include <math.h>

#include "base/buffer.h"
#include "exec/twister.h"
#include "exec/xorshift.h"
#include "expr/evaluation.h"

enum {
  UUID_CHARACTERS = 36
};

typedef struct {
  Operator base;
  Operator *input;
  DrawKind kind;
  uint32_t seeds;
  bool is_seeded;
  uint64_t state;
  Twister twister;
} Draw;

static const Type TYPES[] = {[DRAW_ROW_ID] = {.kind = TYPE_LONG},
                             [DRAW_PARTITION] = {.kind = TYPE_INT},
                             [DRAW_UNIFORM] = {.kind = TYPE_DOUBLE},
                             [DRAW_NORMAL] = {.kind = TYPE_DOUBLE},
                             [DRAW_UUID] = {.kind = TYPE_STRING}};

/* Marsaglia's polar method. */
static double next_normal(uint64_t *state) {
  for (;;) {
    double x = 2 * xorshift_double(state) - 1;
    double y = 2 * xorshift_double(state) - 1;
    double square = x * x + y * y;
    if (square > 0 && square < 1) {
      return x * sqrt(-2 * log(square) / square);
    }
  }
}

static void write_digits(uint8_t *text, uint64_t bits, uint32_t count) {
  for (uint32_t i = count; i-- > 0; bits >>= 4) {
    text[i] = (uint8_t) "0123456789abcdef"[bits & 15];
  }
}

/* Of version 4. */
static StringView next_uuid(Twister *twister, uint8_t *text) {
  uint64_t high = (twister_next(twister) & ~0xF000ULL) | 0x4000;
  uint64_t low = (twister_next(twister) & ~(1ULL << 62)) | 1ULL << 63;
  memset(text, '-', UUID_CHARACTERS);
  write_digits(text, high >> 32, 8);
  write_digits(text + 9, high >> 16, 4);
  write_digits(text + 14, high, 4);
  write_digits(text + 19, low >> 48, 4);
  write_digits(text + 24, low, 12);
  return string_view(text, UUID_CHARACTERS);
}

/* Only live rows take a value, at their own positions. */
static Vector draw_column(Draw *self, const Batch *rows) {
  Arena *arena = &self->base.scratch;
  bool is_text = self->kind == DRAW_UUID;
  size_t width = is_text ? sizeof(StringView) : sizeof(uint64_t);
  void *values = arena_allocate_zeroed(arena, width * batch_extent(rows));
  uint8_t *texts = arena_allocate(arena, is_text ? (size_t)UUID_CHARACTERS * rows->row_count : 0);
  for (uint32_t i = 0; i < rows->row_count; i++) {
    uint32_t at = batch_position(rows, i);
    switch (self->kind) {
    case DRAW_ROW_ID:
      ((uint64_t *)values)[at] = self->state++;
      break;
    case DRAW_PARTITION:
      ((uint32_t *)values)[at] = (uint32_t)self->state;
      break;
    case DRAW_UNIFORM:
      ((double *)values)[at] = xorshift_double(&self->state);
      break;
    case DRAW_NORMAL:
      ((double *)values)[at] = next_normal(&self->state);
      break;
    case DRAW_UUID:
      ((StringView *)values)[at] = next_uuid(&self->twister, texts + (size_t)UUID_CHARACTERS * i);
      break;
    }
  }
  return vector_flat(TYPES[self->kind], values, NULL);
}

static bool draw_step(Operator *base, Batch *batch) {
  Draw *self = (Draw *)base;
  const Batch *input = operator_relay_columnar(base, self->input);
  if (input == NULL) {
    return false;
  }
  if (!self->is_seeded) {
    self->state = input_read_number(base->context, self->seeds, "a seed");
    self->is_seeded = true;
    if (self->kind == DRAW_UUID) {
      twister_seed(&self->twister, self->state);
    }
  }
  Vector *columns = ARENA_NEW(&base->scratch, Vector, base->schema.count);
  for (uint32_t i = 0; i < input->column_count; i++) {
    columns[i] = input->columns[i];
  }
  columns[input->column_count] = draw_column(self, input);
  *batch = (Batch){columns, base->schema.count, input->row_count, input->selection};
  return true;
}

Operator *draw_create(Operator *input, DrawKind kind, uint32_t seeds) {
  uint32_t width = input->schema.count + 1;
  Type *types = CONTEXT_NEW(input->context, Type, width);
  for (uint32_t i = 0; i < width; i++) {
    types[i] = i < input->schema.count ? input->schema.types[i] : TYPES[kind];
  }
  Draw *self = operator_create(input->execution, sizeof *self, (Schema){types, width}, draw_step);
  self->input = input;
  self->kind = kind;
  self->seeds = seeds;
  return &self->base;
}
