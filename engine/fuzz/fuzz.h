/* What the libFuzzer targets have in common. Each *_fuzzer.c defines the first two functions.
 *
 * A target starts by making its seeds, and saves them in the folder that SERAC_FUZZ_SEEDS names. */
#ifndef SERAC_FUZZ_FUZZ_H
#define SERAC_FUZZ_FUZZ_H

#include "support.h"

/* Tries one input, and returns zero. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Calls fuzz_add_seed for each seed. The fixture lasts as long as the process. */
void fuzz_make_seeds(Fixture *fixture);

/* Saves a seed. */
void fuzz_add_seed(SeracBytes seed);

/* A fixture with a budget of 64 MiB, for one input. */
Fixture *fuzz_fixture_create(void);

/* Makes the fixture's host serve these bytes at any location. They must outlast its reads. */
void fuzz_serve_file(Fixture *fixture, SeracBytes file);

/* Runs `body` on the fixture and destroys it. Aborts on any error but one about a file or memory.
 */
void fuzz_run(Fixture *fixture, void (*body)(void *fixture));

/* libFuzzer's hook, which makes the seeds. */
int LLVMFuzzerInitialize(int *argument_count, char ***arguments);

#endif
