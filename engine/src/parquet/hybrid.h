/* Parquet's hybrid of repeated and bit-packed runs: dictionary indices, levels and booleans. */
#ifndef SERAC_PARQUET_HYBRID_H
#define SERAC_PARQUET_HYBRID_H

#include "source/source.h"

/* A position among the runs. The bytes have readable padding. Running out of them raises. */
typedef struct {
  const Source *source; /* to blame */
  const uint8_t *next;  /* the next run's header */
  const uint8_t *end;
  uint32_t width;
  const uint8_t *packed; /* the current run's bits; NULL if it repeats `value` */
  uint32_t value;
  uint32_t position; /* within the current run */
  uint32_t length;
} Hybrid;

/* Starts on runs of values of `width` bits. */
Hybrid hybrid_start(const Source *source, SeracBytes runs, uint32_t width);

/* Starts on bare values of at least one bit, as if they were one packed run. */
Hybrid hybrid_start_bits(const Source *source, SeracBytes bits, uint32_t width);

/* Whether one run repeats `value` for the next `count` values, at least one. Consumes none. */
bool hybrid_repeats(Hybrid *hybrid, uint32_t value, uint32_t count);

/* Decodes the next `count` values. The array has writable padding. */
void hybrid_read(Hybrid *hybrid, uint32_t count, uint32_t *values);

/* Passes over the next `span` values, and decodes only those at `count` positions among them,
 * which never go back. */
void hybrid_pick(Hybrid *hybrid, uint32_t span, const uint32_t *positions, uint32_t count,
                 uint32_t *values);

#endif
