package io.serac.spark

import java.util.concurrent.atomic.AtomicBoolean

import scala.jdk.CollectionConverters._

import org.apache.spark.scheduler.{SparkListener, SparkListenerEvent}
import org.apache.spark.shuffle.serac.Drivers
import org.apache.spark.sql.{DataFrame, Row}
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart
import org.apache.spark.sql.functions._
import org.apache.spark.sql.streaming.Trigger
import org.junit.jupiter.api.{DynamicTest, TestFactory, TestInstance}
import org.junit.jupiter.api.Assertions.assertEquals

import io.serac.spark.support.TestSession
import io.serac.spark.support.TestSession.{Lenient, Stock}

/**
 * Streams with watermarks and state. Each reads two appends, the second with late rows, and is
 * restarted between them: once on stock throughout, and once with the engines taking turns.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StatefulStreamsTest {
  private val spark = TestSession.fresh()
  spark.conf.set("spark.sql.shuffle.partitions", "1")
  spark.conf.set("spark.sql.ui.explainMode", "simple")
  TestSession.setUp(
    spark,
    "CREATE TABLE names USING iceberg AS SELECT id k, string(id) name FROM range(3)")

  private def names = spark.table("ice.db.names")
  private def hourly(events: DataFrame) = events.groupBy(window(col("ts"), "1 hour"), col("k"))

  private val Operators = Seq[(String, DataFrame => DataFrame)](
    "watermark alone" -> (_.selectExpr("id", "string(sentences(string(id))) text")),
    "window" -> (hourly(_).agg(sum("id").as("total"))),
    "session" -> (_.groupBy(session_window(col("ts"), "45 minutes"), col("k")).count()),
    "deduplication" -> (_.dropDuplicatesWithinWatermark("k").select("k")),
    "two windows" -> (hourly(_).count().groupBy(window(col("window"), "2 hours")).count()),
    "outer join of streams" -> { events =>
      val other = events.selectExpr("k k2", "ts ts2").where("k2 > 0")
      events.join(other, expr("k = k2 AND ts2 BETWEEN ts AND ts + INTERVAL 1 HOUR"), "left")
    },
    "state joined to a table" -> (hourly(_).count().join(names.hint("merge"), "k")),
    "state joined to nothing" ->
      (_.dropDuplicates("k", "ts")
        .join(names.where("length(name) > 1").hint("merge"), "k"))
  )

  @TestFactory
  def streams(): java.util.List[DynamicTest] = Operators.zipWithIndex.map {
    case ((name, operator), index) => DynamicTest.dynamicTest(name, () => compare(operator, index))
  }.asJava

  private def compare(operator: DataFrame => DataFrame, index: Int): Unit = {
    val source = s"ice.db.events$index"
    TestSession.setUp(
      spark,
      s"CREATE TABLE $source (id BIGINT, k BIGINT, ts TIMESTAMP) USING iceberg")
    def stream = operator(spark.readStream.table(source).withWatermark("ts", "1 hour"))
    val format = Seq("iceberg", "parquet")(index % 2)
    val (expected, actual) = (new Run(format, s"stock$index"), new Run(format, s"mixed$index"))
    val engines = if (index % 3 == 0) Seq(Stock, Lenient) else Seq(Lenient, Stock)
    for ((engine, round) <- engines.zipWithIndex) {
      TestSession.setUp(
        spark,
        s"""INSERT INTO $source SELECT id, id % 3, timestamp_seconds(if(id % 7 = 0, id, id * 1200))
          FROM range(${round * 20}, ${round * 20 + 20}, 1, 1)"""
      )
      val usesTimer = index % 4 >= 2
      val progress = expected.drain(stream, Stock, usesTimer)
      val scansNatively =
        scansNativelyIn(assertEquals(progress, actual.drain(stream, engine, usesTimer)))
      assertEquals(engine == Lenient, scansNatively)
    }
    assertEquals(expected.rows, actual.rows)
  }

  private def scansNativelyIn(batches: => Unit): Boolean = {
    val seen = new AtomicBoolean
    val listener = new SparkListener {
      override def onOtherEvent(event: SparkListenerEvent): Unit = event match {
        case start: SparkListenerSQLExecutionStart =>
          if (start.physicalPlanDescription.contains("SeracScan ice.db.events")) seen.set(true)
        case _ =>
      }
    }
    spark.sparkContext.addSparkListener(listener)
    try batches
    finally {
      Drivers.deliverEvents(spark.sparkContext)
      spark.sparkContext.removeSparkListener(listener)
    }
    seen.get
  }

  private final class Run(format: String, table: String) {
    private val (checkpoint, folder) = (TestSession.newFolder(), TestSession.newFolder())

    /** Returns the rows that each batch read, its watermark, and what its operators kept. */
    def drain(stream: => DataFrame, engine: Map[String, String], usesTimer: Boolean): Seq[Any] =
      TestSession.withSettings(spark, engine) {
        val writer = stream.writeStream.format(format)
          .option("checkpointLocation", checkpoint.toString)
          .trigger(if (usesTimer) Trigger.ProcessingTime(0) else Trigger.AvailableNow())
        val query =
          if (format == "iceberg") writer.toTable(s"ice.db.$table") else writer.start(s"$folder")
        try if (usesTimer) query.processAllAvailable() else query.awaitTermination()
        finally query.stop()
        query.recentProgress.toList.filter(_.durationMs.containsKey("addBatch")).map { batch =>
          val state = batch.stateOperators.toList.map(_.numRowsTotal)
          (batch.numInputRows, batch.eventTime.get("watermark"), state)
        }
      }

    def rows: Seq[Row] = TestSession.withSettings(spark, Stock) {
      val written =
        if (format == "iceberg") spark.table(s"ice.db.$table") else spark.read.parquet(s"$folder")
      written.collect().toList.sortBy(_.toString)
    }
  }
}
