/* What the engine's tests have in common: a task with a host, and tables written as text.
 *
 * In a table, `;` ends a row and `|` a value: "1|a;2|null". Booleans are 0 and 1, dates and
 * timestamps their numbers, and decimals their unscaled integers. */
#ifndef SERAC_TESTS_SUPPORT_H
#define SERAC_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "exec/operator.h"

#define T_BOOLEAN ((Type){.kind = TYPE_BOOLEAN})
#define T_INT ((Type){.kind = TYPE_INT})
#define T_LONG ((Type){.kind = TYPE_LONG})
#define T_FLOAT ((Type){.kind = TYPE_FLOAT})
#define T_DOUBLE ((Type){.kind = TYPE_DOUBLE})
#define T_DATE ((Type){.kind = TYPE_DATE})
#define T_STRING ((Type){.kind = TYPE_STRING})
#define T_DECIMAL(digits, places)                                                                  \
  ((Type){.kind = TYPE_DECIMAL, .precision = (digits), .scale = (places)})

/* A schema that lasts as long as the enclosing block. */
#define SCHEMA(...)                                                                                \
  ((Schema){(const Type[]){__VA_ARGS__}, sizeof((const Type[]){__VA_ARGS__}) / sizeof(Type)})

enum {
  FIXTURE_INPUTS = 4
};

typedef struct FixtureChunk FixtureChunk;
typedef struct FixtureFile FixtureFile;

/* A task. Its host serves queued chunks, reads locations as local paths, and keeps spill files in
 * memory. */
typedef struct {
  SeracHost host;
  int64_t budget_bytes;
  int64_t reserved_bytes;
  FixtureChunk *inputs[FIXTURE_INPUTS];
  FixtureChunk *announced;
  FixtureFile *spill_files;     /* those not yet removed */
  uint64_t spilled_bytes;       /* ever written */
  uint64_t calls_until_failure; /* of the host's reads and writes; zero for never */
  Context *context;
  Execution execution; /* 1,024-row batches, every table option on */
  Arena arena;
  uint64_t random; /* the state behind fixture_random; any seed will do */
} Fixture;

/* Makes a fixture. */
Fixture *fixture_create(void);

/* Frees a fixture, and checks that its whole budget came back. */
void fixture_destroy(Fixture *fixture);

/* cmocka's hooks: the state is a Fixture. */
int fixture_setup(void **state);
int fixture_teardown(void **state);
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

/* Queues a copy of a chunk on an input. */
void fixture_add_chunk(Fixture *fixture, uint32_t input, SeracBytes chunk);

/* The next seeded random number. */
uint64_t fixture_random(Fixture *fixture);

/* Parses a table into flat vectors. Wide decimals are 128 bits wide only if a value needs it. */
Batch fixture_batch(Fixture *fixture, Schema schema, const char *table);

/* An operator that returns the rows of a batch, a few at a time, in memory that it reuses. */
Operator *fixture_source(Fixture *fixture, Batch rows);

/* A batch's live rows as a table. */
const char *fixture_format(Fixture *fixture, const Batch *batch);

/* All of an operator's rows as a table, sorted as text if asked. */
const char *fixture_drain(Fixture *fixture, Operator *source, bool sorted);

/* Runs `body` on fresh fixtures with the first, second... allocation failing, until it gets
 * through, and checks that each failure is a clean memory error. The argument is the fixture. */
void fixture_fail_each_allocation(void (*body)(void *fixture));

/* Counts one of the host's reads or writes, and returns false if it is the one to fail. */
bool fixture_call_succeeds(Fixture *fixture);

/* As fixture_fail_each_allocation, for the host's reads and writes of chunks and files. */
void fixture_fail_each_call(void (*body)(void *fixture));

#endif
