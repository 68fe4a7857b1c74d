package io.serac.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.table.data.GenericRowData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Native operators against Flink's, on random changelogs. SERAC_SEEDS=20 tries more of them. */
class OperatorsTest extends StreamTest {
  private static final String TINY_CACHE = "serac.operators.cache.size=24 kb";

  static IntStream seeds() {
    return IntStream.rangeClosed(
        1, Integer.parseInt(System.getenv().getOrDefault("SERAC_SEEDS", "1")));
  }

  /** Windows that close together come in no fixed order. */
  private static List<String> inFixedOrder(String name, List<String> changes) {
    return name.contains("window") ? changes.stream().sorted().toList() : changes;
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void oneInputGivesTheSameChanges(int seed) throws Exception {
    fill(seed, 5000, 9);
    Map<String, String> queries = queries("one-input");
    String backend = "state.backend.type=" + (seed % 2 == 0 ? "rocksdb" : "hashmap");
    var expected = new Job(false, 1, backend).run(queries);
    assertSame(expected, new Job(true, 1, backend).run(queries), OperatorsTest::inFixedOrder);
    var spread =
        new Job(
            true,
            3,
            backend,
            TINY_CACHE,
            "pipeline.object-reuse=true",
            "pipeline.max-parallelism=7");
    assertSame(
        expected,
        spread.run(queries),
        (name, changes) ->
            name.contains("stamped") ? List.of("") : finalTable(name, changes, true));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void joinsLeaveTheSameTables(int seed) throws Exception {
    fill(seed, 800, 0);
    Map<String, String> queries = queries("joins");
    var expected = new Job(false, 1).run(queries);
    for (Job job : List.of(new Job(true, 1), new Job(true, 2, TINY_CACHE))) {
      assertSame(expected, job.run(queries), (name, changes) -> finalTable(name, changes, true));
    }
  }

  @Test
  void windowsInOnePhaseDropTheSameRows() throws Exception {
    fill(1, 3000, 9);
    Map<String, String> queries = queries("one-input");
    queries.keySet().removeIf(name -> !name.contains("window"));
    String[] settings = {
      "table.optimizer.agg-phase-strategy=ONE_PHASE",
      "pipeline.operator-chaining.enabled=false",
      TINY_CACHE
    };
    Cluster.COUNTERS.clear();
    var expected = new Job(false, 1, settings).run(queries);
    long late = Cluster.total("numLateRecordsDropped");
    long rows = Cluster.total("numRecordsOut");
    Cluster.COUNTERS.clear();
    assertSame(expected, new Job(true, 1, settings).run(queries), OperatorsTest::inFixedOrder);
    assertTrue(late > 100);
    assertEquals(late, Cluster.total("numLateRecordsDropped"));
    assertEquals(rows, Cluster.total("numRecordsOut"));
  }

  @Test
  void aTaskThatMeetsAnOddValueGoesOnInFlink() throws Exception {
    fill(1, 1000, 0);
    ((GenericRowData) ScriptedTables.INPUTS.get("events").get(500)).setField(4, -0.0);
    Map<String, String> queries =
        Map.of(
            "distinct", "SELECT g, COUNT(DISTINCT d), SUM(v) FROM events GROUP BY g",
            "top",
                "SELECT id, d FROM (SELECT id, d, ROW_NUMBER() OVER (PARTITION BY f ORDER BY d) n FROM events) WHERE n <= 300");
    var expected = new Job(false, 1, "scripted").run(queries);
    String log =
        logOf(
            () ->
                assertSame(
                    expected,
                    new Job(true, 1, "scripted", "serac.strict=false").run(queries),
                    (name, changes) -> changes));
    assertTrue(log.matches("(?s).*a task of SeracGroupAggregate.{1,8} runs in Flink.*"), log);
    assertTrue(log.contains("a task of SeracRank"), log);
  }

  @Test
  void stateExpires() throws Exception {
    ScriptedTables.INPUTS.put("events", events(new Random(1), 100, 0));
    ScriptedTables.reset(50);
    JobID job =
        new Job(true, 1, "scripted", "table.exec.state.ttl=400 ms")
            .submit(Map.of("count", "SELECT COUNT(*) FROM events"), null);
    await(
        "half has arrived",
        () -> ScriptedTables.RECEIVED.get() >= 50 && ScriptedTables.hasEmittedAllAllowed());
    Thread.sleep(1500);
    assertTrue(
        finish(job).get("count").stream().filter(change -> change.startsWith("+I")).count() >= 2);
  }

  @Test
  void explainSaysWhatIsNativeAndWhyNot() throws Exception {
    fill(1, 10, 0);
    String query = "SELECT g, MD5(MAX(t)) FROM plain WHERE v + 1 > k GROUP BY g";
    Job job = new Job(true, 1, "serac.strcit=false");
    job.session.executeSql("UNLOAD MODULE serac");
    String log = logOf(() -> job.session.explainSql(query));
    assertTrue(log.contains("Serac ignores the setting serac.strcit"), log);
    for (String plan :
        List.of(job.session.explainSql(query), job.statements(Map.of("a", query)).explain())) {
      for (String line :
          List.of(
              "SeracTableSourceScan(",
              "SeracCalc(",
              "SeracGroupAggregate(",
              "[runs in Flink, because the engine lacks MD5(STRING)]")) {
        assertTrue(plan.contains(line), plan);
      }
    }
    assertFalse(
        job.session
            .explainSql("SELECT g, COUNT(*) FROM changes GROUP BY g")
            .contains("SeracGroupAggregate"));
    job.session.getConfig().set("serac.operators.enabled", "false");
    assertFalse(job.session.explainSql(query).contains("SeracCalc"));
    assertFails(
        "runs in Flink, because the engine lacks MD5",
        () -> new Job(true, 1).run(Map.of("a", query)));
  }
}
