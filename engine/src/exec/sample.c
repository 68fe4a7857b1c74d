#include "exec/sample.h"

#include "vector/store.h"

static const Type WEIGHT_TYPE = {.kind = TYPE_FLOAT};

typedef struct {
  Operator base;
  Operator *input;
  uint32_t wanted_rows;
  RowStore kept;
  RowStore spare;
  uint64_t stride;
  uint64_t seen_rows;
  uint32_t returned_rows;
} Sample;

/* Appends the live rows at `first`, `first + stride`... of a batch. */
static void append_strided(RowStore *store, Arena *arena, Batch batch, uint64_t first,
                           uint64_t stride) {
  uint32_t *rows = ARENA_NEW(arena, uint32_t, batch.row_count);
  uint32_t count = 0;
  for (uint64_t i = first; i < batch.row_count; i += stride) {
    rows[count++] = batch.selection == NULL ? (uint32_t)i : batch.selection[i];
  }
  batch.selection = rows;
  batch.row_count = count;
  row_store_append(store, &batch);
}

static void halve(Sample *sample) {
  append_strided(&sample->spare, &sample->base.scratch, row_store_batch(&sample->kept), 0, 2);
  RowStore halved = sample->spare;
  sample->spare = sample->kept;
  sample->kept = halved;
  row_store_clear(&sample->spare);
  sample->stride *= 2;
}

static void take_in(Sample *sample, const Batch *input) {
  uint64_t first = round_up(sample->seen_rows, sample->stride) - sample->seen_rows;
  append_strided(&sample->kept, &sample->base.scratch, *input, first, sample->stride);
  sample->seen_rows += input->row_count;
  while (sample->kept.row_count > 2 * sample->wanted_rows) {
    halve(sample);
  }
}

static Batch give_out(Sample *sample, uint32_t count) {
  Arena *arena = &sample->base.scratch;
  Batch kept = row_store_batch(&sample->kept);
  Vector *columns = ARENA_NEW(arena, Vector, kept.column_count + 1);
  for (uint32_t i = 0; i < kept.column_count; i++) {
    columns[i] = vector_slice(&kept.columns[i], sample->returned_rows);
  }
  float weight = (float)sample->seen_rows / (float)kept.row_count;
  columns[kept.column_count] =
      vector_constant(arena, WEIGHT_TYPE, (SeracBytes){(const uint8_t *)&weight, sizeof weight});
  sample->returned_rows += count;
  return (Batch){columns, kept.column_count + 1, count, NULL};
}

static bool sample_step(Operator *base, Batch *batch) {
  Sample *sample = (Sample *)base;
  const Batch *input = operator_next(sample->input);
  if (input != NULL) {
    take_in(sample, input);
    *batch = (Batch){0};
    return true;
  }
  uint32_t remaining = sample->kept.row_count - sample->returned_rows;
  if (remaining > 0) {
    *batch = give_out(sample, MIN(remaining, base->execution->batch_rows));
  }
  return remaining > 0;
}

Operator *sample_create(Operator *input, uint32_t rows) {
  Schema schema = input->schema;
  Type *types = CONTEXT_NEW(input->context, Type, schema.count + 1);
  memcpy(types, schema.types, sizeof(Type) * schema.count);
  types[schema.count] = WEIGHT_TYPE;
  Sample *sample = operator_create(input->execution, sizeof *sample,
                                   (Schema){types, schema.count + 1}, sample_step);
  sample->input = input;
  sample->wanted_rows = rows;
  sample->stride = 1;
  row_store_init(&sample->kept, input->context, schema);
  row_store_init(&sample->spare, input->context, schema);
  return &sample->base;
}
