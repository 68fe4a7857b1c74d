package io.serac.spark

import org.apache.commons.lang3.exception.ExceptionUtils
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryWrapper
import org.apache.spark.sql.streaming.{StreamingQuery, StreamingQueryException}
import org.junit.jupiter.api.{AfterEach, Test}
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertThrows, assertTrue}

import io.serac.spark.support.TestSession

/** A stream keeps its types while its table's are promoted. */
class PromotionTest extends AdaptiveSparkPlanHelper {
  private val spark = TestSession.fresh()

  // Streams that share a cached table undo each other's refreshes.
  Map(
    "" -> "org.apache.iceberg.spark.SparkCatalog",
    ".type" -> "hadoop",
    ".cache-enabled" -> "false",
    ".warehouse" -> spark.conf.get(TestSession.Warehouse)
  ).foreach { case (key, value) => spark.conf.set(s"spark.sql.catalog.uncached$key", value) }

  @AfterEach
  def stopStreams(): Unit = spark.streams.active.foreach(_.stop())

  private def run(statements: String*): Unit = TestSession.setUp(spark, statements: _*)

  private def follow(name: String, engine: Map[String, String], column: String): StreamingQuery =
    TestSession.withSettings(spark, engine) {
      spark.readStream.table("uncached.db.t").selectExpr(column).writeStream.format("memory")
        .queryName(name).start()
    }

  private def rows(query: StreamingQuery): Seq[String] = {
    query.processAllAvailable()
    spark.table(query.name).collect().map(row => s"${row.get(0)}").toSeq.sorted
  }

  private def isNative(query: StreamingQuery): Boolean =
    find(query.asInstanceOf[StreamingQueryWrapper].streamingQuery.lastExecution.executedPlan)(
      _.nodeName == "SeracScan").isDefined

  private def assertFails(query: StreamingQuery, cause: String): Unit = {
    val error = assertThrows(classOf[StreamingQueryException], () => query.processAllAvailable())
    val message = ExceptionUtils.getRootCauseMessage(error)
    assertTrue(message.contains(cause), message)
  }

  @Test
  def aWiderDecimalIsCastWholeButNotCopied(): Unit = {
    run("CREATE TABLE t (v DECIMAL(9,2)) USING iceberg")
    val casts = Seq("stock" -> TestSession.Stock, "serac" -> TestSession.Lenient).map {
      case (name, engine) => follow(name, engine, "string(v)")
    }
    val copy = follow("copy", TestSession.Strict, "v")
    run("ALTER TABLE t ALTER COLUMN v TYPE DECIMAL(25,2)", "INSERT INTO t VALUES (1.5)")
    assertEquals(Seq("1.50"), rows(copy))
    assertTrue(isNative(copy))
    run("INSERT INTO t VALUES (12345678901234567890123.12)")
    casts.foreach(cast => assertEquals(Seq("1.50", "12345678901234567890123.12"), rows(cast)))
    assertFalse(isNative(casts.last))
    assertFails(copy, "stores column v as a wider type")
  }

  @Test
  def aWiderIntegerFailsOnlyIfItIsUsed(): Unit = {
    run("CREATE TABLE t (id INT, v INT) USING iceberg")
    val stock = follow("stock", TestSession.Stock, "*")
    val copy = follow("copy", TestSession.Strict, "*")
    val ids = follow("ids", TestSession.Lenient, "id")
    run("ALTER TABLE t ALTER COLUMN v TYPE BIGINT", "INSERT INTO t VALUES (1, NULL)")
    Seq(stock, copy).foreach(query => assertEquals(Seq("1"), rows(query)))
    assertTrue(isNative(copy))
    run("INSERT INTO t VALUES (2, 4294967297)")
    assertFails(stock, "ClassCastException")
    assertFails(copy, "stores column v as a wider type")
    assertEquals(Seq("1", "2"), rows(ids))
  }
}
