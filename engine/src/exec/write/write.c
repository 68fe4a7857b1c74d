#include "exec/write/write.h"

/* Numbered as Write.Operation. */
typedef enum {
  OPERATION_DELETE = 1,
  OPERATION_UPDATE = 2,
  OPERATION_INSERT = 3,
  OPERATION_REINSERT = 4,
  OPERATION_WRITE = 5,
  OPERATION_WRITE_WITH_METADATA = 6
} Operation;

typedef struct {
  Operator base;
  Operator *input;
  WriteSpec spec;
  DataWriter *data;
  DeleteWriter *deletes;
  KeyedWriter *keyed; /* in place of those two */
} Write;

/* Some live rows of a batch. */
typedef struct {
  uint32_t *positions;
  uint32_t count;
} Picked;

/* Keeps some of a batch's columns, and returns the copies of their views. */
static Vector *pick_columns(Arena *scratch, Batch *rows, const uint32_t *columns, uint32_t count) {
  Vector *picked = ARENA_NEW(scratch, Vector, count);
  for (uint32_t i = 0; i < count; i++) {
    picked[i] = rows->columns[columns[i]];
  }
  rows->columns = picked;
  rows->column_count = count;
  return picked;
}

static void set_nulls(Arena *scratch, Vector *column, const Batch *rows, Picked nulled) {
  uint32_t last = rows->row_count - 1;
  uint32_t extent = (rows->selection == NULL ? last : rows->selection[last]) + 1;
  if (column->form == VECTOR_CONSTANT) {
    *column = vector_flatten(scratch, column, extent);
  }
  uint8_t *nulls = arena_allocate_zeroed(scratch, extent);
  if (column->nulls != NULL) {
    memcpy(nulls, column->nulls, extent);
  }
  for (uint32_t i = 0; i < nulled.count; i++) {
    nulls[nulled.positions[i]] = 1;
  }
  column->nulls = nulls;
}

/* The rows that are `inserted` are among the others, and get no lineage. */
static void write_data(Write *write, Batch rows, Picked inserted) {
  Arena *scratch = &write->base.scratch;
  const WriteSpec *spec = &write->spec;
  Vector *columns = pick_columns(scratch, &rows, spec->data_columns, spec->data.schema.count);
  for (uint32_t i = 0; inserted.count > 0 && i < rows.column_count; i++) {
    if (spec->is_lineage[i]) {
      set_nulls(scratch, &columns[i], &rows, inserted);
    }
  }
  data_writer_add(write->data, scratch, &rows);
}

static void write_deletes(Write *write, Batch rows) {
  pick_columns(&write->base.scratch, &rows, write->spec.delete_columns, DELETED_COLUMN_COUNT);
  delete_writer_add(write->deletes, &write->base.scratch, &rows);
}

static Batch narrow(const Batch *rows, Picked picked) {
  if (picked.count == rows->row_count) {
    return *rows;
  }
  return (Batch){rows->columns, rows->column_count, picked.count, picked.positions};
}

static Vector operations_of(Write *write, const Batch *rows) {
  Vector column = batch_column(&write->base.scratch, rows, write->spec.operation_column);
  return vector_flatten(&write->base.scratch, &column, rows->row_count);
}

static void require_operations(const Write *write, bool are_known) {
  if (!are_known) {
    context_raise(write->base.context, SERAC_ERROR_PLAN,
                  "a row asks for an operation that its write does not have");
  }
}

static void write_by_key(Write *write, const Batch *rows) {
  Arena *scratch = &write->base.scratch;
  const WriteSpec *spec = &write->spec;
  Vector flat = operations_of(write, rows);
  uint8_t *deletes = ARENA_NEW(scratch, uint8_t, rows->row_count);
  uint8_t *inserts = ARENA_NEW(scratch, uint8_t, rows->row_count);
  for (uint32_t i = 0; i < rows->row_count; i++) {
    int32_t operation = vector_is_null(&flat, i) ? 0 : ((const int32_t *)flat.values)[i];
    deletes[i] = operation == OPERATION_DELETE || operation == OPERATION_UPDATE;
    inserts[i] = operation == OPERATION_INSERT || operation == OPERATION_UPDATE;
    require_operations(write, deletes[i] || inserts[i]);
  }
  Changes changes = {*rows, *rows, *rows, deletes, inserts};
  pick_columns(scratch, &changes.data, spec->data_columns, spec->data.schema.count);
  pick_columns(scratch, &changes.equality_deletes, spec->equality_columns,
               spec->keyed.equality_deletes.schema.count);
  pick_columns(scratch, &changes.keys, spec->key_columns, spec->keyed.keys.count);
  keyed_writer_add(write->keyed, scratch, &changes);
}

static void write_by_operation(Write *write, const Batch *rows) {
  Arena *scratch = &write->base.scratch;
  Vector flat = operations_of(write, rows);
  Picked deleted = {ARENA_NEW(scratch, uint32_t, rows->row_count), 0};
  Picked written = {ARENA_NEW(scratch, uint32_t, rows->row_count), 0};
  Picked inserted = {ARENA_NEW(scratch, uint32_t, rows->row_count), 0};
  for (uint32_t i = 0; i < rows->row_count; i++) {
    int32_t operation = vector_is_null(&flat, i) ? 0 : ((const int32_t *)flat.values)[i];
    deleted.positions[deleted.count] = written.positions[written.count] =
        inserted.positions[inserted.count] = rows->selection == NULL ? i : rows->selection[i];
    deleted.count += operation == OPERATION_DELETE;
    written.count += operation >= OPERATION_INSERT && operation <= OPERATION_WRITE_WITH_METADATA;
    inserted.count += operation == OPERATION_INSERT || operation == OPERATION_WRITE;
  }
  uint32_t known =
      (write->deletes == NULL ? 0 : deleted.count) + (write->data == NULL ? 0 : written.count);
  require_operations(write, known == rows->row_count);
  if (deleted.count > 0) {
    write_deletes(write, narrow(rows, deleted));
  }
  if (written.count > 0) {
    write_data(write, narrow(rows, written), inserted);
  }
}

static bool write_step(Operator *self, Batch *batch) {
  Write *write = (Write *)self;
  *batch = (Batch){0};
  /* Other writes may store rows, which takes packed values. */
  bool streams = write->data != NULL && write->deletes == NULL &&
                 (write->spec.data.field_count == 0 || !write->spec.data.fan_out);
  const Batch *rows = streams ? operator_next_columnar(write->input) : operator_next(write->input);
  if (rows == NULL) {
    if (write->data != NULL) {
      data_writer_finish(write->data, &self->scratch);
    }
    if (write->deletes != NULL) {
      delete_writer_finish(write->deletes, &self->scratch);
    }
    if (write->keyed != NULL) {
      keyed_writer_finish(write->keyed, &self->scratch);
    }
    return false;
  }
  batch->row_count = write->spec.is_paced ? rows->row_count : 0;
  if (write->keyed != NULL) {
    write_by_key(write, rows);
  } else if (write->spec.has_operations) {
    write_by_operation(write, rows);
  } else if (write->data != NULL) {
    write_data(write, *rows, (Picked){0});
  } else {
    write_deletes(write, *rows);
  }
  return true;
}

Operator *write_create(Operator *input, WriteSpec spec) {
  Write *write = operator_create(input->execution, sizeof *write, (Schema){0}, write_step);
  write->input = input;
  write->spec = spec;
  if (spec.key_columns != NULL) {
    write->keyed = keyed_writer_create(&write->base, spec.keyed);
  } else if (spec.data_columns != NULL) {
    write->data = data_writer_create(&write->base, spec.data);
  }
  if (spec.delete_columns != NULL) {
    write->deletes = delete_writer_create(&write->base, spec.deletes);
  }
  return &write->base;
}
