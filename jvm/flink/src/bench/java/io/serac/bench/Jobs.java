package io.serac.bench;

import io.serac.flink.SeracDynamicSink;
import io.serac.flink.SeracFlinkSink;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.FlinkSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicIcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;

/** Whole jobs at parallelism 2, each on a cluster of its own. */
final class Jobs {
  private static final int ROWS = 4_000_000;
  private static final int KEYS = 500_000;
  private static final int TABLES = 16;
  private static final int STEADY_ROWS_PER_SECOND = 100_000;
  private static final TypeInformation<RowData> TYPE =
      InternalTypeInfo.of(FlinkSchemaUtil.convert(Events.SCHEMA));

  private Jobs() {}

  /** Copies `lineitem` from another warehouse. */
  static Workload copy(Warehouse warehouse, Path tpch) {
    return isSerac -> {
      TableEnvironment session = warehouse.sql(isSerac, EnvironmentSettings.inBatchMode());
      Warehouse.attach(session, "tpch", tpch, isSerac);
      return warehouse.createResult(
          session, "CREATE TABLE `result` AS SELECT * FROM tpch.db.lineitem");
    };
  }

  private static StreamExecutionEnvironment streaming(long checkpointMillis) {
    return StreamExecutionEnvironment.createLocalEnvironment(2, Events.STRICT)
        .enableCheckpointing(checkpointMillis);
  }

  /**
   * Each key is written several times, always with the same values, so that order does not count.
   */
  private static RowData change(long i) {
    long key = i * 7919 % KEYS;
    return Events.row(key, key);
  }

  private static void appendUpserts(
      Warehouse warehouse, DataStream<RowData> rows, boolean isSerac) {
    warehouse.create("result", Events.SCHEMA, Events.BUCKETS);
    TableLoader loader = warehouse.loaderOf("result");
    if (isSerac) {
      SeracFlinkSink.forRowData(rows)
          .tableLoader(loader)
          .equalityFieldColumns(List.of("id"))
          .upsert(true)
          .append();
    } else {
      FlinkSink.forRowData(rows)
          .tableLoader(loader)
          .equalityFieldColumns(List.of("id"))
          .upsert(true)
          .append();
    }
  }

  static Workload upsert(Warehouse warehouse) {
    return isSerac -> {
      StreamExecutionEnvironment environment = streaming(5000);
      appendUpserts(
          warehouse, environment.fromSequence(0, ROWS - 1).map(Jobs::change, TYPE), isSerac);
      return new Workload.Run(
          Workload.time(environment::execute), () -> warehouse.digest("result"));
    };
  }

  /** The time is a checkpoint's mean, from trigger to last acknowledgement, at a steady rate. */
  static Workload checkpoint(Warehouse warehouse) {
    return isSerac -> {
      StreamExecutionEnvironment environment = streaming(1000);
      var source =
          new DataGeneratorSource<>(
              Jobs::change, KEYS, RateLimiterStrategy.perSecond(STEADY_ROWS_PER_SECOND), TYPE);
      appendUpserts(
          warehouse,
          environment.fromSource(source, WatermarkStrategy.noWatermarks(), "changes"),
          isSerac);
      MiniCluster cluster =
          new MiniCluster(
              new MiniClusterConfiguration.Builder()
                  .withRandomPorts()
                  .setNumSlotsPerTaskManager(2)
                  .build());
      try {
        cluster.start();
        JobGraph job = environment.getStreamGraph().getJobGraph();
        cluster.executeJobBlocking(job);
        var summary =
            cluster
                .getArchivedExecutionGraph(job.getJobID())
                .get()
                .getCheckpointStatsSnapshot()
                .getSummaryStats();
        return new Workload.Run(
            summary.getEndToEndDurationStats().getAverage() / 1e3,
            () -> warehouse.digest("result"));
      } finally {
        cluster.closeAsync().get();
      }
    };
  }

  /** Without a distribution mode, records go straight from the generator to a writer. */
  static Workload routing(Warehouse warehouse, DistributionMode mode) {
    List<String> names = IntStream.range(0, TABLES).mapToObj(i -> "routed_" + i).toList();
    List<String> qualified = names.stream().map(name -> "db." + name).toList();
    return isSerac -> {
      names.forEach(name -> warehouse.create(name, Events.SCHEMA, PartitionSpec.unpartitioned()));
      StreamExecutionEnvironment environment = streaming(5000);
      DataStream<Long> ids = environment.fromSequence(0, ROWS - 1);
      if (isSerac) {
        SeracDynamicSink.forInput(ids)
            .catalogLoader(warehouse.loader)
            .router(
                (id, tables, out) ->
                    out.collect(record(tables.parse(qualified.get((int) (id % TABLES))), id, mode)))
            .append();
      } else {
        DynamicIcebergSink.forInput(ids)
            .catalogLoader(warehouse.loader)
            .generator(
                (id, out) ->
                    out.collect(
                        record(
                            TableIdentifier.parse(qualified.get((int) (id % TABLES))), id, mode)))
            .append();
      }
      return new Workload.Run(
          Workload.time(environment::execute),
          () -> names.stream().map(warehouse::digest).toList());
    };
  }

  private static DynamicRecord record(TableIdentifier table, long id, DistributionMode mode) {
    return new DynamicRecord(
        table, "main", Events.SCHEMA, Events.row(id, id), PartitionSpec.unpartitioned(), mode, 2);
  }
}
