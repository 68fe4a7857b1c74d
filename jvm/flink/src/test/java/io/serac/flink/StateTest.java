package io.serac.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.OperatorIDPair;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The state of native operators through failures, rescaling, and savepoints to and from stock. */
class StateTest extends StreamTest {
  /** These have each kind of state between them. A run with more seeds takes all queries. */
  private static final Set<String> EACH_STATE =
      Set.of(
          "every aggregate",
          "distinct values",
          "retracted extremes",
          "retracted distinct values",
          "the first to arrive",
          "the top one",
          "the top few, with ties",
          "hopping windows",
          "cumulating windows",
          "session windows",
          "left, with a condition",
          "rows with a key of their own",
          "keyed by one side",
          "two aggregates",
          "keyed without an upsert key");

  private static Map<String, String> allQueries() throws IOException {
    Map<String, String> queries = queries("one-input");
    queries.putAll(queries("joins"));
    queries
        .keySet()
        .removeIf(
            name ->
                name.contains("stamped")
                    || OperatorsTest.seeds().count() == 1 && !EACH_STATE.contains(name));
    queries.replaceAll(
        (name, query) ->
            query.replaceAll(
                "\\bplain\\b",
                "(SELECT id, k, g, v, d, r, m, w, t, f, dt, CAST(ts AS TIMESTAMP(3)) ts, us FROM rows_)"));
    return queries;
  }

  private Job job(boolean isSerac, int parallelism, String... settings) {
    Job job =
        new Job(
            isSerac,
            parallelism,
            Stream.concat(Stream.of("scripted"), Stream.of(settings)).toArray(String[]::new));
    job.table("rows_", "", "'connector'='scripted', 'name'='events'");
    return job;
  }

  private static void awaitAllowed(JobID job) throws InterruptedException {
    await(
        "the sources are idle",
        () -> Cluster.isAllRunning(cluster, job) && ScriptedTables.hasEmittedAllAllowed());
  }

  private static List<String> table(String name, List<String> changes) {
    return finalTable(name, changes, false);
  }

  /** No row is late, since a restored job starts its watermarks again. */
  @ParameterizedTest
  @ValueSource(strings = {"hashmap", "rocksdb"})
  void savepointsGoToStockAndBack(String backend) throws Exception {
    fill(2, 700, 2);
    Map<String, String> queries = allQueries();
    var expected = job(false, 1).run(queries);
    String savepoint = null;
    int[] parallelisms = {1, 2, 1, 1};
    for (int stage = 0; stage < parallelisms.length; stage++) {
      ScriptedTables.reset(25 * stage + 25);
      JobID job =
          job(stage % 2 == 1, parallelisms[stage], "state.backend.type=" + backend)
              .submit(queries, savepoint);
      if (stage == parallelisms.length - 1) {
        assertSame(expected, finish(job), StateTest::table);
      } else {
        awaitAllowed(job);
        savepoint =
            cluster
                .stopWithSavepoint(
                    job, folder.toUri().toString(), false, SavepointFormatType.CANONICAL)
                .get();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void failuresLoseAndRepeatNothing(boolean isUnaligned) throws Exception {
    fill(3, 700, 2);
    Map<String, String> queries = allQueries();
    var expected = job(false, 1).run(queries);
    ScriptedTables.reset(0);
    JobID job =
        job(
                true,
                2,
                "execution.checkpointing.interval=1 h",
                "execution.checkpointing.unaligned.enabled=" + isUnaligned,
                "execution.checkpointing.dir=" + folder.toUri(),
                "serac.operators.cache.size=" + (isUnaligned ? "1 gb" : "24 kb"),
                "restart-strategy.type=fixed-delay",
                "restart-strategy.fixed-delay.attempts=100",
                "restart-strategy.fixed-delay.delay=0 s")
            .submit(queries, null);
    Random random = new Random(1);
    for (int round = 0; round < 2; round++) {
      awaitAllowed(job);
      ScriptedTables.percentAllowed += 20 + random.nextInt(10);
      Thread.sleep(random.nextInt(30));
      cluster.triggerCheckpoint(job).get();
      ScriptedTables.percentAllowed += 10;
      Thread.sleep(random.nextInt(100));
      long restarts = restarts(job);
      ScriptedTables.failures++;
      await("the job restarts", () -> restarts(job) > restarts);
    }
    assertSame(expected, finish(job), StateTest::table);
  }

  private static long restarts(JobID job) {
    return StreamSupport.stream(
            cluster.getArchivedExecutionGraph(job).join().getAllExecutionVertices().spliterator(),
            false)
        .mapToInt(task -> task.getCurrentExecutionAttempt().getAttemptNumber())
        .min()
        .orElseThrow();
  }

  /** Otherwise the state of Iceberg's source and committer would not be found. */
  @Test
  void operatorsKeepTheirIds() throws Exception {
    fill(1, 10, 0);
    List<List<OperatorID>> ids = new ArrayList<>();
    for (boolean isSerac : List.of(false, true)) {
      Job job = new Job(isSerac, 2);
      job.session.executeSql(
          "CREATE CATALOG lake WITH ('type'='serac', 'catalog-type'='hadoop', 'warehouse'='"
              + folder
              + "')");
      job.session.executeSql(
          "CREATE TABLE IF NOT EXISTS lake.db.sums (n BIGINT, k INT, PRIMARY KEY (n) NOT ENFORCED)");
      job.session
          .createStatementSet()
          .addInsertSql(
              "INSERT INTO lake.db.sums SELECT COUNT(*), k FROM events WHERE v + k > 0 GROUP BY k")
          .attachAsDataStream();
      List<JobVertex> vertices =
          job.environment
              .getStreamGraph()
              .getJobGraph()
              .getVerticesSortedTopologicallyFromSources();
      assertEquals(
          isSerac, vertices.toString().contains("SeracSinkMaterializer"), vertices.toString());
      ids.add(
          vertices.stream()
              .flatMap(vertex -> vertex.getOperatorIDs().stream())
              .map(OperatorIDPair::getGeneratedOperatorID)
              .toList());
    }
    assertEquals(ids.get(0), ids.get(1));
  }

  @Test
  void aSourceOfBatchesResumesWithinItsFile() throws Exception {
    fill(4, 30_000, 2);
    Map<String, String> queries = Map.of("ids", "SELECT id + 1 n FROM plain WHERE id <> 7");
    Job failing =
        new Job(
            true,
            1,
            "execution.checkpointing.interval=20 ms",
            "restart-strategy.type=fixed-delay",
            "restart-strategy.fixed-delay.delay=0 s");
    ScriptedTables.reset(101);
    ScriptedTables.onRow =
        count -> {
          if (count == 20_000) {
            throw new IllegalStateException("the failure that the test asked for");
          }
          LockSupport.parkNanos(count < 20_000 && count % 20 == 0 ? 1_000_000 : 0);
        };
    List<String> rows = finish(failing.submit(queries, null)).get("ids");
    assertTrue(ScriptedTables.RECEIVED.get() < 49_000, "it started again from the first row");
    assertEquals(new Job(false, 1).run(queries).get("ids"), rows);
  }
}
