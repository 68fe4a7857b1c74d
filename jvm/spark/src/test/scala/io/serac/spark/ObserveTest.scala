package io.serac.spark

import scala.concurrent.{Await, Promise}
import scala.concurrent.duration._

import org.apache.spark.sql.{Column, DataFrame, Observation, Row, SparkSession}
import org.apache.spark.sql.execution.QueryExecution
import org.apache.spark.sql.functions.{col, expr}
import org.apache.spark.sql.util.QueryExecutionListener
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.support.{Plans, TestSession}

class ObserveTest {
  private val spark: SparkSession = TestSession.fresh()
  TestSession.setUp(
    spark,
    """CREATE TABLE t USING iceberg AS
      SELECT id, IF(id % 5 = 0, NULL, concat('some long text ', id % 9)) AS text,
        CAST(id / 4 AS DECIMAL(12, 2)) AS price, array(id, 1) AS list FROM range(0, 9000, 1, 3)"""
  )

  private val metrics: Seq[Column] = Seq(
    "count(1)",
    "count(text)",
    "sum(price) / count(price) + 1",
    "avg(id)",
    "max(text)",
    "min(list)",
    "approx_count_distinct(text)",
    "sort_array(collect_set(text))",
    "percentile(id, 0.3)",
    "sum(IF(text IS NULL, 1, 0))",
    "7"
  ).zipWithIndex.map { case (text, index) => expr(text).as(s"m$index") }

  private def observed(settings: Map[String, String], rows: => DataFrame)(
      action: DataFrame => Any): (Map[String, Any], Any) =
    TestSession.withSettings(spark, settings) {
      val observation = Observation()
      val result = action(rows.observe(observation, metrics.head, metrics.tail: _*))
      (observation.get, result)
    }

  private def isNative(frame: DataFrame): Boolean = {
    frame.collect(): Unit
    Plans.nodes(frame).exists(_.nodeName == "SeracCollectMetrics")
  }

  @Test
  def anObservationHasStocksValues(): Unit = Seq("id >= 0", "id % 7 = 9").foreach { condition =>
    def run(settings: Map[String, String]) =
      observed(settings, spark.table("t").where(condition))(rows => isNative(rows.select("id")))
    assertEquals((run(TestSession.Stock)._1, true), run(TestSession.Strict))
  }

  @Test
  def aWriteAndAShuffleReportToo(): Unit = {
    def run(settings: Map[String, String]) = observed(settings, spark.table("t")) {
      _.groupBy("text").count().writeTo("counts").using("iceberg").createOrReplace()
    }._1
    assertEquals(run(TestSession.Stock), run(TestSession.Strict))
  }

  @Test
  def underALimitOnlyThePulledRowsCount(): Unit = {
    def run(settings: Map[String, String]) =
      observed(settings, spark.table("t").where("id < 3000"))(rows => isNative(rows.limit(5)))
    val (values, native) = run(TestSession.Lenient)
    assertEquals(run(TestSession.Stock)._1, values)
    assertFalse(native == true)
  }

  @Test
  def aListenerGetsTheValues(): Unit = TestSession.withSettings(spark, TestSession.Strict) {
    val heard = Promise[Row]()
    val listener = new QueryExecutionListener {
      override def onSuccess(action: String, query: QueryExecution, nanoseconds: Long): Unit =
        query.observedMetrics.get("seen").foreach(heard.trySuccess)
      override def onFailure(action: String, query: QueryExecution, error: Exception): Unit = ()
    }
    spark.listenerManager.register(listener)
    assertTrue(isNative(spark.table("t").observe("seen", expr("sum(id)")).where(col("id") < 3)))
    assertEquals(Row(8999L * 9000 / 2), Await.result(heard.future, 30.seconds))
  }
}
