package io.serac.spark

import java.nio.file.{Files, Path}

import org.apache.spark.sql.{DataFrame, Row}
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryWrapper
import org.apache.spark.sql.streaming.Trigger
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.support.TestSession

/** Micro-batches are scanned and written natively. Spark keeps the offsets, progress and state. */
class StreamingTest extends AdaptiveSparkPlanHelper {
  private val spark = TestSession.fresh()
  private val checkpoint = TestSession.newFolder().toString
  TestSession.setUp(spark, "CREATE TABLE t USING iceberg AS SELECT id FROM range(0, 20, 1, 2)")

  /** The rows that each batch of the latest run reported to have written. */
  private var written = List.empty[Long]

  private def source = spark.readStream.option("streaming-max-files-per-micro-batch", 1).table("t")

  private def append(): Unit =
    TestSession.setUp(spark, "INSERT INTO t FROM range(20, 26, 1, 1) SELECT id")

  /** Runs to the table's end. Returns each batch's input rows, and the last one's node names. */
  private def drain(stream: => DataFrame, mode: String, engine: Map[String, String]) =
    TestSession.withSettings(spark, engine) {
      val query = stream.writeStream.format("iceberg").outputMode(mode)
        .option(
          "checkpointLocation",
          checkpoint).trigger(Trigger.AvailableNow()).toTable("ice.db.sink")
      query.awaitTermination()
      val plan = query.asInstanceOf[StreamingQueryWrapper].streamingQuery.lastExecution.executedPlan
      written = query.recentProgress.map(_.sink.numOutputRows).toList
      (
        query.recentProgress.map(_.numInputRows).toList,
        collect(plan) { case node => node.nodeName })
    }

  private def sink: Seq[Row] =
    TestSession.withSettings(
      spark,
      TestSession.Stock)(spark.sql("SELECT * FROM sink ORDER BY 1").collect().toSeq)

  @Test
  def aStreamIsRateLimitedCountedAndResumed(): Unit = {
    TestSession.setUp(spark, "CREATE TABLE sink (id BIGINT) USING iceberg")
    val (counts, nodes) = drain(source.where("id % 5 = 0"), "append", TestSession.Lenient)
    assertEquals((List(10L, 10L), List(2L, 2L)), (counts, written))
    assertEquals(Seq("SeracWriteToDataSourceV2", "SeracProject", "SeracFilter", "SeracScan"), nodes)
    append()
    assertEquals(List(6L), drain(source.where("id % 5 = 0"), "append", TestSession.Lenient)._1)
    assertEquals((0L to 25L by 5).map(Row(_)), sink)
  }

  /** As if the driver had died between Iceberg's commit and Spark's note of it. */
  @Test
  def aBatchThatIsRunAgainIsCommittedOnce(): Unit = {
    TestSession.setUp(spark, "CREATE TABLE sink (id BIGINT) USING iceberg")
    drain(spark.readStream.table("t"), "append", TestSession.Strict)
    Seq("0", ".0.crc").foreach(name => Files.deleteIfExists(Path.of(checkpoint, "commits", name)))
    val (counts, nodes) = drain(spark.readStream.table("t"), "append", TestSession.Strict)
    assertEquals((List(20L), "SeracWriteToDataSourceV2"), (counts, nodes.head))
    assertEquals((0L until 20L).map(Row(_)), sink)
  }

  @Test
  def stateThatStockWroteIsCarriedOn(): Unit = {
    TestSession.setUp(spark, "CREATE TABLE sink (k BIGINT, count BIGINT) USING iceberg")
    def counted = spark.readStream.table("t").selectExpr("id % 4 k").groupBy("k").count()
    assertFalse(drain(counted, "complete", TestSession.Stock)._2.contains("SeracScan"))
    append()
    val (counts, nodes) = drain(counted, "complete", TestSession.Lenient)
    assertEquals(List(6L), counts)
    assertTrue(
      Seq(
        "SeracScan",
        "SeracHashAggregate",
        "SeracExchange",
        "StateStoreSave",
        "SeracWriteToDataSourceV2").forall(nodes.contains),
      nodes.toString)
    assertEquals(Seq(Row(0L, 7L), Row(1L, 7L), Row(2L, 6L), Row(3L, 6L)), sink)
  }
}
