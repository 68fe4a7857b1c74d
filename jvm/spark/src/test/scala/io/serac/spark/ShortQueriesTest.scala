package io.serac.spark

import org.apache.spark.scheduler.{SparkListenerJobStart, SparkListenerTaskEnd}
import org.apache.spark.shuffle.serac.Drivers
import org.apache.spark.sql.serac.Events
import org.junit.jupiter.api.{Test, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}

import io.serac.spark.support.{Checks, TestSession}

/** The jobs that small tables, queries and results are spared, and where they must not be. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ShortQueriesTest {
  private val Planner = TestSession.Partitions -> TestSession.Unset
  private val Star =
    "SELECT tag, sum(v) FROM large JOIN kinds ON kind = k WHERE tag < 3 GROUP BY tag ORDER BY tag"

  private val spark = TestSession.fresh()
  spark.udf.register("same", (value: Long) => value)
  TestSession.setUp(
    spark,
    "CREATE TABLE large USING iceberg AS SELECT id % 1000 kind, id v FROM range(0, 4000000, 1, 2)",
    "CREATE TABLE small USING iceberg AS SELECT id % 1000 kind, id v FROM range(0, 9000, 1, 3)",
    "CREATE TABLE kinds USING iceberg AS SELECT id k, id % 100 tag FROM range(0, 1000, 1, 1)",
    "CREATE TABLE parts USING iceberg PARTITIONED BY (kind) AS SELECT id % 40 kind, id v FROM range(800)"
  )

  /** The jobs and the tasks that a query takes, once its answer has agreed with stock's. */
  private def work(sql: String, settings: (String, String)*): (Int, Int) = {
    Checks.nativeLikeStock(spark, sql, settings: _*)
    val events = TestSession.withSettings(spark, TestSession.Strict ++ settings) {
      Events.during(spark)(spark.sql(sql).collect(): Unit)
    }
    (
      events.count(_.isInstanceOf[SparkListenerJobStart]),
      events.count(_.isInstanceOf[SparkListenerTaskEnd]))
  }

  @Test
  def aSmallQueryIsOneTask(): Unit = for (sql <- Seq(
      Star.replace("large", "small"),
      "SELECT count(*), sum(a.v) FROM small a FULL JOIN small b ON a.v = b.kind + 5000",
      "SELECT kind % 3, v % 2, count(DISTINCT v) FROM small GROUP BY CUBE (kind % 3, v % 2)",
      "SELECT k, rank() OVER (PARTITION BY tag ORDER BY k) FROM (SELECT * FROM kinds UNION SELECT * FROM small)",
      "SELECT * FROM small WHERE kind NOT IN (SELECT tag FROM kinds) ORDER BY v DESC LIMIT 5"
    )) {
    assertEquals((1, 1), work(sql, Planner), sql)
    assertTrue(work(sql, Planner, Settings.ShortQueries.key -> "false")._2 > 1, sql)
  }

  @Test
  def aStarJoinIsOneJob(): Unit = {
    assertEquals(1, work(Star, Planner)._1)
    val scans = Checks.nativeLikeStock(spark, Star, Planner).named("SeracScan")
    assertTrue(scans.map(_.metrics("keyFilteredRows").value).sum > 3000000)
    assertTrue(work(Star, Planner, Settings.ShortQueries.key -> "false")._1 >= 3)
  }

  @Test
  def aSideIsRightWhereItCannotBeShared(): Unit =
    assertEquals(1, work(Star, Planner, Settings.SharedTables.key -> "false")._1)

  @Test
  def aSideThatExecutorsCouldDisagreeOnRunsOnce(): Unit = for (side <- Seq(
      "(SELECT k FROM kinds LIMIT 1000)",
      "(SELECT first(k) k FROM kinds GROUP BY k, tag)",
      "(SELECT sum(double(k)) k FROM kinds GROUP BY tag)")) {
    val sql = s"SELECT count(*) FROM large JOIN $side ON kind = k"
    val inline = Checks.nativeLikeStock(spark, sql, Planner).named("SeracInlineBroadcast")
    assertEquals(Nil, inline.flatMap(_.collectLeaves()).filter(_.nodeName == "SeracScan"), sql)
  }

  @Test
  def workThatFilesSayNothingOfKeepsItsTasks(): Unit = {
    val sql = "SELECT n, count(*) FROM kinds LATERAL VIEW explode(sequence(0, k)) AS n GROUP BY n"
    assertTrue(Checks.nativeLikeStock(spark, sql, Planner).named("SeracExchange").nonEmpty)
  }

  @Test
  def aSideStillPrunesPartitions(): Unit = {
    val sql =
      "SELECT /*+ BROADCAST(s) */ sum(p.v) FROM parts p JOIN (SELECT k FROM kinds JOIN small ON k = v " +
        "WHERE tag = 3 AND kind < 50) s ON kind = k"
    val scans = Checks.nativeLikeStock(spark, sql, Planner).named("SeracScan")
    assertEquals(39, scans.map(_.metrics("prunedFiles").value).sum)
  }

  @Test
  def aShuffleThatWasCleanedUpRunsAgain(): Unit =
    TestSession.withSettings(spark, TestSession.Strict + Planner) {
      val query = spark.sql(Star)
      val first = query.collect().toSeq
      Drivers.cleanUpShuffles(spark.sparkContext)
      assertEquals(3, first.size)
      assertEquals(first, query.collect().toSeq)
    }

  @Test
  def theDriverRunsNoUdfAndLeavesErrorsAndLargeResultsToAJob(): Unit = {
    def jobs(sql: String) = TestSession.withSettings(spark, TestSession.Lenient) {
      Events.during(spark)(scala.util.Try(spark.sql(sql).collect()): Unit)
        .count(_.isInstanceOf[SparkListenerJobStart])
    }
    assertEquals(1, jobs("SELECT sum(v) FROM large"))
    assertEquals(2, jobs("SELECT same(sum(v)) FROM large"))
    assertEquals(2, jobs("SELECT 1 DIV min(v) FROM large"))
    assertEquals(2, jobs("SELECT repeat(string(max(v)), 3000000) FROM large"))
  }
}
