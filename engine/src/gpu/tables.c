#include "gpu/tables.h"

#include <stdlib.h>

#include "gpu/cells.h"

enum {
  SLICE_ROWS = 1 << 15
};

typedef struct SharedTable {
  struct SharedTable *next;
  const JoinTable *source; /* which outlives its holders */
  uint32_t holders;
  Pool pool;
  Table table;      /* without heads until it is indexed */
  Column columns[]; /* without cells until they are copied */
} SharedTable;

typedef struct {
  TableHold *hold;
  DeviceSlot *slot;
  Arena arena;
  const Compiled *compiled;
  Job *job;
} Request;

static SharedTable *find_or_add(Device *device, const JoinTable *source) {
  SharedTable *shared = device->tables;
  while (shared != NULL && shared->source != source) {
    shared = shared->next;
  }
  if (shared == NULL) {
    shared = calloc(1, sizeof *shared + source->kept.input.count * sizeof(Column));
    if (shared == NULL) {
      return NULL;
    }
    shared->source = source;
    shared->next = device->tables;
    device->tables = shared;
  }
  shared->holders++;
  return shared;
}

/* An expression's value for each row of a table. */
static Column copy_values(Request *request, SharedTable *shared, Expr *expr) {
  DeviceSlot *slot = request->slot;
  Arena *arena = &request->arena;
  const JoinTable *source = shared->source;
  Batch rows = {source->columns, source->kept.input.count, source->rows.row_count, NULL};
  Column column = {.cells = slot_allocate(slot, &shared->pool, rows.row_count * sizeof(Cell)),
                   .nulls = slot_allocate(slot, &shared->pool, rows.row_count)};
  for (uint32_t first = 0; first < rows.row_count && slot_works(slot); first += SLICE_ROWS) {
    context_check_cancelled(arena->context);
    arena_reset(arena);
    uint32_t count = MIN(rows.row_count - first, SLICE_ROWS);
    Batch slice = batch_slice(arena, &rows, first, count);
    Vector values = expr_evaluate(expr, arena, &slice);
    uint8_t *nulls = ARENA_NEW(arena, uint8_t, count);
    for (uint32_t i = 0; i < count; i++) {
      nulls[i] = vector_is_null(&values, i);
    }
    slot_write(slot, column.cells + first * sizeof(Cell),
               cells_of_vector(slot, &shared->pool, arena, &values, count), count * sizeof(Cell));
    slot_write(slot, column.nulls + first, nulls, count);
  }
  return column;
}

/* Other slots have other streams, so nothing is published until it has arrived. */
static bool has_arrived(DeviceSlot *slot) {
  slot_wait(slot);
  return slot_works(slot);
}

static void index_rows(Request *request, SharedTable *shared, ExprList keys) {
  DeviceSlot *slot = request->slot;
  uint32_t rows = shared->source->rows.row_count;
  size_t slots = (size_t)1 << bit_width(rows);
  Table table = {.heads = slot_allocate_zeroed(slot, &shared->pool, slots * sizeof(uint64_t)),
                 .links = slot_allocate(slot, &shared->pool, rows * sizeof(uint32_t)),
                 .slot_mask = (uint32_t)(slots - 1),
                 .row_count = rows,
                 .key_count = keys.count};
  for (uint32_t i = 0; i < keys.count; i++) {
    table.keys[i] = copy_values(request, shared, keys.items[i]);
    table.string_keys |= (uint32_t)(type_storage(keys.items[i]->type) == STORAGE_STRING) << i;
  }
  slot_launch(slot, KERNEL_index_table, rows, &table);
  if (has_arrived(slot)) {
    shared->table = table;
  }
}

static Column built_column(Request *request, Origin origin) {
  SharedTable *shared = request->hold->held[origin.join];
  if (shared->columns[origin.column].cells == 0) {
    Type type = shared->source->kept.input.types[origin.column];
    Column column =
        copy_values(request, shared, expr_column(request->arena.context, type, origin.column));
    if (has_arrived(request->slot)) {
      shared->columns[origin.column] = column;
    }
  }
  return shared->columns[origin.column];
}

static void hold_all(void *argument) {
  Request *request = argument;
  DeviceSlot *slot = request->slot;
  const Compiled *compiled = request->compiled;
  for (uint32_t i = 0; i < compiled->join_count; i++) {
    SharedTable *shared = find_or_add(slot->device, compiled->joins[i]->shared);
    if (shared == NULL) {
      context_raise(request->arena.context, SERAC_ERROR_MEMORY, "out of memory for a GPU's table");
    }
    request->hold->held[i] = shared;
    if (shared->table.heads == 0) {
      index_rows(request, shared, compiled->joins[i]->build_keys);
    }
    request->job->tables[i] = shared->table;
  }
  for (uint32_t i = 0; i < compiled->column_count; i++) {
    if (compiled->origins[i].join != FROM_SCAN) {
      request->job->columns[i] = built_column(request, compiled->origins[i]);
    }
  }
}

void tables_hold(TableHold *hold, DeviceSlot *slot, Context *context, const Compiled *compiled,
                 Job *job) {
  Request request = {hold, slot, {.context = context}, compiled, job};
  pthread_mutex_lock(&slot->device->tables_lock);
  bool is_done = context_try(context, hold_all, &request);
  pthread_mutex_unlock(&slot->device->tables_lock);
  arena_release(&request.arena);
  if (!is_done) {
    context_raise_again(context);
  }
}

static void let_go(SharedTable *shared, Device *device) {
  pthread_mutex_lock(&device->tables_lock);
  if (--shared->holders == 0) {
    SharedTable **link = &device->tables;
    while (*link != shared) {
      link = &(*link)->next;
    }
    *link = shared->next;
    pool_release(&shared->pool, device->driver);
    free(shared);
  }
  pthread_mutex_unlock(&device->tables_lock);
}

void tables_let_go(TableHold *hold, Device *device) {
  for (uint32_t i = 0; i < MAX_JOINS && hold->held[i] != NULL; i++) {
    let_go(hold->held[i], device);
    hold->held[i] = NULL;
  }
}
