#include "query.h"

#include <stdio.h>

enum {
  SPLITS_INPUT,
  DEVICE_INPUT,
  UNREAD_INPUT,
  SCAN_SLOT = 0,
  TOP_SLOT,
  SLOTS
};

/* The plan so far. */
typedef struct {
  Fixture *fixture;
  Serac__Node *top;
  Schema schema;
} Draft;

Serac__FileTask *whole_file(Fixture *fixture, const char *path) {
  Serac__FileTask *split = MESSAGE_NEW(fixture, Serac__FileTask, 1);
  serac__file_task__init(split);
  split->iceberg = MESSAGE_NEW(fixture, Serac__IcebergSplit, 1);
  serac__iceberg_split__init(split->iceberg);
  split->location = (char *)path;
  split->local_path = (char *)path;
  split->length = INT64_MAX;
  return split;
}

void query_share(Fixture *fixture, const Query *query, Batch rows, QueryInput *input) {
  Builder builder = {.execution = &fixture->execution, .context = fixture->context};
  for (size_t i = 0; i < QUERY_JOINS && query->joins[i].probe_keys != NULL; i++) {
    Parsed keys = parse_expressions(fixture, input->built_schema, query->joins[i].build_keys);
    Serac__SharedBuild message = {.n_keys = keys.count, .keys = keys.items};
    input->tables[i] = build_shared(&builder, &message, fixture_source(fixture, rows));
  }
}

static Serac__Node *add_node(Draft *draft, Serac__Node__KindCase kind) {
  Serac__Node *node = MESSAGE_NEW(draft->fixture, Serac__Node, 1);
  node->kind_case = kind;
  node->children = MESSAGE_NEW(draft->fixture, Serac__Node *, 2);
  node->children[0] = draft->top;
  node->n_children = draft->top != NULL;
  draft->top = node;
  return node;
}

static uint32_t *counting(Fixture *fixture, size_t count) {
  uint32_t *numbers = MESSAGE_NEW(fixture, uint32_t, count + 1);
  for (uint32_t i = 0; i < count; i++) {
    numbers[i] = i;
  }
  return numbers;
}

static void add_scan(Draft *draft, const Query *query, const QueryInput *input) {
  Fixture *fixture = draft->fixture;
  uint32_t count = input->schema.count;
  Serac__Field **fields = MESSAGE_NEW(fixture, Serac__Field *, count);
  for (uint32_t i = 0; i < count; i++) {
    fields[i] = MESSAGE_NEW(fixture, Serac__Field, 1);
    *fields[i] = (Serac__Field){.field_id = (int32_t)i + 1,
                                .type = type_message(fixture, input->schema.types[i]),
                                .name = "column"};
  }
  if (input->last_default != NULL) {
    fields[count - 1]->has_initial_default = true;
    fields[count - 1]->initial_default =
        parse_expressions(fixture, input->schema, input->last_default).items[0]->literal;
  }
  Parsed conditions = parse_expressions(fixture, input->schema, query->where);
  Serac__Node *node = add_node(draft, SERAC__NODE__KIND_SCAN);
  node->has_metrics = true;
  node->metrics = SCAN_SLOT;
  node->scan = MESSAGE_NEW(fixture, Serac__Scan, 1);
  serac__scan__init(node->scan);
  node->scan->input = SPLITS_INPUT;
  node->scan->n_columns = node->scan->n_output = count;
  node->scan->columns = fields;
  node->scan->file_format_case = SERAC__SCAN__FILE_FORMAT_PARQUET;
  node->scan->parquet = MESSAGE_NEW(fixture, Serac__ParquetFiles, 1);
  serac__parquet_files__init(node->scan->parquet);
  node->scan->table_format_case = SERAC__SCAN__TABLE_FORMAT_ICEBERG;
  node->scan->iceberg = MESSAGE_NEW(fixture, Serac__IcebergTable, 1);
  serac__iceberg_table__init(node->scan->iceberg);
  node->scan->iceberg->key_columns = fields;
  node->scan->iceberg->n_key_columns = input->splits[0]->iceberg->n_own_deletes > 0;
  node->scan->output = counting(fixture, count);
  node->scan->n_conditions = conditions.count;
  node->scan->conditions = conditions.items;
  draft->schema = input->schema;
  if (query->output != NULL) {
    Parsed output = parse_expressions(fixture, input->schema, query->output);
    node->scan->n_output = output.count;
    for (size_t i = 0; i < output.count; i++) {
      node->scan->output[i] = output.items[i]->column;
    }
    draft->schema = parsed_schema(fixture, output);
  }
}

static Schema beside(Fixture *fixture, Schema left, Schema right) {
  Type *types = MESSAGE_NEW(fixture, Type, left.count + right.count);
  memcpy(types, left.types, left.count * sizeof *types);
  memcpy(types + left.count, right.types, right.count * sizeof *types);
  return (Schema){types, left.count + right.count};
}

static Serac__Node *unread_source(Fixture *fixture) {
  Serac__Node *node = add_node(&(Draft){.fixture = fixture}, SERAC__NODE__KIND_ROW_SOURCE);
  node->row_source = MESSAGE_NEW(fixture, Serac__Source, 1);
  node->row_source->input = UNREAD_INPUT;
  return node;
}

static void add_join(Draft *draft, QueryJoin join, Schema built, uint32_t table) {
  Fixture *fixture = draft->fixture;
  Schema pair = beside(fixture, draft->schema, built);
  Parsed probe_keys = parse_expressions(fixture, draft->schema, join.probe_keys);
  Parsed build_keys = parse_expressions(fixture, built, join.build_keys);
  bool has_flag = join_has_flag(join.kind);
  if (has_flag) {
    draft->schema = beside(fixture, draft->schema, SCHEMA(T_BOOLEAN));
  } else if (!join_filters_probe(join.kind)) {
    draft->schema = pair;
  }
  uint32_t *output = counting(fixture, draft->schema.count);
  output[draft->schema.count - has_flag] = JOIN_FLAG_COLUMN;
  Serac__Node *node = add_node(draft, SERAC__NODE__KIND_JOIN);
  node->children[node->n_children++] = unread_source(fixture);
  node->join = MESSAGE_NEW(fixture, Serac__Join, 1);
  *node->join =
      (Serac__Join){.kind = (Serac__Join__Kind)join.kind,
                    .n_probe_keys = probe_keys.count,
                    .probe_keys = probe_keys.items,
                    .n_build_keys = build_keys.count,
                    .build_keys = build_keys.items,
                    .has_shared = true,
                    .shared = table,
                    .condition = parse_expressions(fixture, pair, join.condition).items[0],
                    .n_output = draft->schema.count,
                    .output = output};
}

static void add_row_wise(Draft *draft, const Query *query) {
  Fixture *fixture = draft->fixture;
  Parsed conditions = parse_expressions(fixture, draft->schema, query->filter);
  if (conditions.count > 0) {
    Serac__Filter *filter = MESSAGE_NEW(fixture, Serac__Filter, 1);
    *filter = (Serac__Filter){.n_conditions = conditions.count, .conditions = conditions.items};
    add_node(draft, SERAC__NODE__KIND_FILTER)->filter = filter;
  }
  Parsed columns = parse_expressions(fixture, draft->schema, query->project);
  if (columns.count > 0) {
    Serac__Project *project = MESSAGE_NEW(fixture, Serac__Project, 1);
    *project = (Serac__Project){.n_expressions = columns.count, .expressions = columns.items};
    add_node(draft, SERAC__NODE__KIND_PROJECT)->project = project;
    draft->schema = parsed_schema(fixture, columns);
  }
}

static Serac__Node *plan_of(Fixture *fixture, const Query *query, const QueryInput *input) {
  Draft draft = {.fixture = fixture};
  add_scan(&draft, query, input);
  for (uint32_t i = 0; i < QUERY_JOINS && query->joins[i].probe_keys != NULL; i++) {
    add_join(&draft, query->joins[i], input->built_schema, i);
  }
  add_row_wise(&draft, query);
  if (!draft.top->has_metrics) {
    draft.top->has_metrics = true;
    draft.top->metrics = TOP_SLOT;
  }
  Parsed keys = parse_expressions(fixture, draft.schema, query->keys);
  Serac__Aggregate *aggregate = MESSAGE_NEW(fixture, Serac__Aggregate, 1);
  *aggregate = (Serac__Aggregate){.n_keys = keys.count, .keys = keys.items, .partial = true};
  parse_aggregates(fixture, draft.schema, query->aggregates, aggregate);
  add_node(&draft, SERAC__NODE__KIND_AGGREGATE)->aggregate = aggregate;
  return draft.top;
}

typedef struct {
  Fixture *fixture;
  const Builder *builder;
  const Serac__Node *root;
  const char *rows;
} Attempt;

static void drain(void *argument) {
  Attempt *attempt = argument;
  attempt->rows =
      fixture_drain(attempt->fixture, build_operator(attempt->builder, attempt->root), true);
}

static const char *error_text(Fixture *fixture) {
  const SeracError *error = context_error(fixture->context);
  char *text = MESSAGE_NEW(fixture, char, (size_t)2 * SERAC_MESSAGE_BYTES);
  char *end = stpcpy(text, error->message);
  for (uint32_t i = 0; error->kind == SERAC_ERROR_VALUE && i < error->operand_count; i++) {
    for (size_t byte = 0; byte < MIN(error->operands[i].size, 16); byte++) {
      end += sprintf(end, " %02x", error->operands[i].data[byte]);
    }
  }
  return text;
}

QueryResult query_run(Fixture *fixture, const Query *query, const QueryInput *input,
                      Placement placement) {
  for (uint32_t i = 0; i < input->split_count; i++) {
    uint8_t *bytes =
        MESSAGE_NEW(fixture, uint8_t, serac__file_task__get_packed_size(input->splits[i]));
    fixture_add_chunk(fixture, SPLITS_INPUT,
                      (SeracBytes){bytes, serac__file_task__pack(input->splits[i], bytes)});
  }
  if (placement.device >= 0) {
    char number[16];
    (void)snprintf(number, sizeof number, "%d", placement.device);
    const char *address = placement.address == NULL ? number : placement.address;
    size_t size = strlen(address);
    const uint8_t *kept = memcpy(MESSAGE_NEW(fixture, uint8_t, size + 1), address, size + 1);
    fixture_add_chunk(fixture, DEVICE_INPUT, (SeracBytes){kept, size});
  }
  Serac__Gpu gpu = {.input = DEVICE_INPUT,
                    .min_rows = placement.min_rows,
                    .tasks = placement.tasks == 0 ? UINT32_MAX : placement.tasks};
  Builder builder = {.execution = &fixture->execution,
                     .context = fixture->context,
                     .shared = input->tables,
                     .shared_count = QUERY_JOINS,
                     .metrics = MESSAGE_NEW(fixture, SeracMetrics, SLOTS),
                     .metric_count = SLOTS,
                     .gpu = placement.device == ON_CPU ? NULL : &gpu};
  Attempt attempt = {fixture, &builder, plan_of(fixture, query, input), NULL};
  bool works = context_try(fixture->context, drain, &attempt);
  const char *note = fixture->execution.gpu_note;
  return (QueryResult){works ? attempt.rows : error_text(fixture), !works, note == NULL ? "" : note,
                       builder.metrics[SCAN_SLOT], builder.metrics[TOP_SLOT].rows};
}
