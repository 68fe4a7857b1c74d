package io.serac.spark

import org.apache.spark.sql.{DataFrame, Row, SparkSession}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.joins.SortMergeJoinExec
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.support.{Checks, Plans, TestSession}

/** What SQL alone cannot ask for. */
class OperatorsTest {
  private val spark: SparkSession = TestSession.fresh()
  private val Native = TestSession.Strict + (Settings.JvmInput.key -> "always")

  private def run(settings: Map[String, String])(query: => DataFrame): (Seq[Row], Seq[SparkPlan]) =
    TestSession.withSettings(spark, settings) {
      val frame = query
      (frame.collect().toSeq, Plans.nodes(frame))
    }

  private def assertLikeStock(node: String)(query: => DataFrame): Unit = {
    val (rows, nodes) = run(Native)(query)
    assertEquals(run(TestSession.Stock)(query)._1, rows)
    assertTrue(rows.nonEmpty && nodes.exists(_.nodeName == node))
  }

  @Test
  def aSampleWithReplacementHasSparksRows(): Unit = Seq(0.3 -> -7L, 2.5 -> Long.MaxValue).foreach {
    case (fraction, seed) =>
      assertLikeStock("SeracSample")(spark.range(0, 3000, 1, 3).sample(true, fraction, seed).toDF())
  }

  @Test
  def eachPartitionOfACoalescedSampleHasItsOwnSeed(): Unit =
    assertLikeStock("SeracCoalesce")(spark.range(0, 500, 1, 5).sample(0.4, 11).coalesce(2).toDF())

  @Test
  def aMergeJoinThatReachesConversionKeepsItsOrder(): Unit = {
    // Planned by Spark alone, and then converted.
    val (stock, nodes) = run(TestSession.Stock + ("spark.sql.adaptive.enabled" -> "false")) {
      spark.sql("""SELECT /*+ MERGE(l) */ * FROM (SELECT 40 - id a FROM range(40)) l
        RIGHT JOIN (SELECT id % 50 b FROM range(70)) r ON a = b""")
    }
    val merge = nodes.collectFirst { case join: SortMergeJoinExec => join }.get
    val converted =
      TestSession.withSettings(spark, Native)(planner.convert.Operators.convert(merge))
    assertEquals(Right("SeracShuffledHashJoin"), converted.map(_.nodeName))
    assertEquals(stock, converted.toOption.get.executeCollectPublic().toSeq)
  }

  @Test
  def sparkEvaluatesJoinKeysAndConditions(): Unit = {
    spark.udf.register("third", (number: Long) => number / 3)
    spark.udf.register("fifth", (number: Long) => number / 5)
    TestSession.setUp(spark, "CREATE TABLE t USING iceberg AS SELECT id FROM range(0, 30, 1, 2)")
    val sql = """SELECT /*+ BROADCAST(b, c) */ * FROM t a
      JOIN t b ON a.id = third(b.id) AND fifth(a.id + b.id) != 2
      LEFT JOIN t c ON fifth(a.id) = fifth(c.id)"""
    val (rows, nodes) = run(TestSession.Lenient)(spark.sql(sql))
    assertEquals(
      run(TestSession.Stock)(spark.sql(sql))._1.sortBy(_.toString),
      rows.sortBy(_.toString))
    Checks.check(nodes.count(_.nodeName == "SeracBroadcastHashJoin") == 2, nodes.mkString("\n"))
  }
}
