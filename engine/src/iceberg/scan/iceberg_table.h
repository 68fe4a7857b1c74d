/* Iceberg as a scan's table format: all that the rest of the engine names of this folder. */
#ifndef SERAC_ICEBERG_SCAN_ICEBERG_TABLE_H
#define SERAC_ICEBERG_SCAN_ICEBERG_TABLE_H

#include "plan/split_input.h"
#include "scan/file_reader.h"

/* Plans to give what a request asks for, and changes it into what is needed from the files. */
TablePlan iceberg_table_plan(const Builder *builder, const Serac__Scan *message,
                             ReadRequest *request);

/* Reads a group of delete files that several tasks need. */
const struct SharedDeletes *iceberg_shared_deletes(const Builder *builder,
                                                   const Serac__SharedDeletes *message);

#endif
