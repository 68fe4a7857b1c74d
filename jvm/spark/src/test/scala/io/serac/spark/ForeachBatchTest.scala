package io.serac.spark

import java.nio.file.Files

import scala.collection.mutable

import org.apache.spark.sql.{DataFrame, Row}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryWrapper
import org.apache.spark.sql.functions.{col, expr}
import org.apache.spark.sql.streaming.Trigger
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.support.TestSession
import io.serac.spark.support.TestSession.{Lenient, Stock, Strict}

/** The queries in `foreachBatch` take the engine's batches from the stream. */
class ForeachBatchTest extends AdaptiveSparkPlanHelper {
  private val spark = TestSession.fresh()
  TestSession.setUp(
    spark,
    """CREATE TABLE t USING iceberg AS SELECT id, id % 5 k, array(string(id)) tags,
      timestamp_seconds(id) ts FROM range(0, 200, 1, 2)"""
  )

  private def source =
    spark.readStream.option("streaming-max-files-per-micro-batch", 1).table("ice.db.t")

  /** The node names of what [[rows]] and the last micro-batch have run. */
  private val nodes = mutable.Set.empty[String]

  private def note(plan: SparkPlan): Unit = nodes ++= collect(plan) { case node => node.nodeName }

  private def rows(frame: DataFrame): Seq[Row] = {
    val all = frame.collect().toList.sortBy(_.toString)
    note(frame.queryExecution.executedPlan)
    all
  }

  /** Returns what `use` gave for each batch, and then the batches' progress. */
  private def run(stream: => DataFrame, engine: Map[String, String])(use: DataFrame => Any) =
    TestSession.withSettings(spark, engine) {
      val results = mutable.Buffer.empty[Any]
      nodes.clear()
      val query = stream.writeStream.outputMode("update")
        .foreachBatch((batch: DataFrame, _: Long) => results.append(use(batch)): Unit)
        .option("checkpointLocation", TestSession.newFolder().toString)
        .trigger(Trigger.AvailableNow()).start()
      query.awaitTermination()
      note(query.asInstanceOf[StreamingQueryWrapper].streamingQuery.lastExecution.executedPlan)
      val progress = query.recentProgress.toList.map { batch =>
        (batch.numInputRows, batch.eventTime, batch.stateOperators.toList.map(_.numRowsTotal))
      }
      (results.toList, progress)
    }

  private def compare(stream: => DataFrame, engine: Map[String, String], native: String*)(
      use: DataFrame => Any): Unit = {
    assertEquals(run(stream, Stock)(use), run(stream, engine)(use))
    assertEquals(native, native.filter(name => nodes(s"Serac$name")), nodes.toString)
  }

  @Test
  def aBatchCanBeUsedManyTimes(): Unit =
    compare(source.withWatermark("ts", "1 second").where("id % 3 > 0"), Strict, "BatchInput") {
      batch =>
        val sums = batch.groupBy("k").sum("id")
        val pairs = batch.as("a").join(batch.selectExpr("id + 1 id", "tags other"), "id")
        Seq(sums, pairs, batch.select("tags").union(batch.select("tags"))).map(rows)
    }

  @Test
  def aPersistedBatchIsReadOnce(): Unit = compare(source, Lenient, "Scan") { batch =>
    batch.persist()
    try Seq(batch.where("k = 1"), batch.groupBy("k").count()).map(rows)
    finally batch.unpersist(): Unit
  }

  @Test
  def aShuffledBatchIsReadAsBlocks(): Unit =
    compare(source.repartition(2, col("k")), Strict, "BatchInput")(b => rows(b.where("k > 1")))

  @Test
  def stateIsCommittedWhateverTheBatchIsJoinedTo(): Unit = {
    val unadaptive = Map("spark.sql.adaptive.enabled" -> "false")
    TestSession.withSettings(spark, unadaptive) {
      compare(source.groupBy("k").count(), Lenient, "BatchInput", "BroadcastHashJoin") { batch =>
        val none = batch.sparkSession.table("ice.db.t").where("id * 2 < 0")
        rows(batch.join(none.hint("broadcast"), "k"))
      }
    }
  }

  @Test
  def aMergeTakesTheBatch(): Unit = {
    def merged(engine: Map[String, String], target: String) = {
      TestSession.setUp(spark, s"CREATE TABLE $target (k BIGINT, total BIGINT) USING iceberg")
      run(source, engine) { batch =>
        batch.groupBy("k").agg(expr("sum(id) total")).createOrReplaceTempView("changes")
        batch.sparkSession.sql(s"""MERGE INTO ice.db.$target t USING changes c ON t.k = c.k
          WHEN MATCHED THEN UPDATE SET total = t.total + c.total WHEN NOT MATCHED THEN INSERT *""")
      }
      rows(spark.table(target))
    }
    assertEquals(merged(Stock, "expected"), merged(Strict, "actual"))
  }

  @Test
  def aBatchKnowsItsFiles(): Unit = {
    val folder = TestSession.newFolder().resolve("plain").toString
    spark.table("t").write.parquet(folder)
    def plain = spark.readStream.schema("id long, k long").parquet(folder)
    Seq(() => source.where("k > 0"), () => plain, () => plain.where("k > 0")).foreach { stream =>
      compare(stream(), Lenient, "HandOver") { batch =>
        val files = rows(batch.selectExpr("input_file_name()").distinct())
        assertTrue(files.forall(_.getString(0).endsWith(".parquet")), files.toString)
        files
      }
    }
  }

  @Test
  def rowsFromAnySourceCrossWhereThatPays(): Unit = {
    val folder = TestSession.newFolder()
    val lines = (0 until 50).map(i => s"""<r><text>{"k": ${i % 4}}</text><n>$i</n></r>""")
    Files.writeString(folder.resolve("rows.xml"), lines.mkString("<all>", "\n", "</all>"))
    def xml = spark.readStream.schema("text string, n long").option("rowTag", "r").xml(s"$folder")
    compare(
      xml.selectExpr("get_json_object(text, '$.k') k"),
      Lenient,
      "Project",
      "BatchInput")(rows)
    def counted = xml.selectExpr("text", "timestamp_seconds(n) ts").withWatermark("ts", "1 hour")
      .groupBy("text").count()
    compare(counted, Lenient, "Project", "EventTimeWatermark", "HashAggregate", "Exchange")(rows)
  }
}
