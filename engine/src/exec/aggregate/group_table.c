#include "exec/aggregate/group_table.h"

#include "exec/aggregate/cardinality.h"
#include "vector/batch_bytes.h"

enum {
  INDEX_BYTES_PER_GROUP = 16
};

static size_t aggregate_row_bytes(const AggregateCall *aggregate) {
  size_t bytes =
      sizeof(StringView) * (aggregate_arguments(aggregate) + aggregate_columns(aggregate));
  return bytes +
         (aggregate->function == AGGREGATE_CARDINALITY ? sketch_bytes(aggregate->index_bits) : 0);
}

void group_table_init(GroupTable *table, const Execution *execution, const AggregateSpec *spec,
                      Schema keys) {
  Context *context = execution->context;
  *table = (GroupTable){.spec = spec,
                        .column_count = keys.count,
                        .row_bytes = INDEX_BYTES_PER_GROUP + sizeof(StringView) * keys.count,
                        .row_counts.bytes.context = context};
  grouper_init(&table->grouper, execution, keys);
  table->accumulators = CONTEXT_NEW(context, Accumulator, spec->aggregate_count);
  for (uint32_t i = 0; i < spec->aggregate_count; i++) {
    accumulator_init(&table->accumulators[i], context, &spec->aggregates[i], keys.count > 0);
    table->column_count += aggregate_columns(&spec->aggregates[i]);
    table->row_bytes += aggregate_row_bytes(&spec->aggregates[i]);
    table->counts_rows |= spec->aggregates[i].function == AGGREGATE_COUNT;
  }
}

size_t group_table_bytes(const GroupTable *table) {
  size_t bytes = row_store_bytes(&table->grouper.index.keys) + table->row_counts.bytes.size +
                 (size_t)group_table_count(table) * INDEX_BYTES_PER_GROUP;
  for (uint32_t i = 0; i < table->spec->aggregate_count; i++) {
    bytes += accumulator_bytes(&table->accumulators[i]);
  }
  return bytes;
}

size_t group_table_footprint(const GroupTable *table) {
  size_t bytes = group_index_footprint(&table->grouper.index) + table->grouper.cache.capacity +
                 table->row_counts.bytes.capacity;
  for (uint32_t i = 0; i < table->spec->aggregate_count; i++) {
    bytes += accumulator_footprint(&table->accumulators[i]);
  }
  return bytes;
}

static void accumulate(GroupTable *table, Grouping *rows, const Vector *columns) {
  if (table->counts_rows) {
    add_by_group(rows, NULL, GROUP_ARRAY(&table->row_counts, int64_t, rows->group_count));
  }
  const Vector *arguments = columns + table->spec->keys.count;
  for (uint32_t i = 0; i < table->spec->aggregate_count; i++) {
    table->accumulators[i].functions->add(&table->accumulators[i], rows, arguments);
    arguments += aggregate_arguments(&table->spec->aggregates[i]);
  }
  finish_additions(rows);
}

static const uint32_t *add_rows(GroupTable *table, Arena *arena, const Vector *columns,
                                uint32_t count, const Batch *input) {
  const uint32_t *ids = table->spec->keys.count == 0
                            ? arena_allocate_zeroed(arena, sizeof(uint32_t) * count)
                            : grouper_assign(&table->grouper, arena, columns, count);
  if (ids == NULL) {
    return NULL;
  }
  Grouping rows = {.arena = arena,
                   .ids = ids,
                   .count = count,
                   .group_count = group_table_count(table),
                   .prefetch = table->grouper.index.options.prefetch,
                   .input = input};
  accumulate(table, &rows, columns);
  return ids;
}

const uint32_t *group_table_add(GroupTable *table, Arena *arena, const Vector *columns,
                                uint32_t count) {
  return add_rows(table, arena, columns, count, NULL);
}

const uint32_t *group_table_add_lazily(GroupTable *table, Arena *arena, const Vector *columns,
                                       const Batch *input) {
  return add_rows(table, arena, columns, input->row_count, input);
}

/* Copies the elements of some groups to the ids that another table has given them. */
static void copy_elements(GroupArray *array, const Grouping *ids, const GroupArray *source,
                          const uint32_t *groups) {
  size_t width = source->width;
  if (source->bytes.size == 0) {
    return;
  }
  uint8_t *elements = group_array(array, width, ids->group_count);
  for (size_t i = 0; i < ids->count; i++) {
    if (groups[i] * width < source->bytes.size) {
      memcpy(elements + ids->ids[i] * width, source->bytes.data + groups[i] * width, width);
    }
  }
}

void group_table_adopt(GroupTable *table, Arena *arena, GroupTable *source, const uint32_t *groups,
                       uint32_t count) {
  Batch stored = row_store_batch(&source->grouper.index.keys);
  Vector *keys = ARENA_NEW(arena, Vector, stored.column_count);
  for (uint32_t i = 0; i < stored.column_count; i++) {
    keys[i] = vector_take(arena, &stored.columns[i], groups, count);
  }
  Grouping ids = {.ids = grouper_assign(&table->grouper, arena, keys, count), .count = count};
  ids.group_count = group_table_count(table);
  copy_elements(&table->row_counts, &ids, &source->row_counts, groups);
  for (uint32_t i = 0; i < table->spec->aggregate_count; i++) {
    Accumulator *accumulator = &table->accumulators[i];
    const Accumulator *original = &source->accumulators[i];
    accumulator->total_bound = MAX(accumulator->total_bound, original->total_bound);
    accumulator->recent_bound = MAX(accumulator->recent_bound, original->recent_bound);
    for (uint32_t array = 0; array < ACCUMULATOR_ARRAYS; array++) {
      copy_elements(&accumulator->arrays[array], &ids, &original->arrays[array], groups);
    }
  }
}

static Batch with_results(GroupTable *table, const Vector *keys, GroupRange groups) {
  uint32_t key_count = table->spec->keys.count;
  Vector *columns = ARENA_NEW(groups.arena, Vector, table->column_count);
  memcpy(columns, keys, sizeof(Vector) * key_count);
  if (table->counts_rows) {
    groups.row_counts =
        GROUP_ARRAY(&table->row_counts, int64_t, groups.first + groups.count) + groups.first;
  }
  Vector *next = columns + key_count;
  for (uint32_t i = 0; i < table->spec->aggregate_count; i++) {
    Accumulator *accumulator = &table->accumulators[i];
    for (groups.column = 0; groups.column < aggregate_columns(accumulator->aggregate);
         groups.column++) {
      *next++ = accumulator->functions->result(accumulator, groups);
    }
  }
  return (Batch){columns, table->column_count, groups.count, NULL};
}

static bool has_pieces(const GroupTable *table) {
  for (uint32_t i = 0; i < table->spec->aggregate_count; i++) {
    if (table->accumulators[i].strings.capacity + table->accumulators[i].large_bytes > 0) {
      return true;
    }
  }
  return false;
}

uint32_t group_table_rows_within(GroupTable *table, uint32_t first, uint32_t most_rows,
                                 size_t most_bytes) {
  uint32_t count = MIN(group_table_count(table) - first, most_rows);
  count = (uint32_t)MIN(count, MAX(most_bytes / table->row_bytes, 1));
  if (count == 1 || group_table_bytes(table) <= most_bytes) {
    return count;
  }
  Batch keys = row_store_batch(&table->grouper.index.keys);
  if (!has_pieces(table)) {
    return batch_rows_within(&keys, first, count, most_bytes);
  }
  size_t bytes = 0;
  for (uint32_t taken = 0; taken < count; taken++) {
    bytes += batch_bytes(&keys, first + taken, 1);
    for (uint32_t i = 0; i < table->spec->aggregate_count; i++) {
      bytes += accumulator_piece_bytes(&table->accumulators[i], first + taken);
    }
    if (bytes > most_bytes) {
      return MAX(taken, 1);
    }
  }
  return count;
}

Batch group_table_rows(GroupTable *table, Arena *arena, uint32_t first, uint32_t count) {
  Batch stored = row_store_batch(&table->grouper.index.keys);
  const Vector *keys = keys_slice(arena, stored.columns, stored.column_count, first);
  return with_results(table, keys, (GroupRange){arena, first, count, NULL, 0});
}

Batch group_table_pass(GroupTable *table, Arena *arena, const Vector *columns, uint32_t count) {
  const uint32_t *ids = fill_ascending(ARENA_NEW(arena, uint32_t, count), 0, count);
  accumulate(table, &(Grouping){.arena = arena, .ids = ids, .count = count, .group_count = count},
             columns);
  return with_results(table, columns, (GroupRange){arena, 0, count, NULL, 0});
}

void group_table_clear(GroupTable *table) {
  grouper_clear(&table->grouper);
  table->row_counts.bytes.size = 0;
  for (uint32_t i = 0; i < table->spec->aggregate_count; i++) {
    accumulator_clear(&table->accumulators[i]);
  }
}

void group_table_release(GroupTable *table) {
  grouper_release(&table->grouper);
  buffer_release(&table->row_counts.bytes);
  for (uint32_t i = 0; i < table->spec->aggregate_count; i++) {
    accumulator_release(&table->accumulators[i]);
  }
}

void group_table_destroy(GroupTable *table) {
  group_table_release(table);
  grouper_destroy(&table->grouper);
  context_free(table->grouper.index.context, table->accumulators);
}
