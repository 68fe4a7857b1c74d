/* Runs a program on decoded rows, a thread for each. The lanes of a warp follow the same
 * instructions, so interpreting them costs little, and no compiler is needed at run time. */
#ifndef SERAC_GPU_KERNELS_ROWS_H
#define SERAC_GPU_KERNELS_ROWS_H

#include "gpu/kernels/groups.h"
#include "gpu/kernels/joins.h"

/* One thread's state. */
typedef struct {
  Row row;
  Grouper grouper;
  uint32_t position;
  uint32_t steps;             /* of all of the row's probes */
  uint32_t probes[MAX_JOINS]; /* the instructions that may have further matches */
  uint32_t probe_count;
  uint64_t tallies[MAX_TALLIES];
  uint64_t grouped_rows;
} Worker;

DEVICE Value probe(const Job *job, Worker *worker, uint32_t number, bool resumes) {
  Instruction step = job->program.instructions[number];
  const Table *table = &job->tables[step.number];
  const uint8_t *keys = job->program.probe_keys[step.number];
  uint32_t link = resumes ? AT(const uint32_t, table->links)[worker->row.cells[number]]
                          : first_link(table, keys, &worker->row);
  Value match = next_match(table, keys, &worker->row, link, &worker->steps);
  if (step.option && match.flags == 0) {
    worker->probes[worker->probe_count++] = number;
  }
  return match;
}

DEVICE Value fetch(const Job *job, Worker *worker, Instruction step) {
  switch (step.opcode) {
  case OP_SCANNED:
    return column_value(&job->columns[step.number], worker->position);
  case OP_BUILT: {
    Value match = row_value(&worker->row, step.first);
    return match.flags != 0 ? match
                            : column_value(&job->columns[step.number], (uint32_t)match.cell);
  }
  case OP_NULL:
    return make_value(0, IS_NULL);
  case OP_LITERAL:
    return make_value(step.number, 0);
  default:
    return make_value((Cell)job->pool + step.number, 0);
  }
}

/* Runs the instructions from `number` on. Returns false if the row is dropped. */
DEVICE bool run_from(const Job *job, Worker *worker, uint32_t number) {
  Row *row = &worker->row;
  for (; number < job->program.instruction_count; number++) {
    Instruction step = job->program.instructions[number];
    Value value = {0, 0};
    if (step.opcode < OP_ADD) {
      value = fetch(job, worker, step);
    } else if (step.opcode < OP_CHECK) {
      value = compute(step, job->pool, row);
    } else if (step.opcode == OP_TALLY) {
      worker->tallies[step.number]++;
    } else if (step.opcode == OP_PROBE) {
      value = probe(job, worker, number, false);
    } else if (row->flags[step.first] & IS_FAULT) {
      give_up(job->status, TROUBLE_VALUE);
      return false;
    } else if (step.opcode == OP_FILTER && (row->flags[step.first] || !row->cells[step.first])) {
      return false;
    }
    row->cells[number] = value.cell;
    row->flags[number] = (uint8_t)value.flags;
  }
  return true;
}

/* Moves the latest probe that has one to its next match. Returns the instruction after it, or
 * zero. */
DEVICE uint32_t backtrack(const Job *job, Worker *worker) {
  while (worker->probe_count > 0) {
    uint32_t number = worker->probes[--worker->probe_count];
    Value match = probe(job, worker, number, true);
    if (match.flags == 0) {
      worker->row.cells[number] = match.cell;
      return number + 1;
    }
  }
  return 0;
}

/* Returns false if there is no point in going on. */
DEVICE bool run_row(const Job *job, Worker *worker) {
  worker->steps = 0;
  uint32_t number = 0;
  do {
    if (run_from(job, worker, number)) {
      uint32_t group = find_group(job, &worker->grouper, &worker->row);
      if (group == NO_GROUP) {
        give_up(job->status, TROUBLE_GROUPS);
        return false;
      }
      add_to_group(job, &worker->grouper, group, &worker->row, worker->position);
      worker->grouped_rows++;
    }
    number = backtrack(job, worker);
  } while (number != 0);
  if (worker->steps > MAX_PROBE_STEPS) {
    give_up(job->status, TROUBLE_MATCHES);
  }
  return worker->steps <= MAX_PROBE_STEPS;
}

DEVICE void add_unless_zero(uint64_t *word, uint64_t value) {
  if (value != 0) {
    atomic_add(word, value);
  }
}

DEVICE void report(const Job *job, const Worker *worker) {
  Status *status = AT(Status, job->status);
  add_unless_zero(&status->grouped_rows, worker->grouped_rows);
  for (uint32_t i = 0; i < MAX_TALLIES; i++) {
    add_unless_zero(&status->tallies[i], worker->tallies[i]);
  }
  for (uint32_t i = 0; i < job->program.aggregate_count; i++) {
    if (worker->grouper.magnitudes[i] & ~status->magnitudes[i]) {
      atomic_or(&status->magnitudes[i], worker->grouper.magnitudes[i]);
    }
  }
}

/* Thread-wise. After a page that could not be decoded, cells may hold anything, so it does
 * nothing. */
DEVICE void run_rows(Address address, uint32_t thread, uint32_t threads) {
  const Job *job = AT(const Job, address);
  if (thread >= job->row_count || AT(const Status, job->status)->troubles != 0) {
    return;
  }
  Worker worker;
  memset(&worker.grouper, 0, sizeof worker.grouper);
  memset(worker.tallies, 0, sizeof worker.tallies);
  worker.grouper.stripe = thread % STRIPES;
  worker.probe_count = 0;
  worker.grouped_rows = 0;
  for (worker.position = thread; worker.position < job->row_count; worker.position += threads) {
    uint32_t bit = worker.position + job->deleted_shift;
    bool is_deleted =
        job->deleted != 0 && (AT(const uint64_t, job->deleted)[bit / 64] >> bit % 64 & 1);
    if (!is_deleted && !run_row(job, &worker)) {
      return;
    }
  }
  report(job, &worker);
}

#endif
