#include "gpu/self_check.h"

#include "exec/row_wise.h"
#include "exec/scan.h"
#include "gpu/compile.h"
#include "gpu/offload.h"
#include "parquet/split_reader.h"
#include "parquet/write/writer.h"

enum {
  ROWS = 6000,
  GROUPS = 23,
  NAME_BYTES = 16,
  /* The columns of the file. */
  NAME = 0,
  NUMBER,
  REAL,
  COLUMNS,
  AGGREGATES = 4
};

static const Type TYPES[COLUMNS] = {
    {.kind = TYPE_STRING}, {.kind = TYPE_LONG}, {.kind = TYPE_DOUBLE}};
static const uint32_t ALL_COLUMNS[COLUMNS] = {NAME, NUMBER, REAL};

/* A task of its own, so that a query's budget and errors have no part in it. */
typedef struct {
  SeracHost host;
  Execution execution;
  Arena arena;
  DeviceSlot *slot;
  Buffer file;
  ScanColumn columns[COLUMNS];
  bool has_split;
  bool differs;
} Trial;

static int64_t reserve(void *state, int64_t bytes) {
  (void)state;
  return bytes;
}

static void release(void *state, int64_t bytes) {
  (void)state;
  (void)bytes;
}

static bool file_size(void *state, const char *location, uint64_t *size) {
  (void)location;
  *size = ((const Trial *)state)->file.size;
  return true;
}

static bool file_read(void *state, const char *location, uint64_t offset, size_t size,
                      uint8_t *destination) {
  (void)location;
  memcpy(destination, ((const Trial *)state)->file.data + offset, size);
  return true;
}

static void file_write(void *state, SeracBytes bytes) {
  buffer_append(&((Trial *)state)->file, bytes.data, bytes.size);
}

/* A name's first byte is its group's number. */
static Batch make_rows(Arena *arena) {
  uint8_t *text = arena_allocate_zeroed(arena, (size_t)GROUPS * NAME_BYTES);
  StringView *names = ARENA_NEW(arena, StringView, ROWS);
  int64_t *numbers = ARENA_NEW(arena, int64_t, ROWS);
  double *reals = ARENA_NEW(arena, double, ROWS);
  uint8_t *nulls = ARENA_NEW(arena, uint8_t, ROWS);
  for (uint32_t i = 0; i < ROWS; i++) {
    size_t group = i % GROUPS;
    text[group * NAME_BYTES] = (uint8_t)group;
    names[i] = string_view(text + group * NAME_BYTES, 1 + group % NAME_BYTES);
    numbers[i] = (int64_t)(i * 2654435761U % 1000003) - 400000;
    reals[i] = 1.0 / (i + 1);
    nulls[i] = i % 7 == 3;
  }
  Vector *columns = ARENA_NEW(arena, Vector, COLUMNS);
  columns[NAME] = vector_flat(TYPES[NAME], names, NULL);
  columns[NUMBER] = vector_flat(TYPES[NUMBER], numbers, nulls);
  columns[REAL] = vector_flat(TYPES[REAL], reals, NULL);
  return (Batch){columns, COLUMNS, ROWS, NULL};
}

static void write_file(Trial *trial, uint32_t codec) {
  static const char *const names[COLUMNS] = {"name", "number", "real"};
  ParquetColumn columns[COLUMNS];
  for (int32_t i = 0; i < COLUMNS; i++) {
    columns[i] = (ParquetColumn){.name = names[i], .id = i + 1, .type = TYPES[i]};
    trial->columns[i] = (ScanColumn){.type = TYPES[i], .name = names[i], .field_id = i + 1};
  }
  ParquetOptions options = {.name = "check",
                            .columns = columns,
                            .column_count = COLUMNS,
                            .codec = codec,
                            .level = PARQUET_DEFAULT_LEVEL,
                            .page_bytes = 1 << 20,
                            .page_rows = 1000,
                            .dictionary_bytes = 4096,
                            .row_group_bytes = 1 << 20};
  trial->file.size = 0;
  ParquetWriter *writer = parquet_writer_open(parquet_layout_create(trial->arena.context, &options),
                                              (ParquetSink){trial, file_write});
  Batch rows = make_rows(&trial->arena);
  parquet_writer_append(writer, &rows);
  parquet_writer_close(writer);
  parquet_writer_free(writer);
}

static bool next_split(void *state, Split *split) {
  Trial *trial = state;
  *split = (Split){.location = "the GPU's self-check", .range = {0, trial->file.size}};
  bool had_split = trial->has_split;
  trial->has_split = false;
  return had_split;
}

static uint32_t find_by_position(const ScanColumn *column, StoredGroup group) {
  return MIN((uint32_t)column->field_id - 1, group.count);
}

static const char *enter(void *state, uint64_t row_count, DeviceSlot **slot) {
  (void)row_count;
  *slot = ((Trial *)state)->slot;
  return NULL;
}

static void leave(void *state) {
  (void)state;
}

static Expr *square(Context *context, uint32_t column) {
  Expr *value = expr_column(context, TYPES[column], column);
  return expr_call(context, "multiply", value->type, (ExprList){(Expr *[]){value, value}, 2},
                   EVAL_LEGACY, 0);
}

static AggregateSpec make_aggregate(Context *context) {
  Expr **keys = CONTEXT_NEW(context, Expr *, 1);
  keys[0] = expr_column(context, TYPES[NAME], NAME);
  Expr *number = expr_column(context, TYPES[NUMBER], NUMBER);
  AggregateCall *aggregates = CONTEXT_NEW(context, AggregateCall, AGGREGATES);
  aggregates[0] =
      (AggregateCall){.function = AGGREGATE_COUNT, .type = number->type, .argument = number};
  aggregates[1] =
      (AggregateCall){.function = AGGREGATE_MIN, .type = number->type, .argument = number};
  for (uint32_t i = NUMBER; i <= REAL; i++) {
    aggregates[1 + i] = (AggregateCall){
        .function = AGGREGATE_SUM, .type = TYPES[i], .argument = square(context, i)};
  }
  return (AggregateSpec){
      .keys = {keys, 1}, .aggregates = aggregates, .aggregate_count = AGGREGATES};
}

/* Sets the bits of each group's aggregate functions. */
static void run_query(Trial *trial, bool on_device, uint64_t answers[GROUPS][AGGREGATES]) {
  Context *context = trial->arena.context;
  ReadRequest request = {.projection = {trial->columns, COLUMNS, find_by_position},
                         .schema = {TYPES, COLUMNS},
                         .output = ALL_COLUMNS,
                         .output_count = COLUMNS};
  trial->has_split = true;
  FileReader *reader = parquet_split_reader_create(context, &request, (ParquetReadOptions){0},
                                                   trial->execution.batch_rows);
  Operator *scan =
      scan_create(&trial->execution, (ScanParts){{next_split, trial}, request, reader, NULL});
  GpuPipeline pipeline = {.scan = scan, .input = scan, .aggregate = make_aggregate(context)};
  Operator *root = on_device ? offload_create(&pipeline, compile_pipeline(&pipeline),
                                              (Door){enter, leave, trial})
                             : aggregate_create(scan, pipeline.aggregate);
  for (const Batch *batch = operator_next(root); batch != NULL; batch = operator_next(root)) {
    for (uint32_t i = 0; i < batch->row_count * AGGREGATES; i++) {
      uint32_t row = batch->selection == NULL ? i / AGGREGATES : batch->selection[i / AGGREGATES];
      uint8_t group = *string_data(vector_value(&batch->columns[0], row));
      answers[group % GROUPS][i % AGGREGATES] +=
          load64(vector_value(&batch->columns[1 + i % AGGREGATES], row));
    }
  }
}

static void try_codecs(void *argument) {
  static const uint32_t codecs[] = {CODEC_NONE, CODEC_SNAPPY, CODEC_GZIP, CODEC_ZSTD};
  Trial *trial = argument;
  for (size_t i = 0; i < COUNT_OF(codecs) && slot_works(trial->slot); i++) {
    uint64_t answers[2][GROUPS][AGGREGATES] = {0};
    write_file(trial, codecs[i]);
    run_query(trial, false, answers[0]);
    run_query(trial, true, answers[1]);
    trial->differs |= memcmp(answers[0], answers[1], sizeof answers[0]) != 0;
  }
}

/* A device that could not finish, as for lack of memory, is tried again by the next task. */
static void run_trial(DeviceSlot *slot, char *reason) {
  Trial trial = {.host = {&trial, reserve, release, .file_size = file_size, .file_read = file_read},
                 .slot = slot};
  Context *context = context_create(&trial.host);
  trial.execution = (Execution){.context = context, .batch_rows = 1024};
  trial.arena.context = context;
  trial.file.context = context;
  bool has_run = context != NULL && context_try(context, try_codecs, &trial);
  if (trial.differs) {
    reason_give(slot->device->failure, "the GPU failed its self-check: it gave other answers");
  } else if (!has_run || trial.execution.gpu_note != NULL) {
    reason_give(reason, "the GPU failed its self-check: %s",
                has_run ? trial.execution.gpu_note : "the host is out of memory");
  } else {
    slot->device->passed_check = true;
  }
  context_destroy(context);
}

bool self_check_passes(DeviceSlot *slot, char *reason) {
  Device *device = slot->device;
  pthread_mutex_lock(&device->check_lock);
  if (!device->passed_check && device->failure[0] == '\0') {
    run_trial(slot, reason);
  }
  bool passes = device->passed_check;
  reason_give(reason, "%s", device->failure);
  pthread_mutex_unlock(&device->check_lock);
  return passes;
}
