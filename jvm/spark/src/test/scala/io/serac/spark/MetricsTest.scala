package io.serac.spark

import org.junit.jupiter.api.{Test, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}

import io.serac.spark.support.{Answer, Checks, Outcome, TestSession}

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MetricsTest {
  private val spark = TestSession.fresh()
  TestSession.setUp(
    spark,
    """CREATE TABLE groups USING iceberg TBLPROPERTIES (
      'write.parquet.row-group-size-bytes' = '16384',
      'write.parquet.bloom-filter-enabled.column.scattered' = 'true',
      'write.parquet.bloom-filter-max-bytes' = '8192')
      AS SELECT id, id * 7919 % 40000 * 2 scattered, id % 10 digit, if(id % 2 = 0, 'a', 'z') tag
      FROM range(0, 40000, 1, 1)""",
    """CREATE TABLE pages USING iceberg TBLPROPERTIES ('write.parquet.page-row-limit' = '500')
      AS SELECT id FROM range(0, 40000, 1, 1)""",
    """CREATE TABLE parts USING iceberg PARTITIONED BY (part)
      AS SELECT id, int(id % 8) part FROM range(0, 800, 1, 1)""",
    "CREATE TABLE chosen USING iceberg AS SELECT int(id) pick, id * 3 triple FROM range(0, 8, 1, 1)"
  )

  private def run(sql: String, settings: (String, String)*) =
    Checks.nativeLikeStock(spark, sql, settings: _*)

  private def total(answer: Answer, node: String, metric: String): Long =
    answer.named(node).map(_.metrics(metric).value).sum

  private def pruned(sql: String, settings: (String, String)*): Long =
    total(run(sql, settings: _*), "SeracScan", "prunedRows")

  @Test
  def conditionsOnFieldsOfStructsPruneAndOtherFieldsAreNotRead(): Unit = {
    TestSession.setUp(
      spark,
      """CREATE TABLE nested USING iceberg TBLPROPERTIES ('write.parquet.page-row-limit' = '500')
        AS SELECT named_struct('id', id, 'wide', sha2(string(id), 256)) s FROM range(0, 9000, 1, 1)"""
    )
    assertTrue(pruned("SELECT s.wide FROM nested WHERE s.id = 4321") >= 8000)
    def bytes(field: String) =
      total(run(s"SELECT count(DISTINCT s.$field) FROM nested"), "SeracScan", "outputBytes")
    assertTrue(bytes("id") * 4 < bytes("wide"))
  }

  @Test
  def everyNodeReportsRowsBytesAndTime(): Unit = {
    val answer =
      run("SELECT triple, sum(id) FROM groups JOIN chosen ON digit = pick GROUP BY 1 ORDER BY 2")
    for (kind <- Seq("Scan", "BroadcastHashJoin", "HashAggregate", "Exchange", "Sort")) {
      for (metric <- Seq("numOutputRows", "outputBytes", "nativeTime")) {
        assertTrue(total(answer, s"Serac$kind", metric) > 0, s"$metric of $kind")
      }
    }
    assertEquals(32000L, total(answer, "SeracBroadcastHashJoin", "numOutputRows"))
    assertEquals(8L, total(answer, "SeracSort", "numOutputRows"))
  }

  @Test
  def aScanSaysWhatItLeftOut(): Unit = {
    def ofScans(sql: String, metric: String) = total(run(sql), "SeracScan", metric)
    assertEquals(7L, ofScans("SELECT sum(id) FROM parts WHERE part = 3", "prunedFiles"))
    assertEquals(0L, ofScans("SELECT sum(id) FROM groups WHERE id >= 0", "prunedRowGroups"))
    assertTrue(ofScans("SELECT sum(id) FROM groups WHERE id < 9", "prunedRowGroups") > 1)
    val join = "SELECT sum(id + triple) FROM groups JOIN chosen ON digit = triple WHERE triple < 6"
    val dropped = ofScans(join, "keyFilteredRows")
    assertTrue(dropped > 0 && dropped <= 32000, s"$dropped") // the inferred digit < 6 may go first
  }

  @Test
  def scansHaveIcebergsMetricsWithItsValues(): Unit = {
    TestSession.setUp(
      spark,
      """CREATE TABLE thinned USING iceberg PARTITIONED BY (part)
        TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')
        AS SELECT id, id % 2 part FROM range(0, 1000, 1, 1)""",
      "INSERT INTO thinned VALUES (5000, 7)",
      "DELETE FROM thinned WHERE id % 5 = 1"
    )
    val queries = Seq(
      "SELECT sum(id) FROM thinned" -> 200L,
      "SELECT sum(id) FROM thinned WHERE part = 1 AND id < 77" -> 100L,
      "SELECT count_if(_deleted) FROM thinned" -> 200L,
      "SELECT sum(id) FROM thinned WHERE part = 7" -> 0L
    )
    for ((sql, deletes) <- queries) {
      val stock = Checks.succeeded("stock", Outcome.of(spark, sql, TestSession.Stock))
      val expected = stock.named("BatchScan").head.metrics - "numOutputRows"
      val found = run(sql).named("SeracScan").head.metrics
      assertEquals((18, deletes), (expected.size, expected("numDeletes").value))
      for ((name, metric) <- expected) {
        assertEquals((metric.name, metric.metricType), (found(name).name, found(name).metricType))
        if (name != "totalPlanningDuration") {
          assertEquals(metric.value, found(name).value, s"$name of $sql")
        }
      }
    }
  }

  @Test
  def peakMemoryIsEachNodesOwn(): Unit = {
    val answer =
      run("SELECT id, scattered, repeat(tag, 500) text FROM groups SORT BY scattered, text")
    val text = 40000L * 500
    assertTrue(total(answer, "SeracSort", "peakMemory") >= text)
    val scan = total(answer, "SeracScan", "peakMemory")
    assertTrue(scan > 0 && scan < text / 2, s"$scan")
  }

  @Test
  def shufflesCountRowsAndNotBlocks(): Unit = {
    val answer = run("SELECT /*+ REPARTITION(3, id) */ id FROM parts")
    assertEquals(800L, total(answer, "SeracScan", "numOutputRows"))
    assertEquals(800L, total(answer, "SeracExchange", "numOutputRows"))
  }

  @Test
  def statisticsPruneRowGroups(): Unit = {
    assertEquals(0L, pruned("SELECT sum(id) FROM groups WHERE id >= 0"))
    assertTrue(pruned("SELECT sum(id) FROM groups WHERE id < 100") > 30000)
  }

  @Test
  def pageIndexesPrunePages(): Unit = {
    val sql = "SELECT sum(id) FROM pages WHERE id BETWEEN 20000 AND 20100"
    assertTrue(pruned(sql) > 30000)
    assertEquals(0L, pruned(sql, Settings.PagePruning.key -> "false"))
  }

  @Test
  def dictionariesPruneRowGroups(): Unit = {
    val sql = "SELECT sum(id) FROM groups WHERE tag = 'm'"
    assertEquals(40000L, pruned(sql))
    assertEquals(0L, pruned(sql, Settings.DictionaryPruning.key -> "false"))
  }

  @Test
  def bloomFiltersPruneRowGroups(): Unit = {
    val sql = "SELECT sum(id) FROM groups WHERE scattered = 40001"
    assertTrue(pruned(sql) > 30000)
    assertEquals(0L, pruned(sql, Settings.BloomFilterPruning.key -> "false"))
  }

  @Test
  def runtimeFiltersPruneRowGroups(): Unit = {
    val sql = "SELECT sum(digit) FROM groups JOIN chosen ON id = triple"
    assertTrue(pruned(sql) > 30000)
    assertEquals(0L, pruned(sql, Settings.RuntimeFilters.key -> "false"))
  }

  @Test
  def partitionFiltersPruneFiles(): Unit = {
    assertEquals(8L, total(run("SELECT sum(id) FROM parts"), "SeracScan", "numFiles"))
    assertEquals(
      2L,
      total(run("SELECT sum(id) FROM parts WHERE part < 2"), "SeracScan", "numFiles"))
  }

  @Test
  def dynamicPartitionPruningPrunesFiles(): Unit =
    for (adaptive <- Seq("true", "false")) {
      val answer = run(
        "SELECT sum(id) FROM parts JOIN chosen ON part = pick WHERE triple = 9",
        "spark.sql.adaptive.enabled" -> adaptive,
        Settings.RuntimeFilters.key -> "false")
      val scans = answer.named("SeracScan").filter(_.output.exists(_.name == "part"))
      assertEquals(Seq(1L), scans.map(_.metrics("numFiles").value), s"adaptive: $adaptive")
    }
}
