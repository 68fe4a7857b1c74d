/* Finds each row's group, and adds the row to its totals.
 *
 * Threads that add to one word wait for each other. So the first few groups, which are all that
 * most queries have, get a copy of their totals for each stripe of threads. */
#ifndef SERAC_GPU_KERNELS_GROUPS_H
#define SERAC_GPU_KERNELS_GROUPS_H

#include "gpu/kernels/values.h"

enum {
  NO_GROUP = MAX_GROUPS,
  KNOWN_GROUPS = 8,
  /* What a slot holds. Any later number is a group's, counted from SLOT_GROUPS. */
  SLOT_EMPTY = 0,
  SLOT_CLAIMED = 1,
  SLOT_GROUPS = 2
};

/* What one thread remembers from row to row. */
typedef struct {
  uint32_t stripe;
  /* Groups that it has seen published, whose keys it may read without another fence. */
  uint32_t known_count;
  uint32_t known_hashes[KNOWN_GROUPS];
  uint32_t known_groups[KNOWN_GROUPS];
  uint64_t magnitudes[MAX_AGGREGATES];
} Grouper;

DEVICE uint64_t *group_record(const Job *job, uint32_t group) {
  return AT(uint64_t, job->records) + (uint64_t)group * RECORD_WORDS(&job->program);
}

/* One word of a striped group's totals, for each stripe. */
DEVICE uint64_t *group_stripes(const Job *job, uint32_t group, uint32_t word) {
  return AT(uint64_t, job->stripes) +
         ((uint64_t)group * 2 * job->program.aggregate_count + word) * STRIPES;
}

DEVICE bool has_keys(const Job *job, uint32_t group, const Row *row, uint64_t nulls) {
  const uint64_t *record = group_record(job, group);
  bool same = record[0] == nulls;
  for (uint32_t i = 0; i < job->program.key_count && same; i++) {
    Output key = job->program.keys[i];
    same = (nulls >> i & 1) ||
           same_key(key.kind == CELL_STRING, (Cell)record[1 + i], row->cells[key.value]);
  }
  return same;
}

DEVICE uint32_t add_group(const Job *job, const Row *row, uint64_t nulls) {
  uint64_t group = atomic_add(&AT(Status, job->status)->group_count, 1);
  if (group >= job->group_room) {
    return NO_GROUP;
  }
  uint64_t *record = group_record(job, (uint32_t)group);
  record[0] = nulls;
  for (uint32_t i = 0; i < job->program.key_count; i++) {
    record[1 + i] = nulls >> i & 1 ? 0 : (uint64_t)row->cells[job->program.keys[i].value];
  }
  return (uint32_t)group;
}

/* The thread that claims a slot publishes its group without waiting for any other. */
DEVICE uint32_t search_groups(const Job *job, const Row *row, uint64_t nulls, uint32_t hash) {
  uint32_t slot_count = job->group_room * 2;
  for (uint32_t tried = 0; tried < slot_count;) {
    uint64_t *slot = AT(uint64_t, job->slots) + ((hash + tried) & (slot_count - 1));
    uint64_t held = *(volatile uint64_t *)slot;
    if (held == SLOT_EMPTY && atomic_swap_if(slot, SLOT_EMPTY, SLOT_CLAIMED) == SLOT_EMPTY) {
      uint32_t group = add_group(job, row, nulls);
      memory_fence();
      atomic_swap(slot, SLOT_GROUPS + (uint64_t)group);
      return group;
    }
    if (held >= SLOT_GROUPS) {
      uint32_t group = (uint32_t)(held - SLOT_GROUPS);
      memory_fence();
      if (group == NO_GROUP || has_keys(job, group, row, nulls)) {
        return group;
      }
      tried++;
    }
  }
  return NO_GROUP;
}

/* Returns NO_GROUP if there is no room for one more. */
DEVICE uint32_t find_group(const Job *job, Grouper *grouper, const Row *row) {
  uint64_t nulls = 0;
  uint64_t hash = 0;
  for (uint32_t i = 0; i < job->program.key_count; i++) {
    Output key = job->program.keys[i];
    bool is_null = row->flags[key.value] != 0;
    nulls |= (uint64_t)is_null << i;
    hash =
        hash_key(hash, !is_null && key.kind == CELL_STRING, is_null ? -1 : row->cells[key.value]);
  }
  for (uint32_t i = 0; i < grouper->known_count; i++) {
    if (grouper->known_hashes[i] == (uint32_t)hash &&
        has_keys(job, grouper->known_groups[i], row, nulls)) {
      return grouper->known_groups[i];
    }
  }
  uint32_t group = search_groups(job, row, nulls, (uint32_t)hash);
  if (group != NO_GROUP && grouper->known_count < KNOWN_GROUPS) {
    grouper->known_hashes[grouper->known_count] = (uint32_t)hash;
    grouper->known_groups[grouper->known_count++] = group;
  }
  return group;
}

/* Turns an integer into a word that is greater for a better one, and back. */
DEVICE uint64_t flip_rank(Output aggregate, uint64_t word) {
  return word ^ (uint64_t)(aggregate.total == TOTAL_MAX ? INT64_MIN : INT64_MAX);
}

/* Takes a rank, or a string. */
DEVICE void keep_best(Output aggregate, uint64_t *best, uint64_t word) {
  if (aggregate.kind != CELL_STRING) {
    atomic_max(best, word);
    return;
  }
  ValueOrder better = aggregate.total == TOTAL_MAX ? ORDER_GREATER : ORDER_LESS;
  uint64_t held = *(volatile uint64_t *)best;
  while (held == 0 || compare_cells(CELL_STRING, (Cell)word, (Cell)held) == better) {
    uint64_t found = atomic_swap_if(best, held, word);
    held = found == held ? word : found;
  }
}

DEVICE void add_extreme(const Job *job, Output aggregate, uint64_t *best, Cell cell) {
  if (aggregate.kind == CELL_REAL) {
    if (cell != normal_real(cell)) { /* it ties with another value, and the first must win */
      give_up(job->status, TROUBLE_VALUE);
    }
    cell = flip_real(cell);
  }
  uint64_t word = (uint64_t)cell;
  keep_best(aggregate, best, aggregate.kind == CELL_STRING ? word : flip_rank(aggregate, word));
}

/* Adds the row that was scanned at `position`. */
DEVICE void add_to_group(const Job *job, Grouper *grouper, uint32_t group, const Row *row,
                         uint32_t position) {
  bool is_striped = group < STRIPED_GROUPS;
  uint64_t stride = is_striped ? STRIPES : 1;
  uint64_t *words = is_striped ? group_stripes(job, group, 0) + grouper->stripe
                               : group_record(job, group) + 1 + job->program.key_count;
  if (job->row_groups != 0) {
    AT(uint32_t, job->row_groups)[position] = group + 1;
  }
  for (uint32_t i = 0; i < job->program.aggregate_count; i++, words += 2 * stride) {
    Output aggregate = job->program.aggregates[i];
    Value value = row_value(row, aggregate.value);
    if (aggregate.total == TOTAL_REAL_SUM) {
      AT(Cell, job->addends[i])[position] = value.flags != 0 ? 0 : value.cell;
    } else if (value.flags != 0) {
      continue;
    } else if (aggregate.total == TOTAL_COUNT) {
      atomic_add(words, 1);
    } else if (aggregate.total == TOTAL_SUM) {
      grouper->magnitudes[i] |= (uint64_t)(value.cell ^ value.cell >> 63);
      atomic_add(words, (uint32_t)value.cell);
      if (value.cell >> 32 != 0) {
        atomic_add(words + stride, (uint64_t)(value.cell >> 32));
      }
    } else {
      add_extreme(job, aggregate, words, value.cell);
      atomic_or(words + stride, 1);
    }
  }
}

/* Copies a string to where the host will fetch it, and returns its offset there. */
DEVICE uint64_t gather_string(const Job *job, uint64_t string) {
  uint64_t size = 4 + (uint64_t)cell_size((Cell)string);
  uint64_t offset = atomic_add(&AT(Status, job->status)->string_bytes, size);
  if (offset + size > job->string_room) {
    give_up(job->status, TROUBLE_GROUPS);
    return 0;
  }
  for (uint64_t i = 0; i < size; i++) {
    AT(uint8_t, job->strings)[offset + i] = AT(const uint8_t, string)[i];
  }
  return offset;
}

DEVICE void finish_aggregate(const Job *job, uint32_t group, uint32_t number) {
  Output aggregate = job->program.aggregates[number];
  uint64_t *words = group_record(job, group) + 1 + job->program.key_count + (uint64_t)2 * number;
  bool is_extreme = aggregate.total >= TOTAL_MIN;
  for (uint32_t stripe = 0; group < STRIPED_GROUPS && stripe < STRIPES; stripe++) {
    uint64_t first = group_stripes(job, group, 2 * number)[stripe];
    uint64_t second = group_stripes(job, group, 2 * number + 1)[stripe];
    words[1] += second;
    if (!is_extreme) {
      words[0] += first;
    } else if (second != 0) {
      keep_best(aggregate, words, first);
    }
  }
  if (is_extreme && words[1] != 0) {
    uint64_t best = atomic_add(words, 0); /* as the atomic writes left it */
    best = aggregate.kind == CELL_STRING ? gather_string(job, best) : flip_rank(aggregate, best);
    words[0] = aggregate.kind == CELL_REAL ? (uint64_t)flip_real((Cell)best) : best;
  }
}

/* Thread-wise: leaves in each record its whole totals, with values for ranks, and offsets for
 * strings. */
DEVICE void finish_groups(Address address, uint32_t thread, uint32_t threads) {
  const Job *job = AT(const Job, address);
  const Program *program = &job->program;
  const Status *status = AT(const Status, job->status);
  uint32_t width = program->key_count + program->aggregate_count;
  uint64_t count = status->troubles != 0 ? 0 : status->group_count * width;
  for (uint32_t i = thread; i < count; i += threads) {
    uint32_t field = i % width;
    uint64_t *record = group_record(job, i / width);
    if (field >= program->key_count) {
      finish_aggregate(job, i / width, field - program->key_count);
    } else if (program->keys[field].kind == CELL_STRING && !(record[0] >> field & 1)) {
      record[1 + field] = gather_string(job, record[1 + field]);
    }
  }
}

#endif
