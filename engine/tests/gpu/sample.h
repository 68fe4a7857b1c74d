/* A seeded table with awkward values, and the comparison of a GPU with the CPU on it. */
#ifndef SERAC_TESTS_GPU_SAMPLE_H
#define SERAC_TESTS_GPU_SAMPLE_H

#include "query.h"
#include "written_file.h"

enum {
  SAMPLE_GROUP_ROWS = 1500,
  SAMPLE_ROWS = 3 * SAMPLE_GROUP_ROWS
};

/* The columns, all with nulls but the first:
 *
 *   $0 int, the row's number    $1 int, -5 to 14           $2 long, within 2^40
 *   $3 decimal(15,2)            $4 decimal(30,4)           $5 date
 *   $6 timestamp                $7 double, finite          $8 double, with NaN and both zeros
 *   $9 string, one of a few     $10 string, most distinct  $11 boolean
 *   $12 long, an int on disk    $13 double, a float on disk
 *   $14 long, in no file        $15 string, in no file, with a default
 *
 * A join's table has an int with repeats, a string, a unique long, and a decimal(15,2). */
typedef struct {
  Fixture *fixture;
  Batch rows;
  Batch built;
  WrittenFile *file;
  QueryInput input;
} Sample;

/* How a sample is stored. */
typedef struct {
  uint32_t codec;
  bool pages_v2;
  bool no_dictionary;
} SampleLayout;

/* Writes a sample in three row groups. */
Sample *sample_create(Fixture *fixture, SampleLayout layout);

/* Checks that a query gives the CPU's rows or error, that a GPU took so many rows, and that its
 * note has some text. With NULL for that, there is neither a note nor an error. */
void sample_compare(Sample *sample, const Query *query, Placement placement, int64_t gpu_rows,
                    const char *note);

#endif
