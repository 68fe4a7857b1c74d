/* NVIDIA's decompressors, in version 6 or 5, if either is on the library path. */
#ifndef SERAC_GPU_NVCOMP_H
#define SERAC_GPU_NVCOMP_H

#include "gpu/driver.h"

/* nvCOMP's options for any codec. Zeros ask for its defaults. */
typedef struct {
  int32_t words[16];
} InflaterOptions;

/* nvCOMP's calls for one codec. Each returns zero on success. */
typedef int InflaterMeasure5(size_t count, size_t largest, InflaterOptions options,
                             size_t *scratch_size, size_t total);
typedef int InflaterMeasure6(size_t count, size_t largest, InflaterOptions options,
                             size_t *scratch_size, size_t total, Handle stream);
typedef int InflaterStart(Address inputs, Address input_sizes, Address output_sizes,
                          Address actual_sizes, size_t count, Address scratch, size_t scratch_size,
                          Address outputs, InflaterOptions options, Address outcomes,
                          Handle stream);

/* Of the two ways to measure, it has its version's. */
typedef struct {
  InflaterMeasure5 *measure5;
  InflaterMeasure6 *measure6;
  InflaterStart *start;
} Inflater;

/* nvCOMP's calls for one of Parquet's codecs; NULL if it lacks them, or is not installed. */
const Inflater *nvcomp_inflater(uint32_t codec);

/* Finds the scratch memory that `count` pages need, from their inflated sizes. False if refused. */
bool nvcomp_measure(const Inflater *inflater, size_t count, size_t largest, size_t total,
                    Handle stream, size_t *scratch_size);

/* A sentence that says what decompresses pages, and why. */
const char *nvcomp_note(void);

#endif
