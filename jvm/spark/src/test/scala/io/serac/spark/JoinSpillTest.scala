package io.serac.spark

import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.stage.NodeMetrics
import io.serac.spark.support.{Answer, Checks, TestSession}

/** Joins that spill, and broadcast tables that an executor has no room for. */
class JoinSpillTest {
  private val Spilling = Settings.SpillThreshold.key -> "1k"
  private val spark = TestSession.fresh()
  spark.conf.set(Settings.ShortQueries.key, "false") // which would leave these tables no stages
  TestSession.setUp(
    spark,
    "CREATE TABLE l USING iceberg AS SELECT id a, id * 7 % 300 k FROM range(0, 900, 1, 1)",
    "CREATE TABLE r USING iceberg AS SELECT id b, id % 250 k FROM range(0, 500, 1, 1)"
  )

  private def spilledBytes(answer: Answer, join: String): Long =
    answer.named(join).head.metrics(NodeMetrics.Spilled).value

  @Test
  def spillsOnlyWhenItMust(): Unit = {
    val sql = "SELECT /*+ MERGE(r) */ * FROM l FULL JOIN r ON l.k = r.k AND a < b"
    val join = "SeracShuffledHashJoin"
    assertEquals(0L, spilledBytes(Checks.nativeLikeStock(spark, sql), join))
    assertTrue(spilledBytes(Checks.nativeLikeStock(spark, sql, Spilling), join) > 0)
  }

  /** The window has no sort of its own, since the join promises the order of its probe side. */
  @Test
  def keepsItsOrderWithoutTheSharedTable(): Unit = {
    val sql =
      """SELECT /*+ BROADCAST(r) */ a, b, sum(b) OVER (ORDER BY a)
        FROM (SELECT * FROM l ORDER BY a LIMIT 800) l LEFT JOIN r USING (k)"""
    val answer = Checks.nativeLikeStock(spark, sql, Spilling)
    assertEquals(Nil, answer.named("SeracSort").toList, answer.planText)
    assertTrue(spilledBytes(answer, "SeracBroadcastHashJoin") > 0)
  }
}
