package io.serac.flink.read;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.iceberg.BaseCombinedScanTask;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.encryption.InputFilesDecryptor;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.source.RowDataFileScanTaskReader;
import org.apache.iceberg.io.CloseableIterator;

/** Reads a file with Iceberg's own reader. */
final class StockRows implements FileRows {
  private static final int BATCH_ROWS = 2048;

  private final CloseableIterator<RowData> rows;
  private final RowDataSerializer serializer;

  StockRows(ReadSpec spec, FileScanTask task) {
    serializer = new RowDataSerializer(FlinkSchemaUtil.convert(spec.schema()));
    rows =
        new RowDataFileScanTaskReader(
                spec.tableSchema(),
                spec.schema(),
                spec.nameMapping(),
                spec.caseSensitive(),
                spec.filters())
            .open(
                task,
                new InputFilesDecryptor(
                    new BaseCombinedScanTask(task), spec.io(), spec.encryption()));
  }

  @Override
  public List<RowData> next() {
    List<RowData> batch = new ArrayList<>();
    while (batch.size() < BATCH_ROWS && rows.hasNext()) {
      batch.add(serializer.copy(rows.next()));
    }
    return batch.isEmpty() ? null : batch;
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
