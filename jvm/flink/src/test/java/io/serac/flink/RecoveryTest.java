package io.serac.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.FlinkSink;
import org.apache.iceberg.flink.sink.IcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicIcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.flink.source.IcebergSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Follows a table into another while the job fails, stops and changes connector, all on one session
 * cluster.
 */
class RecoveryTest extends WarehouseTest {
  private static final int ROWS = 30_000;
  private static MiniCluster cluster;

  private List<String> expected;

  enum Sink {
    CLASSIC,
    NEW,
    UPSERT,
    DYNAMIC
  }

  @BeforeAll
  static void start() throws Exception {
    cluster = Cluster.start();
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @AfterEach
  void cancelWhatAFailedTestLeft() throws Exception {
    cluster.listJobs().get().forEach(job -> cluster.cancelJob(job.getJobId()));
  }

  /** The source has deletes, and the job a filter, so that positions are not those in the files. */
  @BeforeEach
  void fill() throws IOException {
    Table source = create("source", PAIRS, spec -> spec.bucket("id", 3), Map.of());
    append(source, LongStream.range(0, ROWS).mapToObj(id -> pair(id, "old")).toList());
    commit(
        source,
        stockWriters(source, List.of(1), true),
        LongStream.range(0, ROWS / 7)
            .mapToObj(id -> pair(id * 7, id % 2 == 0 ? "new" : "hidden"))
            .toList());
    create("target", PAIRS, spec -> spec.bucket("id", 2), Map.of());
    expected = pairs(source, "main").stream().filter(row -> !row.endsWith("hidden")).toList();
  }

  private StreamExecutionEnvironment job(boolean isSerac, Sink sink, int parallelism) {
    StreamExecutionEnvironment environment =
        Cluster.environment(parallelism, Duration.ofMillis(100));
    environment.getConfig().enableObjectReuse();
    List<Expression> filters = List.of(Expressions.notEqual("text", "hidden"));
    Map<String, String> following =
        Map.of("streaming", "true", "starting-strategy", "TABLE_SCAN_THEN_INCREMENTAL");
    IcebergSource<RowData> source =
        isSerac
            ? SeracSource.forRowData()
                .tableLoader(loaderOf("source"))
                .filters(filters)
                .setAll(following)
                .flinkConfig(STRICT)
                .build()
            : IcebergSource.forRowData()
                .tableLoader(loaderOf("source"))
                .filters(filters)
                .setAll(following)
                .build();
    TypeInformation<RowData> type = InternalTypeInfo.of(FlinkSchemaUtil.convert(PAIRS));
    DataStream<RowData> rows =
        environment
            .fromSource(source, WatermarkStrategy.noWatermarks(), "source", type)
            .uid("source")
            .map(new Obstacle(), type)
            .uid("obstacle");
    if (isSerac) {
      appendSerac(rows, sink);
    } else {
      appendStock(rows, sink);
    }
    return environment;
  }

  private static DynamicRecord toTarget(RowData row) {
    PartitionSpec spec = PartitionSpec.builderFor(PAIRS).bucket("id", 2).build();
    return new DynamicRecord(
        TableIdentifier.of("db", "target"),
        "main",
        PAIRS,
        row,
        spec,
        row.getLong(0) % 2 == 0 ? DistributionMode.HASH : null,
        2);
  }

  private void appendSerac(DataStream<RowData> rows, Sink sink) {
    TableLoader target = loaderOf("target");
    switch (sink) {
      case CLASSIC ->
          SeracFlinkSink.forRowData(rows)
              .tableLoader(target)
              .uidPrefix("sink")
              .distributionMode(DistributionMode.HASH)
              .append();
      case NEW ->
          SeracSink.forRowData(rows)
              .tableLoader(target)
              .distributionMode(DistributionMode.HASH)
              .append();
      case UPSERT ->
          SeracSink.forRowData(rows)
              .tableLoader(target)
              .equalityFieldColumns(List.of("id"))
              .upsert(true)
              .append();
      case DYNAMIC ->
          SeracDynamicSink.forInput(rows)
              .catalogLoader(loader)
              .router((row, names, out) -> out.collect(toTarget(row)))
              .append();
    }
  }

  private void appendStock(DataStream<RowData> rows, Sink sink) {
    TableLoader target = loaderOf("target");
    switch (sink) {
      case CLASSIC ->
          FlinkSink.forRowData(rows)
              .tableLoader(target)
              .uidPrefix("sink")
              .distributionMode(DistributionMode.HASH)
              .append();
      case NEW ->
          IcebergSink.forRowData(rows)
              .tableLoader(target)
              .distributionMode(DistributionMode.HASH)
              .append();
      case UPSERT ->
          IcebergSink.forRowData(rows)
              .tableLoader(target)
              .equalityFieldColumns(List.of("id"))
              .upsert(true)
              .append();
      case DYNAMIC ->
          DynamicIcebergSink.forInput(rows)
              .catalogLoader(loader)
              .generator((row, out) -> out.collect(toTarget(row)))
              .append();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "CLASSIC, FAIL_BEFORE_COMPLETION, false",
    "CLASSIC, FAIL_AFTER_COMPLETION, true",
    "NEW, FAIL_BEFORE_COMPLETION, true",
    "NEW, FAIL_AFTER_COMPLETION, false",
    "UPSERT, FAIL_AFTER_COMPLETION, true",
    "DYNAMIC, FAIL_BEFORE_COMPLETION, false"
  })
  void aFailureLosesAndRepeatsNoRow(Sink sink, Obstacle.Plan failure, boolean isUnaligned)
      throws Exception {
    Obstacle.expect(failure);
    StreamExecutionEnvironment environment = job(true, sink, 2);
    environment.getCheckpointConfig().enableUnalignedCheckpoints(isUnaligned);
    runToTheEnd(environment, null);
    assertTrue(Obstacle.isOver());
    assertEquals(Set.of(true), Obstacle.VIEWS);
    assertEquals(Set.of(true), nativeFiles(load("target"), "main"));
  }

  @ParameterizedTest
  @EnumSource(names = {"CLASSIC", "NEW", "DYNAMIC"})
  void savepointsGoFromStockToSeracAndBackWhileTheJobIsRescaled(Sink sink) throws Exception {
    Cluster.METRICS.clear();
    String savepoint = runAWhile(false, sink, 2, null);
    Set<String> stockMetrics = Set.copyOf(Cluster.METRICS);
    Cluster.METRICS.clear();
    savepoint = runAWhile(true, sink, 4, savepoint);
    assertEquals(stockMetrics, Cluster.METRICS);
    assertTrue(
        stockMetrics.toString().contains("flushedDataFiles")
            && stockMetrics.toString().contains("assignedSplits"),
        stockMetrics.toString());
    savepoint = runAWhile(true, sink, 3, savepoint);
    Obstacle.expect(Obstacle.Plan.PASS);
    runToTheEnd(job(false, sink, 2), savepoint);
    assertEquals(Set.of(true, false), nativeFiles(load("target"), "main"));
  }

  private String runAWhile(boolean isSerac, Sink sink, int parallelism, String savepoint)
      throws Exception {
    Obstacle.expect(Obstacle.Plan.CRAWL);
    JobID job = Cluster.submit(cluster, job(isSerac, sink, parallelism), savepoint);
    await("rows flow", () -> Obstacle.ROWS.get() > 50 && Cluster.isAllRunning(cluster, job));
    String taken = stopWithSavepoint(job);
    assertEquals(Set.of(isSerac), Obstacle.VIEWS);
    return taken;
  }

  /** The savepoint commits whatever is still on its way, so that a repeated row would show. */
  private void runToTheEnd(StreamExecutionEnvironment environment, String savepoint)
      throws Exception {
    JobID job = Cluster.submit(cluster, environment, savepoint);
    Table target = load("target");
    await(
        "all rows are committed",
        () -> Obstacle.isOver() && pairs(target, "main").size() >= expected.size());
    stopWithSavepoint(job);
    assertEquals(expected, pairs(target, "main"));
  }

  private String stopWithSavepoint(JobID job) throws Exception {
    String parent = folder.resolve("savepoints").toUri().toString();
    String taken =
        cluster.stopWithSavepoint(job, parent, false, SavepointFormatType.CANONICAL).get();
    Cluster.finish(cluster, job);
    return taken;
  }
}
