package io.serac.spark

import org.apache.spark.sql.DataFrame
import org.junit.jupiter.api.{Test, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}

import io.serac.spark.support.{Checks, TestSession}

/** The options of Iceberg's reader choose the same rows and tasks as on stock. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ReadOptionsTest {
  private val spark = TestSession.fresh()
  TestSession.setUp(
    spark,
    "CREATE TABLE t USING iceberg AS SELECT id FROM range(0, 40, 1, 4)",
    "INSERT INTO t SELECT id FROM range(100, 140, 1, 4)",
    "INSERT INTO t SELECT id FROM range(200, 240, 1, 4)"
  )
  private val snapshots = TestSession.withSettings(spark, TestSession.Stock) {
    spark.sql("SELECT snapshot_id FROM ice.db.t.snapshots ORDER BY committed_at")
      .collect().map(_.getLong(0).toString)
  }

  private def read(table: String, options: (String, String)*): DataFrame =
    spark.read.options(options.toMap).table(s"ice.db.$table")

  private def range(from: Int, to: Int) =
    Seq("start-snapshot-id" -> snapshots(from), "end-snapshot-id" -> snapshots(to))

  @Test
  def scansOfDifferentSnapshotsStayApart(): Unit = {
    val reads = Seq(
      read("t", range(0, 1): _*),
      read("t", range(0, 2): _*),
      read("t", "versionAsOf" -> snapshots(0)),
      read("t.changes", range(1, 2): _*)
    )
    reads.map(_.groupBy("id").count()).reduce(_.union(_)).createOrReplaceTempView("counts")
    assertEquals(200, Checks.nativeLikeStock(spark, "SELECT * FROM counts").rows.size)
  }

  @Test
  def tasksPreferTheHostsOfTheirBlocks(): Unit =
    TestSession.withSettings(spark, TestSession.Strict) {
      def hosts(options: (String, String)*) = {
        val scan = read("t", options: _*).queryExecution.executedPlan.collectLeaves().head
        assertEquals("SeracScan", scan.nodeName)
        val rdd = scan.executeColumnar()
        rdd.preferredLocations(rdd.partitions.head).toList
      }
      assertEquals(Nil, hosts())
      assertEquals(List("localhost"), hosts("locality" -> "true"))
    }

  @Test
  def aUsersSplittingBeatsTaskSizing(): Unit = {
    def tasks(engine: Map[String, String], options: (String, String)*) =
      TestSession.withSettings(
        spark,
        engine)(read("t", options: _*).queryExecution.toRdd.getNumPartitions)
    assertTrue(tasks(TestSession.Strict) < tasks(TestSession.Stock))
    for (option <-
        Seq("split-size" -> "8388608", "file-open-cost" -> "67108864", "lookback" -> "1")) {
      assertTrue(tasks(TestSession.Stock, option) > 1)
      assertEquals(tasks(TestSession.Stock, option), tasks(TestSession.Strict, option), option._1)
    }
  }
}
