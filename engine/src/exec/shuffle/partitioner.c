#include "exec/shuffle/partitioner.h"

#include <xxhash.h>

#include "base/buffer.h"
#include "exec/sort/sort.h"
#include "vector/hash.h"
#include "vector/murmur3.h"

/* Replaces signed hashes with their non-negative remainders. A multiple of the divisor lifts each
 * above zero. Times the divisor's reciprocal, modulo 2^64, that leaves the quotient's fraction,
 * and the fraction times the divisor is the remainder: exact for 33 bits over 24. */
static void reduce_hashes(uint32_t *hashes, uint32_t count, uint32_t divisor) {
  uint64_t reciprocal = UINT64_MAX / divisor + 1;
  int64_t lift = (((int64_t)1 << 31) / divisor + 1) * divisor;
  for (uint32_t i = 0; i < count; i++) {
    uint64_t fraction = (uint64_t)((int32_t)hashes[i] + lift) * reciprocal;
    hashes[i] = (uint32_t)((UInt128)fraction * divisor >> 64);
  }
}

static const uint32_t *place_by_hash(const Partitioning *partitioning, Arena *arena,
                                     const Batch *batch) {
  const Vector *keys = expr_evaluate_list(partitioning->hash_keys, arena, batch);
  if (partitioning->partition_count == 1) {
    return NULL; /* only now, because a key that fails in Spark must fail here */
  }
  uint32_t *places =
      murmur3_hash_rows(arena, keys, partitioning->hash_keys.count, batch->row_count);
  reduce_hashes(places, batch->row_count, partitioning->partition_count);
  return places;
}

/* How many of at least one ascending prefixes are below `prefix`. No branch depends on the data. */
ALWAYS_INLINE uint32_t count_below(const uint64_t *prefixes, uint32_t count, uint64_t prefix) {
  uint32_t first = 0;
  for (; count > 1; count -= count / 2) {
    first += count / 2 & -(uint32_t)(prefixes[first + count / 2 - 1] < prefix);
  }
  return first + (prefixes[first] < prefix);
}

/* The first bound, from `first` on, that a row does not sort after. */
static uint32_t search_tied_bounds(const Partitioner *partitioner, uint32_t first,
                                   const Vector *keys, uint32_t row) {
  const Partitioning *partitioning = &partitioner->partitioning;
  const Batch *bounds = &partitioning->range_bounds;
  uint64_t prefix = partitioner->bound_prefixes[first];
  for (uint32_t end = bounds->row_count; first < end;) {
    uint32_t middle = first + (end - first) / 2;
    if (partitioner->bound_prefixes[middle] == prefix &&
        sort_key_compare(&partitioning->range_keys, keys, row, bounds->columns, middle) > 0) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

static const uint32_t *place_by_range(const Partitioner *partitioner, Arena *arena,
                                      const Batch *batch) {
  const SortKeys *range_keys = &partitioner->partitioning.range_keys;
  uint32_t bound_count = partitioner->partitioning.range_bounds.row_count;
  const Vector *keys = expr_evaluate_list(range_keys->expressions, arena, batch);
  if (bound_count == 0) {
    return NULL;
  }
  const uint64_t *prefixes = sort_key_prefixes(arena, range_keys, keys, batch->row_count);
  uint32_t *places = ARENA_NEW(arena, uint32_t, batch->row_count);
  for (uint32_t i = 0; i < batch->row_count; i++) {
    uint32_t place = count_below(partitioner->bound_prefixes, bound_count, prefixes[i]);
    bool tied = place < bound_count && partitioner->bound_prefixes[place] == prefixes[i];
    places[i] = tied ? search_tied_bounds(partitioner, place, keys, i) : place;
  }
  return places;
}

/* The host spreads its tasks' starts, so that many small ones do not fill the same partitions. */
static uint32_t read_first_partition(const Partitioner *partitioner) {
  Buffer chunk = {.context = partitioner->input->context};
  if (!buffer_read_chunk(&chunk, partitioner->partitioning.first_partition_input) ||
      chunk.size != sizeof(uint32_t)) {
    context_raise(chunk.context, SERAC_ERROR_PLAN, "round-robin was given no first partition");
  }
  uint32_t first = load32(chunk.data);
  buffer_release(&chunk);
  return first % partitioner->partitioning.partition_count;
}

/* Deals sorted rows out in turn. */
static const uint32_t *place_in_turn(Partitioner *partitioner, Arena *arena, const Batch *batch) {
  uint32_t partition_count = partitioner->partitioning.partition_count;
  uint32_t next =
      partitioner->started ? partitioner->next_partition : read_first_partition(partitioner);
  partitioner->started = true;
  uint32_t *places = ARENA_NEW(arena, uint32_t, batch->row_count);
  for (uint32_t i = 0; i < batch->row_count; i++) {
    places[i] = next;
    next = next + 1 == partition_count ? 0 : next + 1;
  }
  partitioner->next_partition = next;
  return places;
}

/* A retried task may meet its rows in another order, and must still send each where it went before.
 * A hash of the row would do that without a sort, but would pile identical rows in one place. */
static Operator *sort_by_every_column(Operator *input) {
  Schema schema = input->schema;
  Expr **columns = CONTEXT_NEW(input->context, Expr *, schema.count);
  SortOrder *orders = CONTEXT_NEW(input->context, SortOrder, schema.count);
  for (uint32_t i = 0; i < schema.count; i++) {
    columns[i] = expr_column(input->context, schema.types[i], i);
    orders[i].by_bits = true;
  }
  return sort_create(input, (SortKeys){{columns, schema.count}, orders}, SORT_NO_LIMIT);
}

void partitioner_init(Partitioner *partitioner, Partitioning partitioning, Operator *input) {
  if (partitioning.kind == PARTITION_ROUND_ROBIN && partitioning.partition_count == 1) {
    partitioning.kind = PARTITION_SINGLE;
  }
  *partitioner = (Partitioner){.partitioning = partitioning, .input = input};
  const Batch *bounds = &partitioning.range_bounds;
  if (partitioning.kind == PARTITION_RANGE && bounds->row_count > 0) {
    Arena lasting = {.context = input->context};
    partitioner->bound_prefixes =
        sort_key_prefixes(&lasting, &partitioning.range_keys, bounds->columns, bounds->row_count);
  }
  if (partitioning.kind == PARTITION_ROUND_ROBIN && input->schema.count > 0) {
    partitioner->input = sort_by_every_column(input);
  }
}

static const uint32_t *place(Partitioner *partitioner, Arena *arena, const Batch *batch) {
  switch (partitioner->partitioning.kind) {
  case PARTITION_HASH:
    return place_by_hash(&partitioner->partitioning, arena, batch);
  case PARTITION_RANGE:
    return place_by_range(partitioner, arena, batch);
  case PARTITION_ROUND_ROBIN:
    return place_in_turn(partitioner, arena, batch);
  default:
    return NULL;
  }
}

/* A sum ignores the order of rows. Its terms are scrambled, or two rows could swap partitions
 * unnoticed. */
static uint64_t checksum_of(Arena *arena, const Batch *batch, const uint32_t *places) {
  Vector *columns = ARENA_NEW(arena, Vector, batch->column_count);
  for (uint32_t i = 0; i < batch->column_count; i++) {
    columns[i] = batch_column(arena, batch, i);
  }
  const uint32_t *hashes = hash_vectors(arena, columns, batch->column_count, batch->row_count);
  uint64_t sum = 0;
  for (uint32_t i = 0; i < batch->row_count; i++) {
    uint32_t placed[] = {hashes[i], places == NULL ? 0 : places[i]};
    sum += XXH3_64bits(placed, sizeof placed);
  }
  return sum;
}

const uint32_t *partitioner_place(Partitioner *partitioner, Arena *arena, const Batch *batch) {
  const uint32_t *places = place(partitioner, arena, batch);
  if (partitioner->partitioning.checksum) {
    partitioner->checksum += checksum_of(arena, batch, places);
  }
  return places;
}
