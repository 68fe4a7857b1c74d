#include "gpu/row_groups.h"

bool scan_next_row_group(Operator *scan, ScanRowGroup *group) {
  static const PositionSet none;
  const ParquetSplitReader *reader = parquet_split_reader_of(scan_parts(scan)->reader);
  const TableFormat *table = scan_parts(scan)->table;
  while (!parquet_reader_next_row_group(reader->rows)) {
    arena_reset(&scan->scratch);
    if (!scan_next_split(scan)) {
      return false;
    }
  }
  *group =
      (ScanRowGroup){reader->file, reader->bindings, table == NULL ? &none : table->deleted(table)};
  return true;
}
