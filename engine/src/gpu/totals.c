#include "gpu/totals.h"

static const char *const TROUBLES[TROUBLE_COUNT] = {
    [TROUBLE_PAGE] = "the GPU could not decode a page",
    [TROUBLE_VALUE] = "a value overflows, fails or is unusual",
    [TROUBLE_GROUPS] = "a row group has more than 65,536 groups, or 16 MiB of keys",
    [TROUBLE_MATCHES] = "a row meets more than 4,096 rows of a join's table",
};

/* The records of a row group's groups, on the host. */
typedef struct {
  const uint64_t *words;
  size_t width;
  uint32_t count;
  const uint8_t *strings;
} Records;

/* The device adds in any order, which gives the CPU's sum only if no order could overflow. */
static bool sums_are_safe(Totals *totals, const Program *program) {
  bool are_safe = totals->status.grouped_rows <= INT32_MAX;
  for (uint32_t i = 0; i < program->aggregate_count; i++) {
    const AggregateCall *aggregate = &totals->spec->aggregates[i];
    if (program->aggregates[i].total != TOTAL_SUM) {
      continue;
    }
    totals->bounds[i] += ((UInt128)totals->status.magnitudes[i] + 1) * totals->status.grouped_rows;
    if (aggregate->type.kind == TYPE_DECIMAL) {
      are_safe &= totals->bounds[i] < (UInt128)power_of_ten(aggregate->type.precision);
    } else {
      are_safe &= aggregate->mode == EVAL_LEGACY || totals->bounds[i] <= INT64_MAX;
    }
  }
  return are_safe;
}

static const void *download(Totals *totals, DeviceSlot *slot, Address address, size_t size) {
  if (!context_reserve_ahead(totals->arena.context, size)) {
    context_raise(totals->arena.context, SERAC_ERROR_MEMORY, "no memory for a GPU's results");
  }
  void *memory = ARENA_NEW(&totals->arena, uint8_t, size);
  slot_download(slot, memory, address, size);
  return memory;
}

/* One word of each record as a vector. */
static Vector word_vector(Arena *arena, Records records, size_t word, Type type,
                          const uint8_t *nulls) {
  Storage storage = type_storage(type);
  size_t width = storage_width(storage);
  uint8_t *values = ARENA_NEW(arena, uint8_t, records.count * width);
  for (size_t i = 0; i < records.count; i++) {
    uint64_t cell = nulls != NULL && nulls[i] ? 0 : records.words[i * records.width + word];
    if (storage != STORAGE_STRING) {
      memcpy(values + i * width, &cell, width);
    } else {
      const uint8_t *string = records.strings + cell;
      ((StringView *)values)[i] =
          nulls[i] ? (StringView){0} : string_view(string + 4, load32(string));
    }
  }
  return vector_flat(type, values, nulls);
}

static Vector key_vector(Arena *arena, Records records, uint32_t key, Type type) {
  uint8_t *nulls = ARENA_NEW(arena, uint8_t, records.count);
  for (size_t i = 0; i < records.count; i++) {
    nulls[i] = records.words[i * records.width] >> key & 1;
  }
  return word_vector(arena, records, 1 + key, type, nulls);
}

static Vector extreme_vector(Arena *arena, Records records, size_t word, Type type) {
  uint8_t *nulls = ARENA_NEW(arena, uint8_t, records.count);
  for (size_t i = 0; i < records.count; i++) {
    nulls[i] = records.words[i * records.width + word + 1] == 0;
  }
  return word_vector(arena, records, word, type, nulls);
}

static Vector sum_vector(Arena *arena, Records records, size_t word, Type type) {
  Vector vector = vector_flat(type, NULL, NULL);
  vector.storage = type_is_wide_decimal(type) ? STORAGE_INT128 : STORAGE_INT64;
  size_t width = storage_width(vector.storage);
  uint8_t *values = ARENA_NEW(arena, uint8_t, records.count * width);
  for (size_t i = 0; i < records.count; i++) {
    const uint64_t *halves = &records.words[i * records.width + word];
    Int128 sum = halves[0] + (Int128)(int64_t)halves[1] * ((Int128)1 << 32);
    memcpy(values + i * width, &sum, width);
  }
  vector.values = values;
  return vector;
}

static Batch group_rows(Totals *totals, const Program *program, Records records) {
  Arena *arena = &totals->arena;
  const Type *types = totals->schema.types;
  Vector *columns = ARENA_NEW(arena, Vector, totals->schema.count);
  for (uint32_t i = 0; i < program->key_count; i++) {
    columns[i] = key_vector(arena, records, i, types[i]);
  }
  for (uint32_t i = 0; i < program->aggregate_count; i++) {
    uint32_t column = program->key_count + i;
    size_t word = 1 + program->key_count + (size_t)2 * i;
    TotalKind total = program->aggregates[i].total;
    if (total == TOTAL_REAL_SUM) {
      columns[column] = vector_constant(arena, types[column], (SeracBytes){0});
    } else {
      columns[column] = total >= TOTAL_MIN ? extreme_vector(arena, records, word, types[column])
                                           : sum_vector(arena, records, word, types[column]);
    }
  }
  return (Batch){columns, totals->schema.count, records.count, NULL};
}

static void fetch_addends(Totals *totals, DeviceSlot *slot, const Job *job) {
  totals->row_groups = download(totals, slot, job->row_groups, job->row_count * sizeof(uint32_t));
  for (uint32_t i = 0; i < job->program.aggregate_count; i++) {
    if (job->addends[i] != 0) {
      totals->addends[i] = download(totals, slot, job->addends[i], job->row_count * sizeof(double));
    }
  }
}

void totals_fetch(Totals *totals, DeviceSlot *slot, const Job *job) {
  Status *status = &totals->status;
  arena_reset(&totals->arena);
  slot_download(slot, status, job->status, sizeof *status);
  if (status->troubles != 0) {
    reason_give(slot->failure, "%s", TROUBLES[__builtin_ctzll(status->troubles)]);
  } else if (!sums_are_safe(totals, &job->program)) {
    reason_give(slot->failure, "a sum might overflow");
  }
  if (!slot_works(slot)) {
    return;
  }
  Records records = {.width = RECORD_WORDS(&job->program), .count = (uint32_t)status->group_count};
  records.words = download(totals, slot, job->records, records.count * records.width * 8);
  records.strings = download(totals, slot, job->strings, status->string_bytes);
  if (job->row_groups != 0) {
    fetch_addends(totals, slot, job);
  }
  if (slot_works(slot)) {
    totals->groups = group_rows(totals, &job->program, records);
    totals->next_group = 0;
    totals->row_count = job->row_groups != 0 ? job->row_count : 0;
    totals->next_row = 0;
  }
}

static Batch next_addends(Totals *totals, Arena *arena, uint32_t most) {
  uint32_t *rows = ARENA_NEW(arena, uint32_t, most);
  uint32_t *groups = ARENA_NEW(arena, uint32_t, most);
  uint32_t count = 0;
  for (; totals->next_row < totals->row_count && count < most; totals->next_row++) {
    rows[count] = totals->next_row;
    groups[count] = totals->row_groups[totals->next_row] - 1;
    count += totals->row_groups[totals->next_row] != 0;
  }
  uint32_t key_count = totals->spec->keys.count;
  Vector *columns = ARENA_NEW(arena, Vector, totals->schema.count);
  for (uint32_t i = 0; i < totals->schema.count; i++) {
    Type type = totals->schema.types[i];
    if (i < key_count) {
      columns[i] = vector_take(arena, &totals->groups.columns[i], groups, count);
    } else if (totals->addends[i - key_count] != NULL) {
      Vector all = vector_flat(type, totals->addends[i - key_count], NULL);
      columns[i] = vector_take(arena, &all, rows, count);
    } else {
      columns[i] = vector_constant(arena, type, (SeracBytes){0});
    }
  }
  return (Batch){columns, totals->schema.count, count, NULL};
}

bool totals_next(Totals *totals, Arena *arena, uint32_t most, Batch *batch) {
  if (totals->next_group < totals->groups.row_count) {
    uint32_t count = MIN(most, totals->groups.row_count - totals->next_group);
    *batch = batch_slice(arena, &totals->groups, totals->next_group, count);
    totals->next_group += count;
    return true;
  }
  if (totals->next_row < totals->row_count) {
    *batch = next_addends(totals, arena, most);
    return true;
  }
  return false;
}
