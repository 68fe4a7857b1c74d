package io.serac.spark.write

import java.io.IOException
import java.util.concurrent.{CountDownLatch, TimeUnit}

import org.apache.iceberg.Table
import org.apache.iceberg.exceptions.ValidationException
import org.apache.iceberg.expressions.Expressions
import org.apache.iceberg.spark.Spark3Util
import org.apache.spark.{TaskContext, TaskKilled}
import org.apache.spark.scheduler.{SparkListener, SparkListenerTaskEnd}
import org.apache.spark.sql.{Row, SparkSession}
import org.junit.jupiter.api.Assertions._
import org.junit.jupiter.api.{Test, TestInstance}

import io.serac.spark.support._

/** What a write that goes wrong leaves behind, in any store. Each write has one task. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class FailedWrites {

  /** The properties of a catalog whose FileIO obeys [[Fault]]. */
  protected def catalog: Map[String, String]

  protected lazy val spark: SparkSession = Catalogs.session(catalog)

  protected def create(name: String, properties: String = "'format-version' = 2"): Table = {
    Fault.next(())
    Writes.natively(spark)(spark.sql(
      s"""CREATE TABLE $name USING iceberg PARTITIONED BY (part) TBLPROPERTIES ($properties)
        AS SELECT id, id % 3 part FROM range(0, 30, 1, 1)"""))
    Spark3Util.loadIcebergTable(spark, name)
  }

  protected def insert(name: String) = s"INSERT INTO $name SELECT id, id % 3 FROM range(0, 9, 1, 1)"

  protected def failing(sql: String): Failure = {
    lazy val outcome = Outcome.of(spark, sql, Map.empty)
    Writes.natively(spark)(outcome)
    Checks.failed("Serac", outcome)
  }

  /** The files that were created and are still there. */
  protected def left(table: Table, fault: Fault): Seq[String] = {
    assertTrue(fault.created.size >= 2, s"only ${fault.created} were created")
    fault.created.filter(table.io.newInputFile(_).exists)
  }

  private def totals(name: String): Seq[Row] = Checks.succeeded(
    "stock",
    Outcome.of(spark, s"SELECT count(id), sum(id + part) FROM $name", TestSession.Stock)).rows

  protected def checkUnchanged(table: Table): Unit = {
    table.refresh()
    assertEquals(1, table.history.size)
    assertEquals(Seq(Row(30L, 465L)), totals(table.name))
  }

  @Test
  def aBadValueAfterSomeFiles(): Unit = {
    val table =
      create("bad_value", "'write.distribution-mode' = 'none', 'write.target-file-size-bytes' = 1")
    val fault = Fault.next(())
    val failure =
      failing("INSERT INTO bad_value SELECT 1 DIV (9000 - id), 0 FROM range(0, 9999, 1, 1)")
    assertEquals(Some("DIVIDE_BY_ZERO"), failure.condition)
    assertEquals(Nil, left(table, fault))
    checkUnchanged(table)
  }

  @Test
  def aFullDisk(): Unit = {
    val table = create("full", "'write.update.mode' = 'merge-on-read', 'format-version' = 3")
    for (sql <- Seq(insert("full"), "UPDATE full SET id = 0 WHERE id % 10 = 1 AND part = 1")) {
      val fault = Fault.next(throw new IOException("No space left on device"))
      val message = failing(sql).error.getMessage
      assertTrue(message.contains(fault.created(1)) && message.contains("No space left"), message)
      assertEquals(Nil, left(table, fault))
    }
    checkUnchanged(table)
  }

  @Test
  def aCancelledJob(): Unit = {
    val table = create("cancelled")
    val killed = new CountDownLatch(1)
    val listener = new SparkListener {
      override def onTaskEnd(end: SparkListenerTaskEnd): Unit =
        if (end.reason.isInstanceOf[TaskKilled]) killed.countDown()
    }
    val fault = Fault.next {
      spark.sparkContext.cancelJobGroup("writing")
      while (!TaskContext.get().isInterrupted()) Thread.onSpinWait()
    }
    spark.sparkContext.addSparkListener(listener)
    spark.sparkContext.setJobGroup("writing", "a write to cancel", interruptOnCancel = true)
    try {
      assertTrue(failing(insert("cancelled")).messages.contains("cancelled"))
      assertTrue(killed.await(1, TimeUnit.MINUTES), "the task did not stop")
    } finally {
      spark.sparkContext.clearJobGroup()
      spark.sparkContext.removeSparkListener(listener)
    }
    assertEquals(Nil, left(table, fault))
    checkUnchanged(table)
  }

  /** Another writer removes the files that the statement is rewriting. */
  @Test
  def aConflictingCommit(): Unit = {
    def conflict(name: String)(run: String => Failure) = {
      val table = create(name)
      val fault = Fault.next(table.newDelete.deleteFromRowFilter(Expressions.alwaysTrue).commit())
      val failure = run(s"UPDATE $name SET id = 0 WHERE id < 5")
      assertTrue(failure.error.isInstanceOf[ValidationException], failure.messages)
      table.refresh()
      (failure.error.getMessage.takeWhile(_ != ':'), left(table, fault), table.history.size)
    }
    assertEquals(
      conflict("by_stock")(sql =>
        Checks.failed("stock", Outcome.of(spark, sql, TestSession.Stock))),
      conflict("by_serac")(failing))
  }
}
