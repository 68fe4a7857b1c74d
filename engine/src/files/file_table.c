#include "files/file_table.h"

#include "files/spark_fields.h"
#include "parquet/row_filter.h"
#include "vector/host_rows.h"

typedef enum {
  BETWEEN_SPLITS,
  READING,
  HOST_READING,
} State;

typedef struct {
  FileReader base;
  const Execution *execution;
  const Serac__FileTable *message;
  ReadRequest request;
  FileReader *format;
  RowFilter *filter; /* of all conditions, for the rows that the format has not fully tested */
  Schema host_schema;
  int64_t filtered_rows; /* since the last report */
  Arena arena;           /* for rehearsals */

  State state;
  const Split *split;
  int64_t next_row; /* the position after the last row that the format returned */
  Buffer chunk;
  SeracBytes unread; /* the rest of the chunk */
} FileTable;

/* One call of the format's `next`. */
typedef struct {
  FileTable *table;
  Arena *arena;
  FileRows rows;
  bool more;
} Pull;

static bool names_column(Context *context, Expr *condition, Schema schema, uint32_t column) {
  bool *named = CONTEXT_NEW(context, bool, schema.count);
  expr_find_columns(condition, named);
  return named[column];
}

static RowConditions conditions_without(Context *context, const ReadRequest *request,
                                        uint32_t column) {
  RowConditions all = request->conditions;
  ExprList conditions = {CONTEXT_NEW(context, Expr *, all.conditions.count), 0};
  for (uint32_t i = 0; i < all.conditions.count; i++) {
    if (!names_column(context, all.conditions.items[i], request->schema, column)) {
      conditions.items[conditions.count++] = all.conditions.items[i];
    }
  }
  ColumnKeys *key_filters = CONTEXT_NEW(context, ColumnKeys, all.key_filter_count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < all.key_filter_count; i++) {
    if (all.key_filters[i].column != column) {
      key_filters[count++] = all.key_filters[i];
    }
  }
  return (RowConditions){conditions, key_filters, count};
}

ReadRequest file_table_request(const Builder *builder, const Serac__FileTable *message,
                               const ReadRequest *request) {
  ReadRequest stored = *request;
  stored.projection.find = spark_find_field;
  if (message->has_position_column) {
    Schema schema = request->schema;
    uint32_t position = message->position_column;
    builder_require(builder, position < schema.count && schema.types[position].kind == TYPE_LONG,
                    "a long column for rows' positions");
    uint32_t *all = CONTEXT_NEW(builder->context, uint32_t, schema.count);
    for (uint32_t i = 0; i < schema.count; i++) {
      all[i] = i;
    }
    stored.conditions = conditions_without(builder->context, request, position);
    stored.output = all;
    stored.output_count = schema.count;
  }
  return stored;
}

/* Returns false, and leaves the split to the host, if a call on the format fails by the file's
 * fault. A host that has failed in earnest fails again when it is asked for rows. */
static bool attempt(FileTable *table, void (*call)(void *), void *argument) {
  Context *context = table->execution->context;
  if (context_try(context, call, argument)) {
    return true;
  }
  SeracErrorKind kind = context_error(context)->kind;
  if (kind != SERAC_ERROR_FILE && kind != SERAC_ERROR_ARGUMENT && kind != SERAC_ERROR_HOST) {
    context_raise_again(context);
  }
  table->format->release(table->format);
  table->state = HOST_READING;
  table->unread.size = 0;
  return false;
}

static void open_format(void *argument) {
  FileTable *table = argument;
  FileReader *format = table->format;
  if (table->message->rehearses) {
    format->open(format, table->split);
    for (FileRows rows; format->next(format, &table->arena, &rows);) {
      arena_reset(&table->arena);
    }
  }
  format->open(format, table->split);
}

static void open_split(FileReader *base, const Split *split) {
  FileTable *table = (FileTable *)base;
  table->split = split;
  table->next_row = 0;
  table->state = READING;
  attempt(table, open_format, table);
}

static void pull(void *argument) {
  Pull *call = argument;
  call->more = call->table->format->next(call->table->format, call->arena, &call->rows);
}

static void already_fetched(void *state, uint32_t column) {
  (void)state;
  (void)column;
}

/* Takes all the scan's columns, with no selection, and returns what was asked of them. */
static Batch finish(FileTable *table, Arena *arena, Batch batch) {
  const ReadRequest *request = &table->request;
  table->filtered_rows += row_filter_apply(table->filter, arena, &batch, already_fetched, NULL);
  Vector *output = ARENA_NEW(arena, Vector, request->output_count);
  for (uint32_t i = 0; i < request->output_count; i++) {
    output[i] = batch_column(arena, &batch, request->output[i]);
  }
  return (Batch){output, request->output_count, batch.row_count, NULL};
}

static Batch with_positions(const FileTable *table, Arena *arena, const FileRows *rows) {
  Batch batch = rows->batch;
  int64_t *positions = ARENA_NEW(arena, int64_t, batch.row_count);
  for (uint32_t i = 0; i < batch.row_count; i++) {
    positions[i] = rows->first_row + (rows->offsets == NULL ? i : rows->offsets[i]);
  }
  Vector *columns = ARENA_NEW(arena, Vector, batch.column_count);
  batch.columns = memcpy(columns, batch.columns, sizeof *columns * batch.column_count);
  uint32_t column = table->message->position_column;
  columns[column] = vector_flat(table->request.schema.types[column], positions, NULL);
  return batch;
}

static Batch read_format(FileTable *table, Arena *arena) {
  Pull call = {.table = table, .arena = arena};
  if (!attempt(table, pull, &call)) {
    return (Batch){0};
  }
  if (!call.more) {
    table->state = BETWEEN_SPLITS;
    return (Batch){0};
  }
  table->next_row = file_rows_last(&call.rows) + 1;
  return table->message->has_position_column
             ? finish(table, arena, with_positions(table, arena, &call.rows))
             : call.rows.batch;
}

static Batch read_host(FileTable *table, Arena *arena) {
  const Serac__FileTable *message = table->message;
  if (table->unread.size == 0) {
    if (!buffer_read_chunk(&table->chunk,
                           table->next_row == 0 ? message->whole_input : message->resumed_input)) {
      table->state = BETWEEN_SPLITS;
      return (Batch){0};
    }
    table->unread = (SeracBytes){table->chunk.data, table->chunk.size};
  }
  Batch batch =
      host_rows_read(arena, table->host_schema, &table->unread, table->execution->batch_rows);
  const Vector *positions = &batch.columns[--batch.column_count];
  uint32_t seen = 0;
  while (seen < batch.row_count &&
         *(const int64_t *)vector_value(positions, seen) < table->next_row) {
    seen++;
  }
  return seen == batch.row_count
             ? (Batch){0}
             : finish(table, arena, batch_slice(arena, &batch, seen, batch.row_count - seen));
}

/* Its rows have no positions, since nothing further needs them. */
static bool next_rows(FileReader *base, Arena *arena, FileRows *rows) {
  FileTable *table = (FileTable *)base;
  while (table->state != BETWEEN_SPLITS) {
    Batch batch = table->state == READING ? read_format(table, arena) : read_host(table, arena);
    if (batch.row_count > 0) {
      *rows = (FileRows){.batch = batch};
      return true;
    }
    context_check_cancelled(table->execution->context);
    arena_reset(arena);
  }
  return false;
}

static void report(FileReader *base, SeracMetrics *metrics) {
  FileTable *table = (FileTable *)base;
  table->format->report(table->format, metrics);
  metrics->filtered_rows += table->filtered_rows;
  table->filtered_rows = 0;
}

static void release(FileReader *base) {
  FileTable *table = (FileTable *)base;
  table->format->release(table->format);
  buffer_release(&table->chunk);
  arena_release(&table->arena);
}

static Schema with_long(Context *context, Schema schema) {
  Type *types = CONTEXT_NEW(context, Type, schema.count + 1);
  for (uint32_t i = 0; i < schema.count; i++) {
    types[i] = schema.types[i];
  }
  types[schema.count] = (Type){.kind = TYPE_LONG};
  return (Schema){types, schema.count + 1};
}

FileReader *file_table_reader(const Execution *execution, const Serac__FileTable *message,
                              const ReadRequest *request, FileReader *format) {
  Context *context = execution->context;
  FileTable *table = CONTEXT_NEW(context, FileTable, 1);
  *table = (FileTable){.base = {open_split, next_rows, report, release},
                       .execution = execution,
                       .message = message,
                       .request = *request,
                       .format = format,
                       .filter = row_filter_create(context, request->schema, request->conditions),
                       .host_schema = with_long(context, request->schema),
                       .arena.context = context,
                       .chunk.context = context};
  return &table->base;
}
