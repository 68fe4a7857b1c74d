package io.serac.spark.planner

import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

import io.serac.spark.Settings
import io.serac.spark.support.{Checks, TestSession}

class PartitionCountsTest {
  private val spark = TestSession.fresh()
  spark.conf.set(Settings.ShortQueries.key, "false") // which would leave these tables no stages
  spark.conf.unset("spark.sql.shuffle.partitions")
  TestSession.setUp(spark, "CREATE TABLE t USING iceberg AS SELECT id FROM range(0, 20, 1, 1)")

  private def partitions(rows: String): Seq[Int] =
    Checks.nativeLikeStock(spark, s"SELECT x, count(*) FROM ($rows) GROUP BY x").nodes
      .collect { case shuffle: ShuffleExchangeLike => shuffle.numPartitions }.filter(_ > 1)

  @Test
  def filesSizeAShuffleUnlessRowsMultiply(): Unit = {
    assertEquals(Seq(4), partitions("SELECT id x FROM t"))
    assertEquals(Seq(4), partitions("SELECT id + top x FROM t, (SELECT max(id + 1) top FROM t)"))
    assertEquals(Seq(200), partitions("SELECT explode(sequence(0, id)) x FROM t"))
    assertEquals(Seq(200), partitions("SELECT a.id + b.id x FROM t a, t b"))
  }
}
