#include "scan_support.h"

#include <stdlib.h>

#include "iceberg/scan/field_ids.h"
#include "parquet/split_reader.h"

ScanSetup *scan_setup(Fixture *fixture, const char *path, Schema schema) {
  assert_in_range(schema.count, 0, SCAN_MAX_COLUMNS);
  ScanSetup *setup = CONTEXT_NEW(fixture->context, ScanSetup, 1);
  setup->fixture = fixture;
  for (uint32_t i = 0; i < schema.count; i++) {
    setup->types[i] = schema.types[i];
    setup->columns[i] =
        (ScanColumn){.field_id = (int32_t)i + 1, .type = schema.types[i], .name = "a_column"};
    setup->output[i] = i;
  }
  setup->request = (ReadRequest){.schema = {setup->types, schema.count},
                                 .conditions.conditions.items = setup->conditions,
                                 .output = setup->output,
                                 .output_count = schema.count};
  scan_setup_switch(setup, true);
  setup->tasks[0] = (Split){.location = path, .local_path = path, .range = {0, UINT64_MAX}};
  setup->task_count = 1;
  return setup;
}

void scan_setup_switch(ScanSetup *setup, bool on) {
  setup->options.prune_pages = on;
  setup->options.prune_by_dictionary = on;
  setup->options.prune_by_bloom_filter = on;
  setup->options.late_decoding = on;
}

static const char *take_word(ScanSetup *setup, const char **text) {
  size_t size = strcspn(*text, " )");
  char *word = memcpy(arena_allocate_zeroed(&setup->fixture->arena, size + 1), *text, size);
  *text += size;
  return word;
}

static Expr *parse_expression(ScanSetup *setup, const char **text, Type literal_type) {
  Context *context = setup->fixture->context;
  if (**text != '(') {
    const char *word = take_word(setup, text);
    if (word[0] == '$') {
      uint32_t column = (uint32_t)strtoul(word + 1, NULL, 10);
      return expr_column(context, setup->types[column], column);
    }
    Batch value = fixture_batch(setup->fixture, SCHEMA(literal_type), word);
    return expr_literal(context, literal_type, vector_value_bytes(value.columns, 0));
  }
  ++*text;
  const char *name = take_word(setup, text);
  const char *first_column = strchr(*text, '$');
  assert_non_null(first_column);
  Type type = setup->types[strtoul(first_column + 1, NULL, 10)];
  Expr *arguments[16];
  uint32_t count = 0;
  while (*(*text)++ == ' ') {
    arguments[count++] = parse_expression(setup, text, type);
  }
  return expr_call(context, name, T_BOOLEAN, (ExprList){arguments, count}, EVAL_LEGACY, 0);
}

Expr *scan_setup_expression(ScanSetup *setup, const char *text) {
  return parse_expression(setup, &text, T_BOOLEAN);
}

void scan_setup_where(ScanSetup *setup, const char *text) {
  Expr *condition = scan_setup_expression(setup, text);
  setup->conditions[setup->request.conditions.conditions.count++] = condition;
}

static bool next_task(void *state, Split *task) {
  ScanSetup *setup = state;
  if (setup->next_task == setup->task_count) {
    return false;
  }
  *task = setup->tasks[setup->next_task++];
  return true;
}

ReadRequest scan_setup_request(const ScanSetup *setup) {
  ReadRequest request = setup->request;
  request.projection = (Projection){setup->columns, request.schema.count,
                                    iceberg_field_finder(setup->has_name_mapping)};
  return request;
}

Operator *scan_setup_start_table(ScanSetup *setup, ReadRequest request, TableFormat *table) {
  Execution *execution = &setup->fixture->execution;
  setup->next_task = 0;
  FileReader *reader = parquet_split_reader_create(execution->context, &request, setup->options,
                                                   execution->batch_rows);
  return scan_create(execution, (ScanParts){{next_task, setup}, request, reader, table});
}

Operator *scan_setup_start(ScanSetup *setup) {
  return scan_setup_start_table(setup, scan_setup_request(setup), NULL);
}

const char *scan_setup_rows(ScanSetup *setup) {
  return fixture_drain(setup->fixture, scan_setup_start(setup), false);
}

static void read_all(void *setup) {
  scan_setup_rows(setup);
}

const char *scan_setup_error(ScanSetup *setup) {
  if (context_try(setup->fixture->context, read_all, setup)) {
    return NULL;
  }
  const SeracError *error = context_error(setup->fixture->context);
  bool is_refusal = error->kind == SERAC_ERROR_FILE || error->kind == SERAC_ERROR_ARGUMENT;
  if (!is_refusal || strstr(error->message, setup->tasks[0].location) == NULL) {
    fail_msg("not an error about the file: %s", error->message);
  }
  return error->message;
}
