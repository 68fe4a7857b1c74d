/* How Spark's file source finds a column among a file's fields. */
#ifndef SERAC_FILES_SPARK_FIELDS_H
#define SERAC_FILES_SPARK_FIELDS_H

#include "scan/columns.h"

/* Goes by the column's mapped names. With none, its id must match. With one, that name must. Two
 * are its name in lower and in upper case, letter for letter, and each letter must match either.
 * Several matches are in doubt, as is an id in a file without any. */
FieldFinder spark_find_field;

#endif
