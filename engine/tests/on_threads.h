/* Runs a test's body on several threads at once. */
#ifndef SERAC_TESTS_ON_THREADS_H
#define SERAC_TESTS_ON_THREADS_H

#include "support.h"

/* Each thread has a fixture of its own. Returns once all have ended. */
void fixture_run_on_threads(void (*body)(Fixture *fixture, const void *shared), const void *shared);

#endif
