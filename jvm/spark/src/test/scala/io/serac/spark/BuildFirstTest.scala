package io.serac.spark

import org.junit.jupiter.api.{Test, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}

import io.serac.spark.stage.ExecutorState
import io.serac.spark.support.{Answer, Checks, TestSession}

/** What running a join's small side first saves, and the limits that it keeps to. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BuildFirstTest {
  private val Join = "SELECT sum(v) FROM facts JOIN kinds ON kind = k WHERE tag = 3"
  private val Threshold = "spark.sql.autoBroadcastJoinThreshold"

  /** Too small for Spark to broadcast on its estimate. */
  private val Late = Seq(Threshold -> "1", Settings.BroadcastBytes.key -> "1m")

  private val spark = TestSession.fresh()
  spark.conf.set(Settings.ShortQueries.key, "false") // which would leave these tables no stages

  TestSession.setUp(
    spark,
    "CREATE TABLE facts USING iceberg AS SELECT id % 1000 kind, id v FROM range(0, 20000, 1, 4)",
    "CREATE TABLE kinds USING iceberg AS SELECT id k, id % 100 tag FROM range(0, 1000, 1, 1)",
    "CREATE TABLE parts USING iceberg PARTITIONED BY (kind) AS SELECT id % 8 kind, id v FROM range(800)"
  )

  private def run(sql: String, settings: (String, String)*) =
    Checks.nativeLikeStock(spark, sql, settings: _*)

  private def total(answer: Answer, node: String, metric: String) =
    answer.named(node).map(_.metrics(metric).value).sum

  private def shuffledRows(settings: (String, String)*) =
    total(run(Join, settings: _*), "SeracExchange", "numOutputRows")

  @Test
  def aSmallSideSparesTheLargeOneItsShuffle(): Unit = {
    val unfiltered = Late :+ (Settings.RuntimeFilters.key -> "false")
    assertTrue(shuffledRows(unfiltered: _*) < 20)
    assertTrue(shuffledRows(unfiltered :+ (Settings.BuildFirst.key -> "false"): _*) > 20000)
    assertTrue(shuffledRows(unfiltered :+ (Settings.LargeBroadcasts.key -> "false"): _*) > 20000)
  }

  @Test
  def keysThinOutASideThatIsShuffled(): Unit = {
    val answer = run(Join, Threshold -> "-1")
    assertEquals(1, answer.named("SeracShuffledHashJoin").size)
    assertTrue(total(answer, "SeracExchange", "numOutputRows") < 220)
  }

  @Test
  def theUsersThresholdAndHintsStand(): Unit = {
    val hinted = Join.replace("SELECT", "SELECT /*+ MERGE(kinds) */")
    for (answer <- Seq(run(Join, Threshold -> "1"), run(hinted, Late: _*))) {
      assertEquals(Nil, answer.named("SeracBroadcastHashJoin"))
    }
  }

  @Test
  def keysSpareThePartitionsThatTheyRuleOutFromBeingOpened(): Unit = {
    val sql = "SELECT sum(v) FROM parts JOIN kinds ON kind = k WHERE k BETWEEN 0 AND 9 AND tag = 3"
    val noPruning = "spark.sql.optimizer.dynamicPartitionPruning.enabled" -> "false"
    def bytesRead(filters: Boolean) =
      run(sql, noPruning, Settings.RuntimeFilters.key -> s"$filters")
        .named("SeracScan")
        .filter(_.output.exists(_.name == "v"))
        .map(_.metrics("outputBytes").value)
        .sum
    assertTrue(bytesRead(true) * 4 < bytesRead(false))
  }

  @Test
  def tasksShareOneTableUntilItIsIdle(): Unit = {
    def objectsLeft(sharing: Boolean) = {
      ExecutorState.freeIdle()
      assertEquals(0, ExecutorState.objects.size)
      run(Join, Settings.SharedTables.key -> s"$sharing", Settings.RuntimeFilters.key -> "false")
      ExecutorState.objects.size
    }
    assertEquals(objectsLeft(sharing = false) + 1, objectsLeft(sharing = true))
  }

  @Test
  def partitionCountsFollowBytesUnlessTheUserChose(): Unit = {
    val sql = "SELECT kind, count(*) FROM facts GROUP BY kind"
    def partitions(answer: Answer) =
      answer.named("SeracExchange").map(_.outputPartitioning.numPartitions)
    val session = spark.newSession()
    session.conf.set(TestSession.Warehouse, spark.conf.get(TestSession.Warehouse))
    session.conf.set(Settings.ShortQueries.key, "false")
    session.sql("USE ice.db")
    assertEquals(Seq(4), partitions(Checks.nativeLikeStock(session, sql)))
    assertEquals(Seq(7), partitions(run(sql, "spark.sql.shuffle.partitions" -> "7")))
  }
}
