#include "exec/join/probe_source.h"

#include "exec/paced_keys.h"

void probe_source_init(ProbeSource *source, const JoinSpec *spec, JoinParts *parts,
                       const bool *used) {
  Context *context = parts->owner->context;
  SpillFile file = {.execution = parts->owner->execution, .owner = parts->owner};
  *source = (ProbeSource){
      .failed_number = INT64_MAX,
      .spec = spec,
      .parts = parts,
      .kept = kept_columns_create(context, spec->probe->schema, spec->probe_keys, used),
      .numbers_rows =
          spec->keeps_order || spec->condition != NULL || spec->kind == JOIN_PROBE_SINGLE,
      .arena.context = context,
      .earlier_marks = file,
      .marks = file,
      .latest_marks.context = context};
  join_parts_describe(parts, JOIN_PROBE_SIDE, &source->kept,
                      source->numbers_rows ? &JOIN_NUMBER_TYPE : NULL);
}

static bool reads_part(const ProbeSource *source) {
  return source->parts->sides[JOIN_PROBE_SIDE].run != NULL;
}

/* A batch's keys, and the rows on which they fail. */
typedef struct {
  ProbeSource *source;
  Evaluation evaluation;
  const Vector *values;
} ProbeKeys;

static void evaluate_keys(void *state, const Batch *rows) {
  ProbeKeys *keys = state;
  Arena *arena = &keys->source->arena;
  evaluation_start(&keys->evaluation, arena, rows);
  keys->values = expr_evaluate_list(keys->source->spec->probe_keys, arena, &keys->evaluation.rows);
}

static bool read_child(ProbeSource *source, ProbeRows *rows) {
  Operator *join = source->parts->owner;
  const Batch *batch = operator_relay(join, source->spec->probe);
  if (batch == NULL) {
    return false;
  }
  ProbeKeys keys = {.source = source};
  paced_keys_run(source->spec->probe, source->spec->probe_keys, &source->arena, evaluate_keys,
                 &keys);
  rows->keys = keys.values;
  rows->batch = *batch;
  uint32_t count = rows->batch.row_count = evaluation_good_rows(&keys.evaluation);
  if (count < batch->row_count) {
    operator_fail(join, failure_error(&source->arena, batch_failure(&keys.evaluation.rows, count)));
    source->is_cut = true;
  }
  rows->numbers = vector_constant(&source->arena, JOIN_NUMBER_TYPE, (SeracBytes){0});
  return count > 0;
}

static void write_latest_marks(ProbeSource *source) {
  Buffer *latest = &source->latest_marks;
  if (latest->size > 0) {
    spill_file_append(&source->marks, (SeracBytes){latest->data, latest->size});
    latest->size = 0;
  }
}

/* A pass never has more rows than the one before it. */
static uint8_t *read_marks(ProbeSource *source, uint32_t count) {
  write_latest_marks(source);
  uint8_t *marks = memset(buffer_extend(&source->latest_marks, count), 0, count);
  if (source->earlier_marks.size > 0) {
    spill_file_read(&source->earlier_marks, (SpillExtent){source->marks.size, count}, marks);
  }
  return marks;
}

static int64_t number_of(const ProbeRows *rows, uint32_t row) {
  return *(const int64_t *)vector_value(&rows->numbers, row);
}

static bool has_more_chunks(const ProbeSource *source) {
  return source->parts->sides[JOIN_BUILD_SIDE].rows_left > 0;
}

static bool read_part(ProbeSource *source, ProbeRows *rows) {
  Batch stored;
  if (!join_parts_read(source->parts, JOIN_PROBE_SIDE, &stored)) {
    return false;
  }
  const KeptColumns *kept = &source->kept;
  Vector *columns = ARENA_NEW(&source->arena, Vector, kept->input.count);
  Vector *keys = ARENA_NEW(&source->arena, Vector, kept->key_count);
  kept_columns_spread(kept, stored.columns, columns);
  kept_columns_keys(kept, stored.columns, keys);
  uint32_t count = stored.row_count;
  if (source->numbers_rows) {
    rows->numbers = stored.columns[stored.column_count];
    for (; count > 0 && number_of(rows, count - 1) >= source->failed_number; count--) {
      source->is_cut = true;
    }
  }
  rows->batch = (Batch){columns, kept->input.count, count, NULL};
  rows->keys = keys;
  JoinKind kind = source->spec->kind;
  if (count > 0 && (join_filters_probe(kind) || join_keeps_lone_probe_rows(kind)) &&
      (has_more_chunks(source) || source->earlier_marks.size > 0)) {
    rows->matched = read_marks(source, count);
    rows->meets_more_tables = has_more_chunks(source);
  }
  return count > 0;
}

bool probe_source_next(ProbeSource *source, ProbeRows *rows) {
  arena_reset(&source->arena);
  *rows = (ProbeRows){0};
  return !source->is_cut && (reads_part(source) ? read_part : read_child)(source, rows);
}

void probe_source_spill(ProbeSource *source, const ProbeRows *rows) {
  Arena *arena = &source->arena;
  Vector numbers = rows->numbers;
  if (source->numbers_rows && !reads_part(source)) {
    int64_t *values = ARENA_NEW(arena, int64_t, rows->batch.row_count);
    for (uint32_t i = 0; i < rows->batch.row_count; i++) {
      values[i] = source->next_number + i;
    }
    source->next_number += rows->batch.row_count;
    numbers = vector_flat(JOIN_NUMBER_TYPE, values, NULL);
  }
  Batch kept = kept_columns_pick(&source->kept, arena, &rows->batch, rows->keys);
  join_parts_add(source->parts, JOIN_PROBE_SIDE, arena, &kept, numbers);
}

void probe_source_fail(ProbeSource *source, const ProbeRows *rows, uint32_t row) {
  source->is_cut = true;
  if (reads_part(source)) {
    source->failed_number = number_of(rows, row);
  }
}

void probe_source_end_pass(ProbeSource *source) {
  write_latest_marks(source);
  spill_file_remove(&source->earlier_marks);
  if (!has_more_chunks(source)) {
    spill_file_remove(&source->marks);
  }
  SpillFile empty = source->earlier_marks;
  source->earlier_marks = source->marks;
  source->marks = empty;
  source->is_cut = false;
  buffer_release(&source->latest_marks);
  arena_release(&source->arena);
}
