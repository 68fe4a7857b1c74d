/* Reads the pieces of a cached table, as CacheScan of cache.proto gives them. A column is decoded
 * only when a condition needs it, or when some of the piece's rows have passed. */
#ifndef SERAC_EXEC_CACHE_CACHE_SCAN_H
#define SERAC_EXEC_CACHE_CACHE_SCAN_H

#include "exec/operator.h"
#include "scan/file_reader.h"

/* Makes a scan. The request's projection and listener are not used. */
Operator *cache_scan_create(Execution *execution, uint32_t input, ReadRequest request);

#endif
