package io.serac.bench;

import io.serac.flink.RoutingGenerator;
import io.serac.flink.SeracSource;
import io.serac.flink.runtime.Internals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.api.common.functions.DefaultOpenContext;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.apache.iceberg.CombinedScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecordGenerator;
import org.apache.iceberg.flink.source.IcebergSource;
import org.apache.iceberg.flink.source.reader.ReaderFunction;
import org.apache.iceberg.flink.source.split.IcebergSourceSplit;
import org.apache.iceberg.io.WriteResult;

/** The reader, the writer and the router on their own, each on one thread. */
final class Components {
  private static final int ROWS = 262_144;

  private Components() {}

  static Workload read(Warehouse warehouse) throws IOException {
    Table table = warehouse.create("events", Events.SCHEMA, Events.BUCKETS);
    Events.fill(table, ROWS, 4, i -> Events.row(i, i));
    List<CombinedScanTask> tasks = new ArrayList<>();
    table.newScan().planTasks().forEach(tasks::add);
    return isSerac -> {
      TableLoader loader = warehouse.loaderOf("events");
      IcebergSource<RowData> source =
          isSerac
              ? SeracSource.forRowData().tableLoader(loader).flinkConfig(Events.STRICT).build()
              : IcebergSource.forRowData().tableLoader(loader).build();
      ReaderFunction<RowData> reader = Internals.get(source, "readerFunction");
      AtomicLong sum = new AtomicLong();
      double seconds =
          Workload.time(
              () -> {
                for (CombinedScanTask task : tasks) {
                  sum.addAndGet(touch(reader, IcebergSourceSplit.fromCombinedScanTask(task)));
                }
              });
      return new Workload.Run(seconds, sum::get);
    };
  }

  private static long touch(ReaderFunction<RowData> reader, IcebergSourceSplit split)
      throws IOException {
    long sum = 0;
    try (var batches = reader.apply(split)) {
      while (batches.hasNext()) {
        var batch = batches.next();
        for (var next = batch.nextRecordFromSplit();
            next != null;
            next = batch.nextRecordFromSplit()) {
          RowData row = next.record();
          sum += row.getLong(0) + row.getTimestamp(4, 6).getMillisecond();
          sum += row.isNullAt(1) ? 1 : row.getInt(1);
          sum += row.isNullAt(2) ? 2 : (long) row.getDouble(2);
          sum += row.isNullAt(3) ? 3 : row.getString(3).hashCode();
          sum += !row.isNullAt(5) && row.getBoolean(5) ? 5 : 0;
        }
        batch.recycle();
      }
    }
    return sum;
  }

  static Workload write(Warehouse warehouse) {
    List<RowData> rows = LongStream.range(0, ROWS).mapToObj(i -> Events.row(i, i)).toList();
    return isSerac -> {
      Table table = warehouse.create("result", Events.SCHEMA, Events.BUCKETS);
      List<WriteResult> files = new ArrayList<>();
      double seconds = Workload.time(() -> files.add(Events.write(table, rows, isSerac)));
      Events.commit(table, files.get(0));
      return new Workload.Run(seconds, () -> warehouse.digest("result"));
    };
  }

  /** Each record has a string of its own, as it would after being deserialized. */
  static Workload destinations() {
    RowData row = Events.row(1, 1);
    DynamicRecordGenerator<String> stock =
        (name, out) -> out.collect(record(TableIdentifier.parse(name), row));
    DynamicRecordGenerator<String> serac =
        new RoutingGenerator<>((name, names, out) -> out.collect(record(names.parse(name), row)));
    return isSerac -> {
      List<String> inputs =
          IntStream.range(0, 4 * ROWS).mapToObj(i -> "db.table_" + i % 16).toList();
      DynamicRecordGenerator<String> generator = isSerac ? serac : stock;
      generator.open(DefaultOpenContext.INSTANCE);
      List<DynamicRecord> records = new ArrayList<>(inputs.size());
      Collector<DynamicRecord> out = new ListCollector<>(records);
      double seconds =
          Workload.time(
              () -> {
                for (String name : inputs) {
                  generator.generate(name, out);
                }
              });
      return new Workload.Run(
          seconds, () -> records.stream().map(DynamicRecord::tableIdentifier).toList().hashCode());
    };
  }

  private static DynamicRecord record(TableIdentifier table, RowData row) {
    return new DynamicRecord(table, "main", Events.SCHEMA, row, Events.BUCKETS);
  }
}
