#include "exec/write/keyed_writer.h"

#include "exec/aggregate/grouper.h"
#include "exec/write/delete_writer.h"

enum {
  STEP_ROWS = 4096
};

/* A partition's rows are numbered in the order written, across its files. */
typedef struct {
  uint64_t row_count;
  uint64_t filed_rows; /* at the end, those of the files that have been gone through */
  Buffer replaced;     /* a bit for each row, up to the last that is set */
} Partition;

struct KeyedWriter {
  KeyedSpec spec;
  const Operator *owner;
  DataWriter *data;
  DataWriter *equality_deletes;
  Buffer files;  /* the data files, as they were completed */
  Grouper keys;  /* with the partition as one more, if there are any */
  Buffer latest; /* for each key, one more than the number of its row, or zero if it has none */
  Buffer partitions;
};

static const Type DELETED_TYPES[DELETED_COLUMN_COUNT] = {
    {.kind = TYPE_STRING}, {.kind = TYPE_LONG}, {.kind = TYPE_INT}, {.kind = TYPE_STRUCT}};

KeyedWriter *keyed_writer_create(const Operator *owner, KeyedSpec spec) {
  Context *context = owner->context;
  KeyedWriter *writer = CONTEXT_NEW(context, KeyedWriter, 1);
  writer->owner = owner;
  writer->files.context = writer->latest.context = writer->partitions.context = context;
  spec.data.series.completed = &writer->files;
  writer->spec = spec;
  writer->data = data_writer_create(owner, spec.data);
  writer->equality_deletes = data_writer_create(owner, spec.equality_deletes);
  Type *types = CONTEXT_NEW(context, Type, spec.keys.count + 1);
  memcpy(types, spec.keys.types, sizeof(Type) * spec.keys.count);
  types[spec.keys.count] = (Type){.kind = TYPE_INT};
  Schema keys = {types, spec.keys.count + (spec.data.field_count > 0)};
  grouper_init(&writer->keys, owner->execution, keys);
  return writer;
}

static void *grow_zeroed(Buffer *buffer, size_t size) {
  if (size > buffer->size) {
    size_t added = size - buffer->size;
    memset(buffer_extend(buffer, added), 0, added);
  }
  return buffer->data;
}

static const uint32_t *number_keys(KeyedWriter *writer, Arena *scratch, const Batch *rows,
                                   const uint32_t *partitions) {
  Vector *keys = ARENA_NEW(scratch, Vector, rows->column_count + 1);
  for (uint32_t i = 0; i < rows->column_count; i++) {
    keys[i] = batch_column(scratch, rows, i);
  }
  keys[rows->column_count] = vector_flat((Type){.kind = TYPE_INT}, partitions, NULL);
  return grouper_assign(&writer->keys, scratch, keys, rows->row_count);
}

static void mark_replaced(const KeyedWriter *writer, Partition *partition, uint64_t row) {
  partition->replaced.context = writer->owner->context;
  uint8_t *bits = grow_zeroed(&partition->replaced, row / 8 + 1);
  bits[row / 8] |= (uint8_t)(1 << row % 8);
}

/* Hands on the live rows whose flags are set. */
static void add_flagged(DataWriter *writer, Arena *scratch, Batch rows, const uint8_t *flags) {
  uint32_t *positions = ARENA_NEW(scratch, uint32_t, rows.row_count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < rows.row_count; i++) {
    positions[count] = rows.selection == NULL ? i : rows.selection[i];
    count += flags[i];
  }
  if (count < rows.row_count) {
    rows = (Batch){rows.columns, rows.column_count, count, positions};
  }
  if (count > 0) {
    data_writer_add(writer, scratch, &rows);
  }
}

void keyed_writer_add(KeyedWriter *writer, Arena *scratch, const Changes *changes) {
  uint32_t count = changes->data.row_count;
  const uint32_t *partition_ids = data_writer_partitions(writer->data, scratch, &changes->data);
  const uint32_t *key_ids = number_keys(writer, scratch, &changes->keys, partition_ids);
  uint64_t *latest =
      grow_zeroed(&writer->latest, sizeof(uint64_t) * writer->keys.index.keys.row_count);
  uint8_t *needs_equality = ARENA_NEW(scratch, uint8_t, count);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t id = partition_ids[i];
    Partition *partitions = grow_zeroed(&writer->partitions, sizeof(Partition) * (id + 1));
    uint64_t earlier = latest[key_ids[i]];
    if (earlier != 0) {
      mark_replaced(writer, &partitions[id], earlier - 1);
    }
    needs_equality[i] = changes->deletes[i] && earlier == 0;
    latest[key_ids[i]] = changes->inserts[i] ? ++partitions[id].row_count : 0;
  }
  add_flagged(writer->equality_deletes, scratch, changes->equality_deletes, needs_equality);
  add_flagged(writer->data, scratch, changes->data, changes->inserts);
}

static void add_positions(DeleteWriter *deletes, Arena *scratch, const Buffer *location,
                          const uint64_t *positions, uint32_t count) {
  static const int32_t spec_id = 0;
  Vector columns[DELETED_COLUMN_COUNT] = {
      vector_constant(scratch, DELETED_TYPES[DELETED_FILE],
                      (SeracBytes){location->data, location->size}),
      vector_flat(DELETED_TYPES[DELETED_POSITION], positions, NULL),
      vector_constant(scratch, DELETED_TYPES[DELETED_SPEC_ID],
                      (SeracBytes){(const uint8_t *)&spec_id, sizeof spec_id}),
      vector_constant(scratch, DELETED_TYPES[DELETED_PARTITION], (SeracBytes){0})};
  delete_writer_add(deletes, scratch, &(Batch){columns, DELETED_COLUMN_COUNT, count, NULL});
}

/* Deletes the replaced rows among those that went to one file. */
static void delete_from_file(KeyedWriter *writer, DeleteWriter *deletes, Arena *scratch,
                             CompletedFile file, const Buffer *location) {
  Partition *partition = (Partition *)writer->partitions.data + file.partition;
  uint64_t first = partition->filed_rows;
  partition->filed_rows += file.row_count;
  uint64_t end = MIN(partition->filed_rows, 8 * (uint64_t)partition->replaced.size);
  for (uint64_t row = first; row < end;) {
    context_check_cancelled(writer->owner->context);
    arena_reset(scratch);
    uint64_t *positions = ARENA_NEW(scratch, uint64_t, STEP_ROWS);
    uint32_t count = 0;
    for (; row < end && count < STEP_ROWS; row++) {
      positions[count] = row - first;
      count += partition->replaced.data[row / 8] >> row % 8 & 1;
    }
    if (count > 0) {
      add_positions(deletes, scratch, location, positions, count);
    }
  }
}

static void write_position_deletes(KeyedWriter *writer, Arena *scratch) {
  Context *context = writer->owner->context;
  DeleteSpec spec = {.series = writer->spec.position_deletes,
                     .schema = {DELETED_TYPES, DELETED_COLUMN_COUNT},
                     .by_file = true};
  DeleteWriter *deletes = delete_writer_create(writer->owner, spec);
  Buffer location = {.context = context};
  const CompletedFile *files = (const CompletedFile *)writer->files.data;
  for (size_t i = 0; i < writer->files.size / sizeof *files; i++) {
    if (!buffer_read_chunk(&location, writer->spec.location_input)) {
      context_raise(context, SERAC_ERROR_PLAN, "the host did not name each data file");
    }
    delete_from_file(writer, deletes, scratch, files[i], &location);
  }
  buffer_release(&location);
  delete_writer_finish(deletes, scratch);
}

void keyed_writer_finish(KeyedWriter *writer, Arena *scratch) {
  grouper_destroy(&writer->keys);
  buffer_release(&writer->latest);
  data_writer_finish(writer->data, scratch);
  data_writer_finish(writer->equality_deletes, scratch);
  write_position_deletes(writer, scratch);
  Partition *partitions = (Partition *)writer->partitions.data;
  for (size_t i = 0; i < writer->partitions.size / sizeof *partitions; i++) {
    if (partitions[i].replaced.data != NULL) {
      buffer_release(&partitions[i].replaced);
    }
  }
  buffer_release(&writer->partitions);
  buffer_release(&writer->files);
}
