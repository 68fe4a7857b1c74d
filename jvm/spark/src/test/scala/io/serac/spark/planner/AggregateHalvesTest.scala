package io.serac.spark.planner

import org.apache.spark.sql.catalyst.expressions.aggregate.{AggregateMode, Final, Partial}
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

import io.serac.spark.nodes.SeracHashAggregateExec
import io.serac.spark.planner.convert.Aggregates
import io.serac.spark.support.{OlderHost, Rows, TestSession}

/** Each engine reads the other's partial buffers, those of no rows and of nulls included. */
class AggregateHalvesTest {

  /** Spark 3.5 has no listagg or mode that breaks ties, and its sets stay in Spark. */
  private val Newest =
    if (OlderHost.hasOlderSpark) ""
    else {
      """sort_array(collect_set(n)), sort_array(collect_set(s)), mode(s, true), listagg(s, ','),
        listagg(s) WITHIN GROUP (ORDER BY s DESC), listagg(s) WITHIN GROUP (ORDER BY wide, x),"""
    }

  private val Query =
    s"""
    SELECT k, collect_list(s), collect_list(wide), collect_list(struct(n, s)),
      $Newest median(n), median(wide),
      percentile(x, array(0.9, 0.33)), percentile_disc(0.3) WITHIN GROUP (ORDER BY n),
      percentile_approx(x, array(0.8, 0.1), 10), percentile_approx(n, 0.5),
      percentile_approx(x, array(1, 0, 0.93, 0.5, 0.02), 12), median(-(x * 0)), median((n - 9) * 0D),
      approx_count_distinct(s), approx_count_distinct(x, 0.3), first(s), last(n, true),
      first(x) FILTER (WHERE n > 20), max_by(s, n), min(array(n)), bit_and(n), try_sum(n),
      try_sum(9223372036854775000 + n), sum(wide), avg(wide), kurtosis(x), corr(x, n),
      covar_pop(x, n), regr_slope(x, n)
    FROM (
      SELECT id % 5 k, if(id % 5 = 4 OR id % 7 = 0, NULL, CAST(id * id % 23 AS INT)) n, id / 7 x,
        CAST(id % 9 * 1000000000000000000001BD AS DECIMAL(30,2)) wide,
        if(id % 5 = 3 OR id % 3 = 0, NULL, repeat('ab', CAST(id % 11 AS INT))) s
      FROM range(0, 300, 1, 2))
    GROUP BY k"""

  private val settings = TestSession.Stock ++
    Map("spark.sql.adaptive.enabled" -> "false", "spark.sql.codegen.wholeStage" -> "false")

  @Test
  def eitherHalfRunsOnEitherEngine(): Unit = check(Query, halves = 1)

  @Test
  def soDoesEitherHalfOfAPivot(): Unit = check(
    """SELECT * FROM (SELECT id % 5 k, id % 7 n, id * 1e20BD wide FROM range(0, 30, 1, 2))
      PIVOT (sum(wide) total, count(*) size FOR n IN (6, 1, 9))""",
    halves = 2
  )

  private def check(query: String, halves: Int): Unit = {
    val spark = TestSession.fresh()
    TestSession.withSettings(spark, settings) {
      val stock = spark.sql(query).collect().toSeq
      Seq[AggregateMode](Partial, Final).foreach { mode =>
        val plan = spark.sql(query).queryExecution.executedPlan.transformUp {
          case half: BaseAggregateExec if half.aggregateExpressions.head.mode == mode =>
            Aggregates.convert(half)
        }
        assertEquals(halves, plan.collect { case native: SeracHashAggregateExec => native }.size)
        val rows = plan.executeCollectPublic().toSeq
        assertEquals(None, Rows.difference(stock, rows, false, false), s"with $mode native")
      }
    }
  }
}
