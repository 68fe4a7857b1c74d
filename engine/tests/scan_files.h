/* Files that last as long as a test. */
#ifndef SERAC_TESTS_SCAN_FILES_H
#define SERAC_TESTS_SCAN_FILES_H

#include "support.h"

/* Saves bytes in a new temporary file that dies with the fixture, and returns its path. */
const char *save_temporary(Fixture *fixture, SeracBytes bytes);

/* Saves bytes at a path, and has the file die with the fixture. The path must last until then. */
void save_at(Fixture *fixture, const char *path, SeracBytes bytes);

#endif
