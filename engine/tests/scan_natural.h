/* Scans that take their columns from the file itself. */
#ifndef SERAC_TESTS_SCAN_NATURAL_H
#define SERAC_TESTS_SCAN_NATURAL_H

#include "scan_support.h"

/* A scan of a file's first columns, each in the type that suits it. The host reads the file. A
 * group that starts with `metadata` is a variant. Raises if the footer is faulty. */
ScanSetup *scan_natural(Fixture *fixture, const char *location);

#endif
