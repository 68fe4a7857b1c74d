/* `make gpu-check`: the differential tests on device 0, and then its speed against all cores.
 * The one argument is the scale factor of the generated tables. docs/gpu.md has the method. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "differential.h"
#include "gpu/nvcomp.h"
#include "line_items.h"
#include "parquet/format.h"

enum {
  ROUNDS = 5,
  MOST_CORES = 256
};

#define PRICE "(multiply!:d32.4 $1 (subtract!:d16.2 1:d1.0 $2))"

/* Over the columns of line_items.h. */
static const struct {
  const char *name;
  Query query;
} QUERIES[] = {
    {"Q1",
     {.where = "(less_equal $6 10471)",
      .output = "$0 $1 $2 $3 $4 $5",
      .keys = "$4 $5",
      .aggregates = "(sum:d25.2 $0) (sum:d25.2 $1) (sum:d25.2 $2) (sum:d38.4 " PRICE ") (count)"
                    " (sum:d38.6 (multiply!:d38.6 " PRICE " (add!:d16.2 1:d1.0 $3)))"}},
    {"Q6",
     {.where = "(greater_equal $6 8766) (less $6 9131) (greater_equal $2 5) (less_equal $2 7)"
               " (less $0 2400)",
      .output = "$1 $2",
      .aggregates = "(sum:d38.4 (multiply!:d31.4 $0 $1))"}},
    {"Q14",
     {.where = "(greater_equal $6 9374) (less $6 9404)",
      .output = "$7 $1 $2",
      .joins = {{JOIN_INNER, "$0", "$0"}},
      .aggregates = "(sum:d38.4 (case:d32.4 (starts_with $4 PROMO) " PRICE " 0))"
                    " (sum:d38.4 " PRICE ")"}},
};

/* One core's file, and its latest task. */
typedef struct {
  Fixture *fixture;
  LineItems table;
  const Query *query;
  QueryInput input;
  Placement placement;
  Fixture *task;
  QueryResult result;
} Core;

static Core cores[MOST_CORES];
static size_t core_count;

static void *write_file(void *argument) {
  Core *core = argument;
  core->input = line_items_write(core->fixture, core->table);
  return NULL;
}

static void *run_task(void *argument) {
  Core *core = argument;
  core->task = fixture_create();
  core->task->execution.batch_rows = 4096;
  core->result = query_run(core->task, core->query, &core->input, core->placement);
  return NULL;
}

/* Returns the seconds that it took. */
static double on_all_cores(void *(*body)(void *)) {
  pthread_t threads[MOST_CORES];
  int64_t start = clock_nanoseconds();
  size_t count = core_count;
  for (size_t i = 0; i < count; i++) {
    assert_int_equal(pthread_create(&threads[i], NULL, body, &cores[i]), 0);
  }
  for (size_t i = 0; i < count; i++) {
    assert_int_equal(pthread_join(threads[i], NULL), 0);
  }
  return (double)(clock_nanoseconds() - start) / 1e9;
}

/* Times the CPU and then the device, and checks that the device did all of the work, correctly. */
static void run_round(double *cpu_seconds, double *gpu_seconds) {
  Core on_cpu[MOST_CORES];
  for (size_t i = 0; i < core_count; i++) {
    cores[i].placement = (Placement){.device = ON_CPU};
  }
  *cpu_seconds = on_all_cores(run_task);
  for (size_t i = 0; i < core_count; i++) {
    on_cpu[i] = cores[i];
    cores[i].placement = (Placement){.device = 0};
  }
  *gpu_seconds = on_all_cores(run_task);
  for (size_t i = 0; i < core_count; i++) {
    assert_string_equal(cores[i].result.rows, on_cpu[i].result.rows);
    assert_string_equal(cores[i].result.note, "");
    assert_false(cores[i].result.has_failed);
    assert_int_equal(cores[i].result.scan.gpu_rows, cores[i].table.row_count);
    fixture_destroy(cores[i].task);
    fixture_destroy(on_cpu[i].task);
  }
}

static int by_value(const void *left, const void *right) {
  double difference = *(const double *)left - *(const double *)right;
  return (difference > 0) - (difference < 0);
}

static double median(double *seconds) {
  qsort(seconds, ROUNDS, sizeof *seconds, by_value);
  return seconds[ROUNDS / 2];
}

static void time_query(Fixture *fixture, size_t number, Batch parts, const char *codec) {
  const Query *query = &QUERIES[number].query;
  query_share(fixture, query, parts, &cores[0].input);
  for (size_t i = 0; i < core_count; i++) {
    cores[i].query = query;
    cores[i].input.tables[0] = cores[0].input.tables[0];
  }
  double cpu[ROUNDS];
  double gpu[ROUNDS];
  run_round(&cpu[0], &gpu[0]);
  for (size_t i = 0; i < ROUNDS; i++) {
    run_round(&cpu[i], &gpu[i]);
  }
  printf("%-12s %-5s %8.3f %8.3f %7.2fx\n", codec, QUERIES[number].name, median(cpu), median(gpu),
         median(cpu) / median(gpu));
}

static double scale = 10;

static void pipelines_agree_at_scale(void **state) {
  static const struct {
    const char *name;
    uint32_t codec;
  } codecs[] = {{"uncompressed", CODEC_NONE}, {"snappy", CODEC_SNAPPY}, {"zstd", CODEC_ZSTD}};
  core_count = MIN((size_t)sysconf(_SC_NPROCESSORS_ONLN), MOST_CORES);
  uint32_t part_count = (uint32_t)(scale * 200000);
  Batch parts = line_items_parts(*state, part_count);
  printf("SF%g, %zu cores, %s nvCOMP; medians of %d rounds\n%-12s %-5s %8s %8s %8s\n", scale,
         core_count, nvcomp_inflater(CODEC_ZSTD) != NULL ? "with" : "without", ROUNDS, "codec",
         "query", "CPU s", "GPU s", "ratio");
  for (size_t codec = 0; codec < COUNT_OF(codecs); codec++) {
    for (size_t i = 0; i < core_count; i++) {
      cores[i].fixture = fixture_create();
      cores[i].fixture->random += i;
      cores[i].table = (LineItems){(uint32_t)(scale * 6000000 / (double)core_count), part_count,
                                   codecs[codec].codec};
    }
    on_all_cores(write_file);
    for (size_t i = 0; i < COUNT_OF(QUERIES); i++) {
      time_query(*state, i, parts, codecs[codec].name);
    }
    for (size_t i = 0; i < core_count; i++) {
      fixture_destroy(cores[i].fixture);
    }
  }
}

int main(int count, char **arguments) {
  char reason[256] = "";
  if (driver_load(reason) == NULL) {
    (void)fprintf(stderr, "gpu-check needs an NVIDIA GPU, but %s\n", reason);
    return 1;
  }
  scale = count > 1 ? strtod(arguments[1], NULL) : scale;
  const struct CMUnitTest tests[] = {FIXTURE_TEST(pipelines_agree_at_scale)};
  return run_differential_tests() || cmocka_run_group_tests(tests, NULL, NULL);
}
