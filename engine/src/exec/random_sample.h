/* TABLESAMPLE and Dataset.sample. Each draws for its rows in order, from the generator that Spark
 * uses, so equal input gives Spark's very rows. The first chunk of `seeds` is the 64-bit seed. */
#ifndef SERAC_EXEC_RANDOM_SAMPLE_H
#define SERAC_EXEC_RANDOM_SAMPLE_H

#include "exec/operator.h"

/* Keeps a row if its draw is at least `lower` and below `upper`. The seed is the state of a
 * xorshift generator. */
Operator *bernoulli_sample_create(Operator *input, uint32_t seeds, double lower, double upper);

/* Returns each row a number of times that has a Poisson distribution: the number of draws, at most
 * 1,000 times `mean`, whose running product stays at or above `zero_chance`. The host computes
 * that, e to the power of -mean, since libraries differ in its last bit. */
Operator *poisson_sample_create(Operator *input, uint32_t seeds, double mean, double zero_chance);

#endif
