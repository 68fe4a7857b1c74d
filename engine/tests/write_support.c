#include "write_support.h"

#include <stdlib.h>

#include "iceberg/reserved_ids.h"
#include "scan_files.h"

static Written written;

static void forget_files(void *unused) {
  (void)unused;
  for (uint32_t i = 0; i < written.count; i++) {
    serac__output_start__free_unpacked(written.files[i].start, NULL);
    serac__output_end__free_unpacked(written.files[i].end, NULL);
    free(written.files[i].bytes);
  }
  free(written.files);
  written = (Written){0};
}

static void *resized(void *memory, size_t size) {
  void *larger = realloc(memory, size);
  if (larger == NULL) {
    abort();
  }
  return larger;
}

static bool open_file(void *state, uint32_t number, SeracBytes message) {
  assert_int_equal(number, written.count);
  written.files = resized(written.files, sizeof(WrittenFile) * (written.count + 1));
  written.files[written.count++] =
      (WrittenFile){.start = serac__output_start__unpack(NULL, message.size, message.data)};
  assert_non_null(written.files[number].start);
  written.open_count++;
  written.most_open = MAX(written.most_open, written.open_count);
  return fixture_call_succeeds(state);
}

static bool write_file(void *state, uint32_t number, SeracBytes bytes) {
  WrittenFile *file = &written.files[number];
  assert_null(file->end);
  file->bytes = resized(file->bytes, file->size + bytes.size);
  memcpy(file->bytes + file->size, bytes.data, bytes.size);
  file->size += bytes.size;
  return fixture_call_succeeds(state);
}

static bool close_file(void *state, uint32_t number, SeracBytes message) {
  WrittenFile *file = &written.files[number];
  assert_null(file->end);
  file->end = serac__output_end__unpack(NULL, message.size, message.data);
  assert_non_null(file->end);
  written.open_count--;
  return fixture_call_succeeds(state);
}

WriteSetup *write_setup(Fixture *fixture) {
  fixture->host.output_open = open_file;
  fixture->host.output_write = write_file;
  fixture->host.output_close = close_file;
  context_defer(fixture->context, forget_files, NULL);
  WriteSetup *setup = CONTEXT_NEW(fixture->context, WriteSetup, 1);
  setup->fixture = fixture;
  return setup;
}

static Serac__FileLayout *make_layout(Context *context, Schema schema) {
  static char *const names[WRITE_MAX_COLUMNS] = {"a", "b", "c", "d", "e", "f", "g", "h"};
  Serac__LayoutColumn **columns = CONTEXT_NEW(context, Serac__LayoutColumn *, schema.count);
  for (uint32_t i = 0; i < schema.count; i++) {
    Serac__Type *type = CONTEXT_NEW(context, Serac__Type, 1);
    *type = (Serac__Type){.kind = (Serac__Type__Kind)schema.types[i].kind,
                          .precision = schema.types[i].precision,
                          .scale = schema.types[i].scale};
    columns[i] = CONTEXT_NEW(context, Serac__LayoutColumn, 1);
    *columns[i] = (Serac__LayoutColumn){
        .has_field_id = true, .field_id = (int32_t)i + 1, .name = names[i], .type = type};
  }
  Serac__FileLayout *layout = CONTEXT_NEW(context, Serac__FileLayout, 1);
  *layout = (Serac__FileLayout){.n_columns = schema.count,
                                .columns = columns,
                                .page_bytes = 1 << 20,
                                .page_rows = 20000,
                                .dictionary_bytes = 64 << 10,
                                .row_group_bytes = 128 << 20,
                                .bloom_max_bytes = 1 << 20,
                                .name = "table"};
  return layout;
}

void write_setup_data(WriteSetup *setup, Schema schema) {
  static uint32_t columns[WRITE_MAX_COLUMNS] = {0, 1, 2, 3, 4, 5, 6, 7};
  assert_in_range(schema.count, 1, WRITE_MAX_COLUMNS);
  setup->data = (Serac__DataWrite){.layout = make_layout(setup->fixture->context, schema),
                                   .n_columns = schema.count,
                                   .columns = columns,
                                   .target_bytes = UINT32_MAX};
  setup->write.data = &setup->data;
}

void write_setup_partition(WriteSetup *setup, uint32_t column,
                           Serac__PartitionSource__Transform transform, int32_t parameter) {
  setup->path[0] = column;
  setup->source = (Serac__PartitionSource){
      .transform = transform, .parameter = parameter, .n_path = 1, .path = setup->path};
  setup->sources[0] = &setup->source;
  setup->data.n_partition = 1;
  setup->data.partition = setup->sources;
}

static Serac__FileLayout *make_position_layout(Context *context) {
  Serac__FileLayout *layout = make_layout(context, SCHEMA(T_STRING, T_LONG));
  layout->columns[0]->field_id = FIELD_DELETED_PATH;
  layout->columns[1]->field_id = FIELD_DELETED_POSITION;
  return layout;
}

void write_setup_keyed(WriteSetup *setup, Type key) {
  Context *context = setup->fixture->context;
  setup->equality_deletes = setup->data;
  setup->equality_deletes.layout = make_layout(context, (Schema){&key, 1});
  setup->equality_deletes.n_columns = 1;
  setup->keyed = (Serac__KeyedWrite){.n_keys = 1,
                                     .keys = setup->data.columns,
                                     .equality_deletes = &setup->equality_deletes,
                                     .position_layout = make_position_layout(context),
                                     .location_input = WRITE_LOCATION_INPUT};
  setup->write.keyed = &setup->keyed;
  setup->write.has_operation_column = true;
  setup->write.operation_column = (uint32_t)setup->data.n_columns;
}

void write_setup_deletes(WriteSetup *setup, uint32_t first, bool vectors) {
  setup->deletes = (Serac__DeleteWrite){.file_column = first,
                                        .position_column = first + 1,
                                        .spec_column = first + 2,
                                        .partition_column = first + 3,
                                        .target_bytes = UINT32_MAX,
                                        .earlier_input = WRITE_EARLIER_INPUT};
  if (!vectors) {
    setup->deletes.layout = make_position_layout(setup->fixture->context);
  }
  setup->write.deletes = &setup->deletes;
}

const Written *write_run(WriteSetup *setup, Operator *input) {
  Fixture *fixture = setup->fixture;
  forget_files(NULL);
  Builder builder = {.execution = &fixture->execution, .context = fixture->context};
  assert_null(operator_next(build_write(&builder, &setup->write, input)));
  assert_int_equal(written.open_count, 0);
  assert_null(fixture->spill_files);
  return &written;
}

const char *written_partition(Fixture *fixture, const WrittenFile *file, Schema types) {
  assert_int_equal(file->start->n_partition, types.count);
  Vector *values = ARENA_NEW(&fixture->arena, Vector, types.count);
  for (uint32_t i = 0; i < types.count; i++) {
    const Serac__OutputStart__Value *value = file->start->partition[i];
    values[i] = vector_constant(&fixture->arena, types.types[i],
                                build_value(value->has_value, value->value));
  }
  return fixture_format(fixture, &(Batch){values, types.count, 1, NULL});
}

const char *written_path(Fixture *fixture, const WrittenFile *file) {
  return save_temporary(fixture, (SeracBytes){file->bytes, file->size});
}
