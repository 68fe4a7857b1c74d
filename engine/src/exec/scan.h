/* Reads splits, one after another, of any format of file and of table. */
#ifndef SERAC_EXEC_SCAN_H
#define SERAC_EXEC_SCAN_H

#include "exec/operator.h"
#include "scan/file_reader.h"
#include "scan/table_format.h"

/* What a scan is made of. All of it outlives the operator. */
typedef struct {
  SplitSource splits;
  ReadRequest request; /* the reader's */
  FileReader *reader;
  TableFormat *table; /* NULL if the files' rows need nothing more */
} ScanParts;

/* Makes a scan. */
Operator *scan_create(Execution *execution, ScanParts parts);

/* What a scan was made of. */
const ScanParts *scan_parts(const Operator *self);

/* Passes over the rest of the current split and opens the next, or returns false at the end. */
bool scan_next_split(Operator *self);

#endif
