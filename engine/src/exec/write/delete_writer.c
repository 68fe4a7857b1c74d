#include "exec/write/delete_writer.h"

#include <stdlib.h>

#include "exec/aggregate/grouper.h"
#include "exec/memory.h"
#include "exec/write/spilled_positions.h"
#include "iceberg/deletion_vector.h"
#include "iceberg/deletion_vector_writer.h"
#include "vector/packed.h"

enum {
  FEWEST_WORDS_TO_SORT = 1024,
  STEP_ROWS = 4096
};

/* A data file that has deletes. */
typedef struct {
  PositionSet positions;
  size_t sorted_size; /* the words that it had when they were last put in order */
  SpillRun spilled;
  /* The rest is set at the end. */
  StringView path;
  int32_t spec_id;
  StringView partition; /* empty for a null */
} Target;

struct DeleteWriter {
  DeleteSpec spec;
  Context *context;
  Grouper paths;
  RowStore firsts; /* each target's first row */
  Buffer targets;
  size_t held_words; /* of all targets, while they may spill */
  SpillFile file;
};

static size_t held_bytes(void *state) {
  return ((const DeleteWriter *)state)->held_words * sizeof(PositionWord);
}

static void spill(void *state) {
  DeleteWriter *writer = state;
  Target *targets = (Target *)writer->targets.data;
  for (size_t i = 0; i < writer->targets.size / sizeof *targets; i++) {
    spilled_positions_write(&targets[i].spilled, &targets[i].positions);
    targets[i].sorted_size = 0;
  }
  writer->held_words = 0;
}

DeleteWriter *delete_writer_create(const Operator *owner, DeleteSpec spec) {
  Execution *execution = owner->execution;
  DeleteWriter *writer = CONTEXT_NEW(execution->context, DeleteWriter, 1);
  writer->spec = spec;
  writer->context = writer->targets.context = execution->context;
  grouper_init(&writer->paths, execution, (Schema){&spec.schema.types[DELETED_FILE], 1});
  row_store_init(&writer->firsts, execution->context, spec.schema);
  writer->file = (SpillFile){.execution = execution, .owner = owner};
  memory_add_holder(execution, (Holder){writer, owner, held_bytes, spill});
  return writer;
}

/* Adds the targets that a batch is the first to name. */
static void add_targets(DeleteWriter *writer, Arena *scratch, const Batch *rows,
                        const uint32_t *ids) {
  uint32_t known = writer->firsts.row_count;
  uint32_t count = writer->paths.index.keys.row_count - known;
  if (count == 0) {
    return;
  }
  uint32_t *selection = ARENA_NEW(scratch, uint32_t, count);
  for (uint32_t i = rows->row_count; i-- > 0;) {
    if (ids[i] >= known) {
      selection[ids[i] - known] = rows->selection == NULL ? i : rows->selection[i];
    }
  }
  row_store_append(&writer->firsts, &(Batch){rows->columns, rows->column_count, count, selection});
  Target *added = buffer_extend(&writer->targets, sizeof(Target) * count);
  for (uint32_t i = 0; i < count; i++) {
    added[i] = (Target){.positions.words.context = writer->context,
                        .spilled = spilled_positions_start(&writer->file)};
  }
}

static void require_row_id(const DeleteWriter *writer, bool condition) {
  if (UNLIKELY(!condition)) {
    context_raise(writer->context, SERAC_ERROR_PLAN,
                  "a row to delete lacks its file, position or partition spec");
  }
}

void delete_writer_add(DeleteWriter *writer, Arena *scratch, const Batch *rows) {
  Vector paths = batch_column(scratch, rows, DELETED_FILE);
  const uint32_t *ids = grouper_assign(&writer->paths, scratch, &paths, rows->row_count);
  add_targets(writer, scratch, rows, ids);
  Vector column = batch_column(scratch, rows, DELETED_POSITION);
  Vector flat = vector_flatten(scratch, &column, rows->row_count);
  const int64_t *positions = flat.values;
  for (uint32_t i = 0; i < rows->row_count; i++) {
    require_row_id(writer, positions[i] >= 0 && !vector_is_null(&flat, i));
    Target *target = (Target *)writer->targets.data + ids[i];
    writer->held_words -= position_set_size(&target->positions);
    position_set_add(&target->positions, (uint64_t)positions[i]);
    if (UNLIKELY(position_set_size(&target->positions) >=
                 MAX(2 * target->sorted_size, FEWEST_WORDS_TO_SORT))) {
      position_set_sort(&target->positions);
      target->sorted_size = position_set_size(&target->positions);
    }
    writer->held_words += position_set_size(&target->positions);
  }
}

static int compare_partitions(const Target *left, const Target *right) {
  int order = (left->spec_id > right->spec_id) - (left->spec_id < right->spec_id);
  return order != 0 ? order : string_compare(&left->partition, &right->partition);
}

static int compare_targets(const void *left, const void *right) {
  int order = compare_partitions(left, right);
  return order != 0 ? order
                    : string_compare(&((const Target *)left)->path, &((const Target *)right)->path);
}

static void sort_targets(DeleteWriter *writer) {
  Target *targets = (Target *)writer->targets.data;
  Batch firsts = row_store_batch(&writer->firsts);
  const Vector *columns = firsts.columns;
  for (uint32_t i = 0; i < firsts.row_count; i++) {
    require_row_id(writer, !vector_is_null(&columns[DELETED_FILE], i) &&
                               !vector_is_null(&columns[DELETED_SPEC_ID], i));
    targets[i].path = *(const StringView *)vector_value(&columns[DELETED_FILE], i);
    targets[i].spec_id = *(const int32_t *)vector_value(&columns[DELETED_SPEC_ID], i);
    if (!vector_is_null(&columns[DELETED_PARTITION], i)) {
      targets[i].partition = *(const StringView *)vector_value(&columns[DELETED_PARTITION], i);
    }
  }
  if (firsts.row_count > 1) {
    qsort(targets, firsts.row_count, sizeof *targets, compare_targets);
  }
}

/* Describes the deletes of some targets of one partition. */
static OutputPurpose describe(const DeleteWriter *writer, Arena *scratch, const Target *targets,
                              uint32_t count) {
  Vector packed =
      vector_flat(writer->spec.schema.types[DELETED_PARTITION], &targets->partition, NULL);
  Vector *fields = ARENA_NEW(scratch, Vector, packed.type.child_count);
  for (uint32_t i = 0; i < packed.type.child_count; i++) {
    fields[i] = unpack_field(scratch, &packed, 1, i);
  }
  SeracBytes *paths = ARENA_NEW(scratch, SeracBytes, count);
  for (uint32_t i = 0; i < count; i++) {
    paths[i] = (SeracBytes){string_data(&targets[i].path), targets[i].path.size};
  }
  bool is_vector = writer->spec.series.layout == NULL;
  return (OutputPurpose){.kind = is_vector ? OUTPUT_DELETION_VECTOR : OUTPUT_POSITION_DELETES,
                         .partition = fields,
                         .partition_count = packed.type.child_count,
                         .spec_id = targets->spec_id,
                         .data_files = paths,
                         .data_file_count = count};
}

/* The host knows which data file is meant, as it has just been announced. */
static void add_earlier_deletes(const DeleteWriter *writer, Target *target) {
  Buffer chunk = {.context = writer->context};
  if (writer->spec.has_earlier && buffer_read_chunk(&chunk, writer->spec.earlier_input) &&
      chunk.size >= sizeof(uint64_t)) {
    Source source = {.context = writer->context, .location = "a data file's earlier deletes"};
    SeracBytes blob = {chunk.data + sizeof(uint64_t), chunk.size - sizeof(uint64_t)};
    deletion_vector_parse(&source, blob, load64(chunk.data), &target->positions);
  }
  buffer_release(&chunk);
}

static void write_vector(const DeleteWriter *writer, Arena *scratch, Target *target) {
  OutputPurpose purpose = describe(writer, scratch, target, 1);
  Buffer bytes = output_describe(writer->context, &purpose);
  OutputFile file = output_open(writer->spec.series.outputs, &bytes);
  add_earlier_deletes(writer, target);
  spilled_positions_restore(&target->spilled, &target->positions);
  uint64_t cardinality = deletion_vector_write(&target->positions, &bytes);
  output_write(file, (SeracBytes){bytes.data, bytes.size});
  output_close(file, &(ParquetFileMetrics){.row_count = cardinality});
  buffer_release(&bytes);
  buffer_release(&target->positions.words);
}

static void write_positions(const DeleteWriter *writer, Arena *scratch, RollingWriter *files,
                            Target *target) {
  spilled_positions_restore(&target->spilled, &target->positions);
  const PositionWord *word = position_set_words(&target->positions);
  const PositionWord *end = word + position_set_size(&target->positions);
  const Type *types = writer->spec.schema.types;
  while (word < end) {
    context_check_cancelled(writer->context);
    arena_reset(scratch);
    uint64_t *positions = ARENA_NEW(scratch, uint64_t, STEP_ROWS);
    uint32_t count = 0;
    for (; word < end && count + 64 <= STEP_ROWS; word++) {
      for (uint64_t bits = word->bits; bits != 0; bits &= bits - 1) {
        positions[count++] = word->index * 64 + (uint64_t)__builtin_ctzll(bits);
      }
    }
    Vector columns[] = {vector_flat(types[DELETED_FILE], &target->path, NULL),
                        vector_flat(types[DELETED_POSITION], positions, NULL)};
    columns[DELETED_FILE].form = VECTOR_CONSTANT;
    rolling_writer_append(files, scratch, &(Batch){columns, COUNT_OF(columns), count, NULL});
  }
  buffer_release(&target->positions.words);
}

static void write_file(const DeleteWriter *writer, Arena *scratch, Target *targets,
                       uint32_t count) {
  OutputPurpose purpose = describe(writer, scratch, targets, count);
  RollingWriter *files = rolling_writer_open(writer->spec.series, &purpose);
  if (writer->spec.by_file) {
    add_earlier_deletes(writer, targets);
  }
  for (uint32_t i = 0; i < count; i++) {
    write_positions(writer, scratch, files, &targets[i]);
  }
  rolling_writer_close(files);
}

void delete_writer_finish(DeleteWriter *writer, Arena *scratch) {
  if (writer->file.size > 0) {
    spill(writer); /* to leave room for one file's positions at a time */
  }
  writer->held_words = 0;
  grouper_destroy(&writer->paths);
  sort_targets(writer);
  Target *targets = (Target *)writer->targets.data;
  uint32_t count = writer->firsts.row_count;
  for (uint32_t start = 0, end = 1; start < count; start = end++) {
    context_check_cancelled(writer->context);
    arena_reset(scratch);
    if (writer->spec.series.layout == NULL) {
      write_vector(writer, scratch, &targets[start]);
      continue;
    }
    while (!writer->spec.by_file && end < count &&
           compare_partitions(&targets[start], &targets[end]) == 0) {
      end++;
    }
    write_file(writer, scratch, &targets[start], end - start);
  }
  spill_file_remove(&writer->file);
  buffer_release(&writer->targets);
  row_store_release(&writer->firsts);
}
