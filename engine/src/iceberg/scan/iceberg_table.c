#include "iceberg/scan/iceberg_table.h"

#include "iceberg/scan/delete_messages.h"
#include "iceberg/scan/field_ids.h"
#include "iceberg/scan/row_finisher.h"
#include "plan/build_projection.h"

typedef struct {
  Builder builder;
  uint32_t own_columns; /* the projection's others are there only as keys */
  Projection projection;
  RowFinisherSpec spec;
  SplitFacts facts;
} Table;

static bool compares(DeleteList deletes, int32_t id) {
  for (uint32_t i = 0; i < deletes.own_count + deletes.shared_count; i++) {
    KeyIds keys = i < deletes.own_count ? deletes.own[i].keys
                                        : deletes.shared[i - deletes.own_count].set->keys;
    if (key_ids_find(keys, id) < keys.count) {
      return true;
    }
  }
  return false;
}

/* Columns that are not to be looked for in this file become constants too. */
static void add_constants(const Table *table, const Serac__IcebergSplit *message, Arena *arena,
                          Split *split) {
  const RowFinisherSpec *spec = &table->spec;
  uint32_t count = split->constant_count;
  SplitConstant *constants =
      ARENA_NEW(arena, SplitConstant, count + message->n_key_constants + table->projection.count);
  memcpy(constants, split->constants, sizeof *constants * count);
  for (size_t i = 0; i < message->n_key_constants; i++) {
    const Serac__IcebergSplit__Constant *constant = message->key_constants[i];
    uint32_t key = key_ids_find(spec->keys.ids, constant->field_id);
    builder_require(&table->builder, key < spec->keys.ids.count,
                    "a partition value for one of the scan's keys");
    constants[count++] =
        (SplitConstant){spec->key_places[key], build_value(constant->has_value, constant->value)};
  }
  for (uint32_t i = 0; i < table->own_columns; i++) {
    if (metadata_is_virtual(&table->projection.columns[i])) {
      constants[count++] = (SplitConstant){.column = i};
    }
  }
  for (uint32_t key = 0; key < spec->keys.ids.count; key++) {
    if (spec->key_places[key] >= table->own_columns &&
        !compares(table->facts.deletes, spec->keys.ids.ids[key])) {
      constants[count++] = (SplitConstant){.column = spec->key_places[key]};
    }
  }
  split->constants = constants;
  split->constant_count = count;
}

static void add_nested_constants(const Serac__IcebergSplit *message, Arena *arena, Split *split) {
  NestedConstant *constants = ARENA_NEW(arena, NestedConstant, message->n_nested_constants);
  for (size_t i = 0; i < message->n_nested_constants; i++) {
    const Serac__IcebergSplit__Constant *constant = message->nested_constants[i];
    constants[i] =
        (NestedConstant){constant->field_id, build_value(constant->has_value, constant->value)};
  }
  split->nested_constants = constants;
  split->nested_constant_count = (uint32_t)message->n_nested_constants;
}

static void describe(void *state, const Serac__FileTask *task, Arena *arena, Split *split) {
  static const Serac__IcebergSplit PLAIN = SERAC__ICEBERG_SPLIT__INIT;
  Table *table = state;
  const Serac__IcebergSplit *message = task->iceberg == NULL ? &PLAIN : task->iceberg;
  table->facts =
      (SplitFacts){.deletes = build_delete_list(&table->builder, arena, message, table->spec.keys),
                   .lineage = {message->has_first_row_id, message->has_sequence_number,
                               message->first_row_id, message->sequence_number}};
  add_constants(table, message, arena, split);
  add_nested_constants(message, arena, split);
}

/* Where a key lies among the scan's own columns, or their count if it is none of them. */
static uint32_t find_key(Projection own, const ScanColumn *key) {
  uint32_t place = 0;
  while (place < own.count && (key->unwrap || own.columns[place].field_id != key->field_id)) {
    place++;
  }
  return place;
}

/* Adds the keys that a projection lacks, and returns where each key is. */
static const uint32_t *add_keys(const Builder *builder, Projection *projection, KeyColumns keys) {
  Projection own = *projection;
  ScanColumn *columns = CONTEXT_NEW(builder->context, ScanColumn, own.count + keys.ids.count);
  projection->columns = memcpy(columns, own.columns, sizeof *columns * own.count);
  uint32_t *places = CONTEXT_NEW(builder->context, uint32_t, keys.ids.count);
  for (uint32_t i = 0; i < keys.ids.count; i++) {
    places[i] = find_key(own, &keys.columns[i]);
    if (places[i] == own.count) {
      places[i] = projection->count++;
      columns[places[i]] = keys.columns[i];
    }
    builder_require(builder, keys.columns[i].type.kind == columns[places[i]].type.kind,
                    "an equality key of its column's type");
  }
  return places;
}

TablePlan iceberg_table_plan(const Builder *builder, const Serac__Scan *message,
                             ReadRequest *request) {
  const Serac__IcebergTable *iceberg = message->iceberg;
  Table *table = CONTEXT_NEW(builder->context, Table, 1);
  *table = (Table){*builder, request->projection.count, request->projection,
                   .spec.facts = &table->facts};
  table->projection.find = iceberg_field_finder(iceberg->has_name_mapping);
  table->spec.keys = build_key_columns(builder, iceberg->key_columns, iceberg->n_key_columns);
  table->spec.key_places = add_keys(builder, &table->projection, table->spec.keys);
  for (uint32_t i = 0; i < table->projection.count; i++) {
    const ScanColumn *column = &table->projection.columns[i];
    builder_require(builder, !metadata_is_computed(column) || metadata_has_its_type(column),
                    "a metadata column of the type that Iceberg gives it");
  }
  request->projection = table->projection;
  request->schema = projection_schema(builder->context, table->projection);
  return (TablePlan){row_finisher_create(builder->execution, table->spec, request), describe,
                     table};
}

const SharedDeletes *iceberg_shared_deletes(const Builder *builder,
                                            const Serac__SharedDeletes *message) {
  Context *context = builder->context;
  if (message == NULL) {
    context_raise(context, SERAC_ERROR_PLAN, "shared deletes are not described");
  }
  builder->execution->tables = (TableOptions){true, true, true, true};
  Arena arena = {.context = context};
  KeyColumns keys = build_key_columns(builder, message->key_columns, message->n_key_columns);
  SharedDeletes *shared = CONTEXT_NEW(context, SharedDeletes, 1);
  shared->id = message->id;
  shared->group = build_delete_group(builder, &arena, message->group, keys, true);
  if (!message->only_listed) {
    DeleteReader *reader = delete_reader_create(context, keys);
    shared->set = CONTEXT_NEW(context, DeleteSet, 1);
    delete_set_load(shared->set, builder->execution, reader, &shared->group);
    delete_reader_release(reader);
    shared->group.files = NULL;
    arena_release(&arena);
  }
  return shared;
}
