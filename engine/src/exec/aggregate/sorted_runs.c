#include "exec/aggregate/sorted_runs.h"

enum {
  MOST_RUNS = 4096,
  MOST_JUMPS_PER_BATCH = 32
};

/* The groups from `first` to before `end`. No other run has a key between theirs. */
typedef struct {
  uint32_t first;
  uint32_t end;
} Run;

/* As vector_integers gives it. */
static int64_t key_of(const RowStore *groups, uint32_t id) {
  const ColumnStore *keys = &groups->columns[0];
  size_t width = storage_width(keys->storage);
  const uint8_t *key = keys->values.data + width * id;
  if (width == sizeof(int64_t)) {
    return (int64_t)load64(key);
  }
  return width == sizeof(int32_t) ? (int32_t)load32(key) : *key;
}

static Run *runs_of(const SortedRuns *self) {
  return (Run *)self->runs.data;
}

static uint32_t run_count(const SortedRuns *self) {
  return (uint32_t)(self->runs.size / sizeof(Run));
}

static void insert_run(SortedRuns *self, uint32_t position, Run run) {
  size_t moved = run_count(self) - position;
  buffer_extend(&self->runs, sizeof run);
  memmove(runs_of(self) + position + 1, runs_of(self) + position, moved * sizeof run);
  runs_of(self)[position] = run;
}

/* The first run whose last key is not below `key`. */
static uint32_t find_run(const SortedRuns *self, const RowStore *groups, int64_t key) {
  uint32_t low = 0;
  for (uint32_t high = run_count(self); low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (key_of(groups, runs_of(self)[middle].end - 1) < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/* The first group of a run whose key is not below `key`. */
static uint32_t find_group(Run run, const RowStore *groups, int64_t key) {
  while (run.first < run.end) {
    uint32_t middle = run.first + (run.end - run.first) / 2;
    if (key_of(groups, middle) < key) {
      run.first = middle + 1;
    } else {
      run.end = middle;
    }
  }
  return run.first;
}

/* Returns the key's group. If that is the next to be made, a run has been opened for it. */
static uint32_t jump(SortedRuns *self, const RowStore *groups, int64_t key) {
  uint32_t position = find_run(self, groups, key);
  int64_t ceiling = INT64_MAX;
  if (position < run_count(self)) {
    Run run = runs_of(self)[position];
    uint32_t id = find_group(run, groups, key);
    if (key_of(groups, id) == key) {
      return id;
    }
    ceiling = key_of(groups, id) - 1;
    if (id > run.first) {
      runs_of(self)[position].first = id;
      insert_run(self, position++, (Run){run.first, id});
    }
  }
  insert_run(self, position, (Run){groups->row_count, groups->row_count + 1});
  self->open = position;
  self->ceiling = ceiling;
  return groups->row_count;
}

bool sorted_runs_assign(SortedRuns *self, RowStore *groups, const Vector *key,
                        const int64_t *values, uint32_t count, uint32_t *ids, uint32_t *new_rows) {
  uint32_t row = 0;
  for (uint32_t jumps = 0; jumps <= MOST_JUMPS_PER_BATCH && run_count(self) < MOST_RUNS; jumps++) {
    if (groups->row_count > 0) {
      uint32_t latest_id = groups->row_count - 1;
      int64_t latest = key_of(groups, latest_id);
      uint32_t new_count = 0;
      for (int64_t ceiling = self->ceiling;
           row < count && values[row] >= latest && values[row] <= ceiling; row++) {
        new_rows[new_count] = row;
        new_count += values[row] != latest;
        latest = values[row];
        ids[row] = latest_id + new_count;
      }
      row_store_append(groups, &(Batch){key, 1, new_count, new_rows});
      runs_of(self)[self->open].end = groups->row_count;
    }
    if (row == count) {
      return true;
    }
    uint32_t id = jump(self, groups, values[row]);
    if (id == groups->row_count) {
      new_rows[0] = row;
      row_store_append(groups, &(Batch){key, 1, 1, new_rows});
    }
    do {
      ids[row++] = id;
    } while (row < count && values[row] == values[row - 1]);
  }
  return false;
}
