package io.serac.spark

import org.apache.spark.sql.{DataFrame, SparkSession}
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.stage.NodeMetrics
import io.serac.spark.support.{Plans, TestSession}

class CollectLimitTest {
  private val spark: SparkSession = TestSession.fresh()
  TestSession.setUp(
    spark,
    """CREATE TABLE t USING iceberg TBLPROPERTIES ('read.split.open-file-cost' = '134217728')
      AS SELECT id, array(id) AS list FROM range(0, 800, 1, 8)"""
  )

  private def rows: DataFrame = spark.table("t")

  @Test
  def aLimitReadsOnlyThePartitionsThatItNeeds(): Unit =
    TestSession.withSettings(spark, TestSession.Strict + (Settings.TaskSizing.key -> "false")) {
      val first = rows.limit(5)
      assertEquals(5, first.collect().length)
      val nodes = Plans.nodes(first)
      assertTrue(nodes.exists(_.nodeName == "SeracCollectLimit"))
      val scanned = nodes.filter(_.nodeName == "SeracScan").map(_.metrics(NodeMetrics.Rows).value)
      assertEquals(Seq(100L), scanned)
    }

  @Test
  def limitsAndOffsetsGiveAsManyDifferentRows(): Unit =
    TestSession.withSettings(spark, TestSession.Strict) {
      Seq(rows.limit(250) -> 250, rows.offset(790) -> 10, rows.offset(95).limit(900) -> 705)
        .foreach { case (frame, count) =>
          val collected = frame.collect().map(_.getLong(0))
          val inTasks = frame.queryExecution.toRdd.map(_.getLong(0)).collect()
          Seq(collected, inTasks).foreach { ids =>
            assertEquals((count, count), (ids.length, ids.distinct.length))
          }
        }
    }
}
