package io.serac.flink.read;

import java.io.Closeable;
import java.util.List;
import org.apache.flink.table.data.RowData;

/** The rows of one file of a split that pass the filters and are not deleted, in order. */
interface FileRows extends Closeable {
  /** The next batch, which may be empty, or null at the end. Its rows are never reused. */
  List<RowData> next();
}
