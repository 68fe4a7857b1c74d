/* Tests that hold on any device, real or not. */
#ifndef SERAC_TESTS_GPU_DIFFERENTIAL_H
#define SERAC_TESTS_GPU_DIFFERENTIAL_H

/* Compares device 0 with the CPU, and returns how many tests failed. */
int run_differential_tests(void);

#endif
