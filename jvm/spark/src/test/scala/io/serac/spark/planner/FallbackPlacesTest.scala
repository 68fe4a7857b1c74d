package io.serac.spark.planner

import scala.jdk.CollectionConverters._

import org.junit.jupiter.api.{DynamicTest, Test, TestFactory, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}

import io.serac.spark.Settings
import io.serac.spark.support.{Answer, Checks, Outcome, TestSession}

/**
 * Faults gather where native and JVM nodes meet, so each kind of fallback is tried in each place.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FallbackPlacesTest {
  private val spark = TestSession.fresh()
  spark.udf.register("same", (value: Long) => value)
  spark.conf.set(Settings.DisabledOperators.key, "Window")
  TestSession.setUp(
    spark,
    """CREATE TABLE facts USING iceberg PARTITIONED BY (p)
      AS SELECT id % 4 p, id v FROM range(0, 400, 1, 1)""",
    "CREATE TABLE dim USING iceberg AS SELECT id p, id % 2 flag FROM range(0, 4, 1, 1)",
    "CREATE TABLE orc USING iceberg TBLPROPERTIES ('write.format.default' = 'orc') AS FROM dim"
  )

  /** Each gives the partitions 1 and 3, through a filter that Spark takes for selective. */
  private val Kinds = Seq(
    "a function in a filter" -> "SELECT p FROM dim WHERE flag = 1 AND same(p) > 0",
    "a function in a projection" -> "SELECT same(p) p FROM dim WHERE flag = 1",
    "a scan" -> "SELECT p FROM orc WHERE flag = 1",
    "a metadata table" ->
      "SELECT partition.p FROM ice.db.facts.partitions WHERE partition.p % 2 = 1",
    "an operator above a shuffle" ->
      "SELECT p FROM (SELECT p, max(flag) OVER (PARTITION BY p) m FROM dim) WHERE m = 1"
  )

  private val Places = Seq(
    "SELECT sum(v) FROM facts JOIN side USING (p)",
    "SELECT /*+ BROADCAST(facts) */ sum(v) FROM facts JOIN side USING (p)",
    "SELECT /*+ MERGE(side) */ sum(v) FROM side LEFT JOIN facts USING (p)",
    "SELECT sum(v) FROM facts WHERE p = (SELECT max(p) FROM side) OR p NOT IN (SELECT p FROM side)",
    """SELECT sum(a.v + b.v) FROM (SELECT * FROM facts JOIN side USING (p)) a
      JOIN (SELECT * FROM facts JOIN side USING (p)) b USING (v)"""
  )

  private val Planners =
    Seq("true", "false").map(adaptive => Map("spark.sql.adaptive.enabled" -> adaptive))

  @TestFactory
  def kinds(): java.util.List[DynamicTest] = Kinds.map { case (name, side) =>
    DynamicTest.dynamicTest(name, () => { queries(side); writes(side) })
  }.asJava

  private def queries(side: String): Unit = Places.foreach { place =>
    val sql = s"WITH side AS ($side) $place"
    val stock = Checks.succeeded("stock", Outcome.of(spark, sql, TestSession.Stock))
    Planners.foreach { planner =>
      val serac = onSerac(sql, planner)
      Checks.sameAnswer(sql, stock, serac)
      Checks.native(serac)
    }
  }

  private def writes(side: String): Unit = Planners.foreach { planner =>
    TestSession.setUp(
      spark,
      "CREATE OR REPLACE TABLE target USING iceberg PARTITIONED BY (p) AS FROM facts")
    onSerac(s"MERGE INTO target t USING ($side) s ON t.p = s.p WHEN MATCHED THEN DELETE", planner)
    onSerac(s"INSERT INTO target SELECT p, 0 FROM facts JOIN ($side) USING (p)", planner)
    val totals = Outcome.of(spark, "SELECT count(*), sum(v) FROM target", TestSession.Stock)
    assertEquals("[400,39800]", Checks.succeeded("stock", totals).rows.mkString)
  }

  private def onSerac(sql: String, settings: Map[String, String]): Answer =
    Checks.succeeded(s"Serac, on $sql,", Outcome.of(spark, sql, TestSession.Lenient ++ settings))

  @Test
  def aFallbackStillPrunesPartitionsFromTheJoinsBroadcast(): Unit = for {
    planner <- Planners
    (_, side) <- Seq(Kinds.head, Kinds(2))
  } {
    val answer = onSerac(s"WITH side AS ($side) ${Places.head}", planner)
    val counts = Seq("SubqueryBroadcast", "ReusedExchange").map(answer.named(_).size)
    assertTrue(counts.forall(_ > 0), answer.planText)
  }

  /** Spark's own hash join cannot spill. */
  @Test
  def aHashJoinThatStaysInSparkIsAMergeJoinAgain(): Unit = Planners.foreach { planner =>
    val settings = planner + ("spark.sql.autoBroadcastJoinThreshold" -> "-1")
    val sql =
      "SELECT v FROM (SELECT v FROM facts JOIN dim USING (p)) TABLESAMPLE (100 PERCENT)"
    val answer = onSerac(sql, settings)
    assertEquals((1, 400), (answer.named("SortMergeJoin").size, answer.rows.size), answer.planText)
  }
}
