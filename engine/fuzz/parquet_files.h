/* What the fuzzers of Parquet files have in common. */
#ifndef SERAC_FUZZ_PARQUET_FILES_H
#define SERAC_FUZZ_PARQUET_FILES_H

#include "fuzz.h"

enum {
  SEED_FILE_COUNT = 48
};

/* One of the small files, flat, nested or variant, that mutations start from. */
SeracBytes seed_file(Fixture *fixture, uint32_t number);

/* Scans any bytes as a file, whole and then under a condition, and touches every value. */
void fuzz_parquet_file(SeracBytes file);

#endif
