package io.serac.spark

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
  spark.conf.set("spark.sql.shuffle.partitions", "2")
  spark.conf.set("spark.sql.ui.explainMode", "simple")
  TestSession.setUp(
    spark,
    "CREATE TABLE names USING iceberg AS SELECT id k, string(id) name FROM range(3)")

  private def names = spark.table("ice.db.names")
  private def hourly(events: DataFrame) = events.groupBy(window(col("ts"), "1 hour"), col("k"))

  private val Aggregated = Seq("HashAggregate", "Exchange")

  /** Each has a name, the operators that must be native besides the first ones, and a query. */
  private val Cases = Seq[(String, Seq[String], DataFrame => DataFrame)](
    ("watermark alone", Nil, _.selectExpr("id", "string(sentences(string(id))) text")),
    (
      "window",
      "Expand" +: Aggregated,
      _.groupBy(window(col("ts"), "1 hour", "30 minutes"), col("k"))
        .agg(sum("id").as("total"), avg("id").as("mean"), max(col("id").cast("string")).as("top"))),
    ("session", Aggregated, _.groupBy(session_window(col("ts"), "45 minutes"), col("k")).count()),
    ("deduplication", Seq("Exchange"), _.dropDuplicatesWithinWatermark("k")),
    (
      "two windows",
      Aggregated,
      hourly(_).count().groupBy(window(col("window"), "2 hours")).count()),
    (
      "outer join of streams",
      Seq("Exchange", "Filter"),
      { events =>
        val other = events.selectExpr("k k2", "ts ts2").where("k2 > 0")
        events.join(other, expr("k = k2 AND ts2 BETWEEN ts AND ts + INTERVAL 1 HOUR"), "left")
      }),
    (
      "state joined to a table",
      Seq("ShuffledHashJoin"),
      hourly(_).count().join(names.hint("merge"), "k")),
    (
      "state joined to nothing",
      Seq("BroadcastHashJoin"),
      _.dropDuplicates("k", "ts").join(names.where("length(name) > 1"), "k")),
    (
      "nothing joined to events",
      "BroadcastHashJoin" +: Aggregated,
      events => hourly(events.join(names.where("length(name) > 1"), "k")).count()),
    (
      "generated rows in lists",
      Seq("Generate", "BroadcastHashJoin", "Exchange"),
      events =>
        hourly(events.join(names, "k").withColumn("n", expr("explode(sequence(0, id % 3))")))
          .agg(
            expr("sort_array(collect_list(name || n)) list"),
            expr("approx_count_distinct(n) c"))),
    ("a shuffle without state", Seq("Exchange"), _.repartition(2, col("k")).where("id % 2 = 0"))
  )

  @TestFactory
  def streams(): java.util.List[DynamicTest] = Cases.zipWithIndex.map {
    case ((name, native, operator), index) =>
      DynamicTest.dynamicTest(name, () => compare(operator, native, index))
  }.asJava

  private def compare(operator: DataFrame => DataFrame, native: Seq[String], index: Int): Unit = {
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
        s"""INSERT INTO $source SELECT id, id % 3, 
            timestamp_micros(CASE WHEN id = 9 THEN NULL WHEN id % 7 = 0 THEN id - 3 ELSE id * 1200000700 END)
          FROM range(${round * 20}, ${round * 20 + 20}, 1, 1)"""
      )
      val usesTimer = index % 4 >= 2
      val progress = expected.drain(stream, Stock, usesTimer)
      val plans = plansOf(assertEquals(progress, actual.drain(stream, engine, usesTimer)))
      val wanted = Seq("Scan ice.db.events", "EventTimeWatermark") ++ native
      val found = wanted.filter(name => plans.contains(s"Serac$name"))
      assertEquals(if (engine == Lenient) wanted else Nil, found, plans)
    }
    assertEquals(expected.rows, actual.rows)
  }

  private def plansOf(batches: => Unit): String = {
    val seen = new StringBuffer
    val listener = new SparkListener {
      override def onOtherEvent(event: SparkListenerEvent): Unit = event match {
        case start: SparkListenerSQLExecutionStart =>
          seen.append(start.physicalPlanDescription): Unit
        case _ =>
      }
    }
    spark.sparkContext.addSparkListener(listener)
    try batches
    finally {
      Drivers.deliverEvents(spark.sparkContext)
      spark.sparkContext.removeSparkListener(listener)
    }
    seen.toString
  }

  private final class Run(format: String, table: String) {
    private val (checkpoint, folder) = (TestSession.newFolder(), TestSession.newFolder())

    /** Returns the rows that each batch read, its event times, and what its operators kept. */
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
          val state = batch.stateOperators.toList.map(state =>
            (state.numRowsTotal, state.numRowsUpdated, state.numRowsDroppedByWatermark))
          (batch.numInputRows, batch.eventTime, state)
        }
      }

    def rows: Seq[Row] = TestSession.withSettings(spark, Stock) {
      val written =
        if (format == "iceberg") spark.table(s"ice.db.$table") else spark.read.parquet(s"$folder")
      written.collect().toList.sortBy(_.toString)
    }
  }
}
