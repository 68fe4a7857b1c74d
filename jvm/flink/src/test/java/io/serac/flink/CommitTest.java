package io.serac.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;

import io.serac.flink.ScriptedSource.Moment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.io.LocationProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The ends and the checkpoints of a job, in the orders in which stock's sinks lose or repeat rows.
 * Every checkpoint but the final one is the test's own.
 */
class CommitTest extends WarehouseTest {
  private static MiniCluster cluster;

  private final Map<Long, String> expected = new TreeMap<>();
  private final Configuration settings = new Configuration();
  private boolean isUpsert;
  private JobID job;

  enum Sink {
    CLASSIC,
    NEW,
    DYNAMIC,
    SQL_CATALOG,
    SQL_CONNECTOR_V2
  }

  /** Holds the second writer up as it opens a file, which the engine does when it flushes. */
  public record Gate(String table, Map<String, String> properties) implements LocationProvider {
    private static volatile CompletableFuture<Void> reached = new CompletableFuture<>();
    private static volatile CompletableFuture<Void> opened =
        CompletableFuture.completedFuture(null);

    static void shut() {
      reached = new CompletableFuture<>();
      opened = new CompletableFuture<>();
    }

    @Override
    public String newDataLocation(String name) {
      if (name.startsWith("00001-")) {
        reached.complete(null);
        opened.join();
      }
      return table + "/data/" + name;
    }

    @Override
    public String newDataLocation(PartitionSpec spec, StructLike partition, String name) {
      return newDataLocation(name);
    }
  }

  @BeforeAll
  static void start() throws Exception {
    cluster = Cluster.start();
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @BeforeEach
  void createTarget() {
    ScriptedSource.reset();
    create(
        "target",
        PAIRS,
        spec -> spec,
        Map.of("write.location-provider.impl", Gate.class.getName()));
  }

  @AfterEach
  void cancelWhatAFailedTestLeft() throws Exception {
    Gate.opened.complete(null);
    cluster.listJobs().get().forEach(left -> cluster.cancelJob(left.getJobId()));
  }

  @SuppressWarnings("deprecation")
  private StreamExecutionEnvironment plan(Sink sink, int parallelism) {
    var environment = Cluster.environment(parallelism, Duration.ofDays(1000));
    environment.configure(settings);
    DataStream<RowData> rows =
        environment.addSource(
            new ScriptedSource(), InternalTypeInfo.of(FlinkSchemaUtil.convert(PAIRS)));
    List<String> keys = isUpsert ? List.of("id") : List.of();
    switch (sink) {
      case CLASSIC ->
          SeracFlinkSink.forRowData(rows)
              .tableLoader(loaderOf("target"))
              .equalityFieldColumns(keys)
              .upsert(isUpsert)
              .append();
      case NEW ->
          SeracSink.forRowData(rows)
              .tableLoader(loaderOf("target"))
              .equalityFieldColumns(keys)
              .upsert(isUpsert)
              .append();
      case DYNAMIC ->
          SeracDynamicSink.forInput(rows)
              .catalogLoader(loader)
              .generator((row, out) -> out.collect(toTarget(row, keys)))
              .append();
      default -> insert(rows, sink);
    }
    return environment;
  }

  /** Without keys, half of the rows take each of the sink's two writers. */
  private static DynamicRecord toTarget(RowData row, List<String> keys) {
    boolean isShuffled = !keys.isEmpty() || row.getLong(0) % 2 == 0;
    var record =
        new DynamicRecord(
            TableIdentifier.of("db", "target"),
            "main",
            PAIRS,
            row,
            PartitionSpec.unpartitioned(),
            isShuffled ? DistributionMode.HASH : null,
            2);
    record.setEqualityFields(Set.copyOf(keys));
    record.setUpsertMode(!keys.isEmpty());
    return record;
  }

  private void insert(DataStream<RowData> rows, Sink sink) {
    var session = StreamTableEnvironment.create(rows.getExecutionEnvironment());
    String options = "'catalog-type'='hadoop', 'warehouse'='%s'".formatted(folder);
    if (sink == Sink.SQL_CATALOG) {
      session.executeSql("CREATE CATALOG lake WITH ('type'='serac', %s)".formatted(options));
      session.executeSql("USE lake.db");
    } else {
      session.getConfig().set("table.exec.iceberg.use-v2-sink", "true");
      session.executeSql(
          """
          CREATE TABLE target (id BIGINT NOT NULL, text STRING)
          WITH ('connector'='serac', 'catalog-name'='lake', 'catalog-database'='db', %s)"""
              .formatted(options));
    }
    session
        .createStatementSet()
        .addInsert("target", session.fromDataStream(rows))
        .attachAsDataStream();
  }

  private void submit(Sink sink, String savepoint) throws Exception {
    job = Cluster.submit(cluster, plan(sink, 2), savepoint);
    await("the job runs", () -> Cluster.isAllRunning(cluster, job));
  }

  /** Adds ten rows to a split. */
  private void add(int split, long firstId, String text) {
    LongStream.range(firstId, firstId + 10).forEach(id -> expected.put(id, id + "=" + text));
    ScriptedSource.SPLITS
        .get(split)
        .addAll(LongStream.range(firstId, firstId + 10).mapToObj(id -> pair(id, text)).toList());
  }

  private void emit(int split, long firstId, String text) throws InterruptedException {
    int before = ScriptedSource.EMITTED.get();
    add(split, firstId, text);
    await("the rows are emitted", () -> ScriptedSource.EMITTED.get() == before + 10);
  }

  private void commitTwice() throws Exception {
    for (int split = 0; split < 2; split++) {
      emit(split, 100 + 10 * split, "early");
      cluster.triggerCheckpoint(job).get();
      await("the rows are committed", () -> committed().size() == expected.size());
    }
  }

  /** A task that has ended stays until it has been in a checkpoint. */
  private void endFirstSplit() throws InterruptedException {
    ScriptedSource.ENDED.add(0);
    await(
        "a source is gone",
        () -> {
          cluster.triggerCheckpoint(job).exceptionally(declined -> null).join();
          var tasks = cluster.getArchivedExecutionGraph(job).join().getVerticesTopologically();
          return tasks.iterator().next().getTaskVertices()[0].getExecutionState()
              == ExecutionState.FINISHED;
        });
  }

  private CompletableFuture<String> stopWithSavepoint() {
    String parent = folder.resolve("savepoints").toUri().toString();
    return cluster.stopWithSavepoint(job, parent, false, SavepointFormatType.CANONICAL);
  }

  private List<String> committed() {
    return pairs(load("target"), "main");
  }

  private void assertEndsWithEachRowOnce(Boolean... areFilesNative) throws Exception {
    ScriptedSource.ENDED.addAll(List.of(0, 1));
    Cluster.finish(cluster, job);
    assertNull(ScriptedSource.FAILURE.get());
    assertEquals(expected.values().stream().sorted().toList(), committed());
    assertEquals(Set.of(areFilesNative), nativeFiles(load("target"), "main"));
  }

  @ParameterizedTest
  @CsvSource({"CLASSIC, parquet", "CLASSIC, avro", "SQL_CATALOG, parquet", "NEW, parquet"})
  void writersEndACheckpointApart(Sink sink, String format) throws Exception {
    load("target").updateProperties().set("write.format.default", format).commit();
    settings.setString("serac.strict", "" + format.equals("parquet"));
    submit(sink, null);
    add(0, 0, "first");
    endFirstSplit();
    add(1, 10, "second");
    assertEndsWithEachRowOnce(!format.equals("avro"));
  }

  @ParameterizedTest
  @CsvSource({
    "NEW, LAST_ROW",
    "DYNAMIC, LAST_ROW",
    "SQL_CONNECTOR_V2, LAST_ROW",
    "CLASSIC, SNAPSHOT",
    "NEW, SNAPSHOT",
    "CLASSIC, COMPLETION",
    "DYNAMIC, COMPLETION"
  })
  void aJobFailsAtItsEnd(Sink sink, Moment failure) throws Exception {
    submit(sink, null);
    commitTwice();
    emit(0, 0, "late");
    emit(1, 10, "late");
    ScriptedSource.FAILURE.set(failure);
    if (failure == Moment.LAST_ROW) {
      await("the job fails", () -> ScriptedSource.FAILURE.get() == null);
    }
    assertEndsWithEachRowOnce(true);
  }

  /** The savepoint aborts a checkpoint that only the writers have seen. */
  @ParameterizedTest
  @EnumSource(names = {"CLASSIC", "NEW", "DYNAMIC"})
  void upsertsStopDuringACheckpointAndGoOnInStock(Sink sink) throws Exception {
    isUpsert = true;
    submit(sink, null);
    Gate.shut();
    emit(0, 0, "old");
    int snapshots = ScriptedSource.SNAPSHOTS.get();
    cluster.triggerCheckpoint(job);
    await("a writer flushes", Gate.reached::isDone);
    emit(0, 0, "new");
    CompletableFuture<String> savepoint = stopWithSavepoint();
    await("the savepoint begins", () -> ScriptedSource.SNAPSHOTS.get() == snapshots + 4);
    Gate.opened.complete(null);
    savepoint.get();
    Cluster.finish(cluster, job);
    assertEquals(List.copyOf(expected.values()), committed());

    settings.setString("serac.enabled", "false");
    submit(sink, savepoint.get());
    add(0, 5, "newest");
    assertEndsWithEachRowOnce(true, false);
  }

  @Test
  void aDrainedJobCommitsWithItsSavepoint() throws Exception {
    submit(Sink.CLASSIC, null);
    emit(0, 0, "last");
    cluster
        .stopWithSavepoint(job, folder.toUri().toString(), true, SavepointFormatType.CANONICAL)
        .get();
    assertEndsWithEachRowOnce(true);
  }

  @Test
  void withoutAlignmentAWriterGetsACheckpointAhead() throws Exception {
    settings.setString("execution.checkpointing.mode", "AT_LEAST_ONCE");
    settings.setString("execution.checkpointing.max-concurrent-checkpoints", "2");
    submit(Sink.CLASSIC, null);
    Gate.shut();
    emit(1, 0, "slow");
    int snapshots = ScriptedSource.SNAPSHOTS.get();
    cluster.triggerCheckpoint(job);
    await(
        "a writer flushes",
        () -> Gate.reached.isDone() && ScriptedSource.SNAPSHOTS.get() == snapshots + 1);
    emit(0, 10, "fast");
    CompletableFuture<String> second = cluster.triggerCheckpoint(job);
    await("the other flushes again", () -> ScriptedSource.SNAPSHOTS.get() == snapshots + 2);
    Gate.opened.complete(null);
    second.get();
    assertEndsWithEachRowOnce(true);
  }

  /** The second restore finds the last files of stock's first writer already committed. */
  @ParameterizedTest
  @EnumSource(names = {"CLASSIC", "NEW", "DYNAMIC"})
  void stocksSavepointWithAnEndedWriterIsRestoredTwice(Sink sink) throws Exception {
    settings.setString("serac.enabled", "false");
    submit(sink, null);
    commitTwice();
    add(0, 0, "first");
    endFirstSplit();
    String savepoint = stopWithSavepoint().get();
    Cluster.finish(cluster, job);

    settings.setString("serac.enabled", "true");
    submit(sink, savepoint);
    emit(1, 10, "second");
    ScriptedSource.FAILURE.set(Moment.LAST_ROW);
    await("the job fails", () -> ScriptedSource.FAILURE.get() == null);
    assertEndsWithEachRowOnce(true, false);
  }

  @ParameterizedTest
  @CsvSource({
    "execution.checkpointing.checkpoints-after-tasks-finish, false",
    "execution.runtime-mode, BATCH"
  })
  void withNoFinalCheckpointTheEndCommits(String key, String value) throws Exception {
    settings.setString(key, value);
    var environment = Cluster.environment(2, Duration.ofDays(1000));
    environment.configure(settings);
    LongStream.range(0, 10).forEach(id -> expected.put(id, id + "=only"));
    var type = InternalTypeInfo.of(FlinkSchemaUtil.convert(PAIRS));
    SeracFlinkSink.forRowData(environment.fromSequence(0, 9).map(id -> pair(id, "only"), type))
        .tableLoader(loaderOf("target"))
        .append();
    job = Cluster.submit(cluster, environment, null);
    assertEndsWithEachRowOnce(true);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void operatorsKeepStocksIdsAndChains(int parallelism) {
    for (Sink sink : List.of(Sink.CLASSIC, Sink.NEW, Sink.DYNAMIC)) {
      settings.setString("serac.enabled", "false");
      List<String> stock = chains(plan(sink, parallelism));
      settings.setString("serac.enabled", "true");
      assertEquals(stock, chains(plan(sink, parallelism)));
    }
  }

  private static List<String> chains(StreamExecutionEnvironment environment) {
    List<String> chains = new ArrayList<>();
    for (var task : environment.getStreamGraph().getJobGraph().getVertices()) {
      chains.add(
          task.getOperatorIDs().stream()
              .map(id -> id.getGeneratedOperatorID())
              .toList()
              .toString());
    }
    return chains.stream().sorted().toList();
  }

  @Test
  void noBarrierOvertakesFilesOnTheWayToTheCommitter() {
    StreamGraph graph = plan(Sink.CLASSIC, 2).getStreamGraph();
    List<StreamEdge> edges =
        graph.getStreamNodes().stream()
            .filter(node -> node.getOperatorName().equals("IcebergFilesCommitter"))
            .flatMap(node -> node.getInEdges().stream())
            .toList();
    assertEquals(1, edges.size());
    assertFalse(edges.get(0).getPartitioner().isSupportsUnalignedCheckpoint());
  }
}
