package io.serac.flink;

import io.serac.flink.runtime.Internals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.CombinedScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.source.IcebergSource;
import org.apache.iceberg.flink.source.reader.ReaderFunction;
import org.apache.iceberg.flink.source.split.IcebergSourceSplit;

/** Runs a source's reader on splits, with no job around it. */
final class Splits {
  private Splits() {}

  /** Small ones, so that files are cut, with several files each. */
  static List<CombinedScanTask> plan(Table table, List<Expression> filters) {
    List<CombinedScanTask> tasks = new ArrayList<>();
    table
        .newScan()
        .filter(filters.stream().reduce(Expressions.alwaysTrue(), Expressions::and))
        .option(TableProperties.SPLIT_SIZE, "150000")
        .option(TableProperties.SPLIT_OPEN_FILE_COST, "10000")
        .planTasks()
        .forEach(tasks::add);
    return tasks;
  }

  /** Each row as "file offset:row offset:values". */
  static List<String> read(IcebergSource<RowData> source, Schema schema, IcebergSourceSplit split)
      throws IOException {
    ReaderFunction<RowData> reader = Internals.get(source, "readerFunction");
    RowType type = FlinkSchemaUtil.convert(schema);
    List<String> rows = new ArrayList<>();
    try (var batches = reader.apply(split)) {
      while (batches.hasNext()) {
        var batch = batches.next();
        for (var row = batch.nextRecordFromSplit();
            row != null;
            row = batch.nextRecordFromSplit()) {
          rows.add(
              row.fileOffset() + ":" + row.recordOffset() + ":" + Rows.text(row.record(), type));
        }
        batch.recycle();
      }
    }
    return rows;
  }

  /** All of a table by stock's reader, sorted. */
  static List<String> readWithStock(Table table, TableLoader loader) throws IOException {
    IcebergSource<RowData> source = IcebergSource.forRowData().tableLoader(loader).build();
    List<String> rows = new ArrayList<>();
    for (CombinedScanTask task : plan(table, List.of())) {
      read(source, table.schema(), IcebergSourceSplit.fromCombinedScanTask(task))
          .forEach(row -> rows.add(row.split(":", 3)[2]));
    }
    Collections.sort(rows);
    return rows;
  }
}
