#include "exec/write/data_writer.h"

#include "exec/aggregate/grouper.h"
#include "exec/memory.h"
#include "exec/write/backlog.h"

enum {
  MOST_OPEN = 128, /* each file is a stream of the host's */
  /* A partition gets a file only if it first comes with one in this many of a batch's rows. When
   * more take turns, their dictionaries miss the cache, which costs more than the backlog does. */
  MOST_INTERLEAVED = 16,
  /* Another file is opened only if the budget has this much for each. */
  OPEN_FILE_BYTES = 4 << 20,
  SMALL_ROW_GROUP_BYTES = 32 << 20
};

/* An open file. */
typedef struct {
  RollingWriter *files; /* NULL if the slot is free */
  uint32_t partition;
  bool is_deferred; /* further rows go to the backlog */
} Slot;

typedef struct {
  Slot *slot;      /* NULL if it has no open file */
  uint32_t cursor; /* zero, except while a batch is being grouped */
} Partition;

struct DataWriter {
  DataSpec spec;
  Execution *execution;
  Grouper grouper; /* numbers the partitions; unused if there are no fields */
  Slot slots[MOST_OPEN];
  uint32_t slot_count; /* ever used */
  bool opens_no_more;
  Buffer partitions; /* for fan-out */
  Backlog backlog;
};

static size_t slot_bytes(const Slot *slot) {
  return slot->files == NULL ? 0 : rolling_writer_memory_bytes(slot->files);
}

static size_t open_file_bytes(const DataWriter *writer) {
  size_t bytes = 0;
  for (uint32_t i = 0; i < writer->slot_count; i++) {
    bytes += slot_bytes(&writer->slots[i]);
  }
  return bytes;
}

static size_t held_bytes(void *state) {
  const DataWriter *writer = state;
  return open_file_bytes(writer) + backlog_bytes(&writer->backlog);
}

static void spill(void *state) {
  DataWriter *writer = state;
  writer->opens_no_more = true;
  if (2 * backlog_bytes(&writer->backlog) >= open_file_bytes(writer)) {
    backlog_spill(&writer->backlog);
    return;
  }
  Slot *largest = writer->slots;
  for (uint32_t i = 1; i < writer->slot_count; i++) {
    largest = slot_bytes(&writer->slots[i]) > slot_bytes(largest) ? &writer->slots[i] : largest;
  }
  size_t bytes = slot_bytes(largest);
  largest->is_deferred = bytes < SMALL_ROW_GROUP_BYTES && bytes < held_bytes(writer);
  rolling_writer_flush(largest->files);
}

DataWriter *data_writer_create(const Operator *owner, DataSpec spec) {
  Context *context = owner->context;
  DataWriter *writer = CONTEXT_NEW(context, DataWriter, 1);
  writer->spec = spec;
  writer->execution = owner->execution;
  writer->partitions.context = context;
  Type *types = CONTEXT_NEW(context, Type, spec.field_count);
  for (uint32_t i = 0; i < spec.field_count; i++) {
    types[i] = spec.fields[i].type;
  }
  grouper_init(&writer->grouper, owner->execution, (Schema){types, spec.field_count});
  backlog_init(&writer->backlog, owner, spec.schema);
  memory_add_holder(owner->execution, (Holder){writer, owner, held_bytes, spill});
  return writer;
}

static void open_slot(DataWriter *writer, Slot *slot, uint32_t partition) {
  Batch keys = row_store_batch(&writer->grouper.index.keys);
  OutputPurpose purpose = {.kind = writer->spec.kind,
                           .partition = keys.columns,
                           .partition_count = keys.column_count,
                           .partition_row = partition};
  *slot = (Slot){rolling_writer_open(writer->spec.series, &purpose), partition, false};
}

static void close_slot(Slot *slot) {
  RollingWriter *files = slot->files;
  slot->files = NULL;
  rolling_writer_close(files);
}

static void add_clustered(DataWriter *writer, Arena *scratch, uint32_t partition,
                          const Batch *rows) {
  Slot *slot = writer->slots;
  if (slot->files == NULL || slot->partition != partition) {
    close_slot(slot);
    open_slot(writer, slot, partition);
    writer->slot_count = 1;
  }
  rolling_writer_append(slot->files, scratch, rows);
}

static bool may_open(DataWriter *writer) {
  if (writer->slot_count > 0 && !writer->opens_no_more) {
    size_t expected = (size_t)writer->slot_count * OPEN_FILE_BYTES;
    size_t growth = expected - MIN(expected, open_file_bytes(writer)) + OPEN_FILE_BYTES;
    writer->opens_no_more =
        writer->slot_count == MOST_OPEN || !memory_has_room(writer->execution, growth);
  }
  return !writer->opens_no_more;
}

static Partition *partition_list(const DataWriter *writer) {
  return (Partition *)writer->partitions.data;
}

static void add_fanned_out(DataWriter *writer, Arena *scratch, uint32_t id, const Batch *rows,
                           uint32_t batch_rows) {
  Partition *partition = &partition_list(writer)[id];
  if (partition->slot == NULL && rows->row_count * MOST_INTERLEAVED >= batch_rows &&
      !backlog_has(&writer->backlog, id) && may_open(writer)) {
    partition->slot = &writer->slots[writer->slot_count++];
    open_slot(writer, partition->slot, id);
  }
  if (partition->slot == NULL || partition->slot->is_deferred) {
    backlog_add(&writer->backlog, id, rows);
  } else {
    rolling_writer_append(partition->slot->files, scratch, rows);
  }
}

/* Some ascending positions of a batch's columns, as a slice if they have no gaps. */
static Batch select_rows(Arena *scratch, const Batch *rows, const uint32_t *positions,
                         uint32_t count) {
  Batch selected = {rows->columns, rows->column_count, count, NULL};
  if (positions[count - 1] - positions[0] == count - 1) {
    return batch_slice(scratch, &selected, positions[0], count);
  }
  selected.selection = positions;
  return selected;
}

/* A counting sort that touches only the batch's own partitions. */
static void fan_out(DataWriter *writer, Arena *scratch, const Batch *rows, const uint32_t *ids) {
  size_t added = sizeof(Partition) * writer->grouper.index.keys.row_count - writer->partitions.size;
  memset(buffer_extend(&writer->partitions, added), 0, added);
  Partition *partitions = partition_list(writer);
  uint32_t *touched = ARENA_NEW(scratch, uint32_t, rows->row_count);
  uint32_t touched_count = 0;
  for (uint32_t i = 0; i < rows->row_count; i++) {
    touched[touched_count] = ids[i];
    touched_count += partitions[ids[i]].cursor++ == 0;
  }
  for (uint32_t i = 0, start = 0; i < touched_count; i++) {
    uint32_t count = partitions[touched[i]].cursor;
    partitions[touched[i]].cursor = start;
    start += count;
  }
  uint32_t *positions = ARENA_NEW(scratch, uint32_t, rows->row_count);
  for (uint32_t i = 0; i < rows->row_count; i++) {
    positions[partitions[ids[i]].cursor++] = rows->selection == NULL ? i : rows->selection[i];
  }
  for (uint32_t i = 0, start = 0; i < touched_count; i++) {
    uint32_t end = partitions[touched[i]].cursor;
    partitions[touched[i]].cursor = 0;
    Batch part = select_rows(scratch, rows, positions + start, end - start);
    add_fanned_out(writer, scratch, touched[i], &part, rows->row_count);
    start = end;
  }
}

const uint32_t *data_writer_partitions(DataWriter *writer, Arena *scratch, const Batch *rows) {
  const DataSpec *spec = &writer->spec;
  if (spec->field_count == 0) {
    return arena_allocate_zeroed(scratch, sizeof(uint32_t) * rows->row_count);
  }
  Vector *keys = ARENA_NEW(scratch, Vector, spec->field_count);
  for (uint32_t i = 0; i < spec->field_count; i++) {
    keys[i] = partition_field_evaluate(&spec->fields[i], scratch, rows);
  }
  return grouper_assign(&writer->grouper, scratch, keys, rows->row_count);
}

void data_writer_add(DataWriter *writer, Arena *scratch, const Batch *rows) {
  if (writer->spec.field_count == 0) {
    add_clustered(writer, scratch, 0, rows);
    return;
  }
  const uint32_t *ids = data_writer_partitions(writer, scratch, rows);
  if (writer->spec.fan_out) {
    fan_out(writer, scratch, rows, ids);
    return;
  }
  for (uint32_t start = 0, end = 0; start < rows->row_count; start = end) {
    while (end < rows->row_count && ids[end] == ids[start]) {
      end++;
    }
    Batch run = batch_slice(scratch, rows, start, end - start);
    add_clustered(writer, scratch, ids[start], &run);
  }
}

static void finish_slot(DataWriter *writer, Arena *scratch, Slot *slot) {
  Batch rows;
  while (backlog_next(&writer->backlog, slot->partition, scratch, &rows)) {
    rolling_writer_append(slot->files, scratch, &rows);
    arena_reset(scratch);
    context_check_cancelled(writer->execution->context);
    memory_settle(writer->execution);
  }
  close_slot(slot);
}

void data_writer_finish(DataWriter *writer, Arena *scratch) {
  /* Files that lack no rows go first, to leave their memory to the rest. */
  for (uint32_t i = 0; i < writer->slot_count; i++) {
    context_check_cancelled(writer->execution->context);
    if (!backlog_has(&writer->backlog, writer->slots[i].partition)) {
      close_slot(&writer->slots[i]);
    }
  }
  for (uint32_t i = 0; i < writer->slot_count; i++) {
    finish_slot(writer, scratch, &writer->slots[i]);
  }
  writer->slot_count = 1;
  for (uint32_t id = 0; id < writer->partitions.size / sizeof(Partition); id++) {
    if (partition_list(writer)[id].slot == NULL && backlog_has(&writer->backlog, id)) {
      open_slot(writer, writer->slots, id);
      finish_slot(writer, scratch, writer->slots);
    }
  }
  backlog_release(&writer->backlog);
  buffer_release(&writer->partitions);
  grouper_destroy(&writer->grouper);
}
