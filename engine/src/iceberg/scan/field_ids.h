/* Which of a file's fields holds a column, by the rules of Iceberg's own reader. */
#ifndef SERAC_ICEBERG_SCAN_FIELD_IDS_H
#define SERAC_ICEBERG_SCAN_FIELD_IDS_H

#include "scan/columns.h"

/* Finds the field with the column's id. In a file without ids, it is the one that the name mapping
 * names, or without a mapping the top-level one whose position is the id. */
FieldFinder *iceberg_field_finder(bool has_name_mapping);

#endif
