#include "exec/join/build_marks.h"

void build_marks_add_bits(BuildMarks *marks, SeracBytes bits, uint64_t first, uint32_t count) {
  uint8_t *added = memset(buffer_extend(&marks->rows, count), 0, count);
  for (uint64_t row = first; row < MIN(bits.size * 8, first + count); row++) {
    added[row - first] = bits.data[row / 8] >> row % 8 & 1;
  }
}

void build_marks_add_flags(BuildMarks *marks, const Vector *flags, uint32_t count) {
  uint8_t *added = buffer_extend(&marks->rows, count);
  for (uint32_t i = 0; i < count; i++) {
    added[i] = *(const uint8_t *)vector_value(flags, i);
  }
}

void build_marks_start(BuildMarks *marks, const JoinIndex *index, bool by_id) {
  buffer_reserve(&marks->rows, marks->rows.size);
  if (by_id && (index->starts != NULL || index->rows != NULL)) {
    marks->ids = CONTEXT_NEW(marks->rows.context, uint8_t, marks->rows.size);
  }
}

void build_marks_mark(BuildMarks *marks, const uint32_t *numbers, uint32_t count) {
  uint8_t *matched = marks->ids != NULL ? marks->ids : marks->rows.data;
  uint32_t padding = (uint32_t)marks->rows.size;
  for (size_t i = 0; i < count; i++) {
    matched[MIN(numbers[i], padding)] = 1;
  }
}

void build_marks_settle(BuildMarks *marks, const JoinIndex *index) {
  uint8_t *by_row = marks->rows.data;
  uint8_t *by_id = marks->ids;
  const JoinIndex local = *index;
  for (uint32_t id = 0; by_id != NULL && id < local.id_count; id++) {
    uint32_t start = local.starts == NULL ? id : local.starts[id];
    uint32_t end = local.starts == NULL ? id + 1 : local.starts[id + 1];
    for (uint32_t position = start; position < end; position++) {
      by_row[local.rows == NULL ? position : local.rows[position]] |= by_id[id];
    }
  }
  context_free(marks->rows.context, by_id);
  context_free(marks->rows.context, marks->skips);
  marks->ids = NULL;
  marks->skips = NULL;
}

Batch build_marks_next_rows(BuildMarks *marks, const JoinSpec *spec, const JoinTable *table,
                            Arena *arena, uint32_t limit) {
  uint32_t *rows = ARENA_NEW(arena, uint32_t, limit);
  uint8_t wanted = spec->kind == JOIN_BUILD_SEMI;
  bool wants_all = spec->kind == JOIN_BUILD_EXISTENCE;
  const uint8_t *matched = marks->rows.data;
  const uint8_t *flags = matched + marks->next_row;
  uint32_t count = 0;
  uint32_t row = marks->next_row;
  for (size_t end = marks->rows.size; row < end && count < limit; row++) {
    rows[count] = row;
    count += (matched[row] == wanted) | wants_all;
  }
  marks->next_row = row;
  Schema probe = spec->probe->schema;
  Vector *columns = ARENA_NEW(arena, Vector, spec->output_count);
  for (uint32_t i = 0; i < spec->output_count; i++) {
    uint32_t column = spec->output[i];
    if (column == JOIN_FLAG_COLUMN) {
      columns[i] = vector_flat(JOIN_FLAG_TYPE, flags, NULL);
    } else if (column < probe.count) {
      columns[i] = vector_constant(arena, probe.types[column], (SeracBytes){0});
    } else {
      columns[i] = join_table_take(table, arena, column - probe.count, rows, NULL, count);
    }
  }
  return (Batch){columns, spec->output_count, count, NULL};
}

void build_marks_release(BuildMarks *marks) {
  context_free(marks->rows.context, marks->ids);
  context_free(marks->rows.context, marks->skips);
  buffer_release(&marks->rows);
  *marks = (BuildMarks){.rows = marks->rows};
}
