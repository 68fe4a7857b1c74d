package io.serac.spark

import java.util.concurrent.{CompletableFuture, CountDownLatch, TimeUnit}

import org.apache.spark.scheduler.{SparkListener, SparkListenerTaskEnd, SparkListenerTaskStart}
import org.apache.spark.sql.SparkSession
import org.apache.spark.TaskKilled
import org.junit.jupiter.api.Assertions.assertTrue
import org.junit.jupiter.api.Test

import io.serac.spark.support.{Checks, Outcome, TestSession}

class CancellationTest {
  private val Group = "to cancel"

  /** Two tasks read a table each. The third compares 2.5e11 pairs of rows, and outputs none. */
  private val TasksUntilJoin = 3
  private val Endless =
    """SELECT /*+ SHUFFLE_HASH(b) */ a.id FROM t a
      JOIN (SELECT id + 1 next, k FROM t WHERE id > 0) b ON a.k = b.k AND a.id + b.next < 0"""

  @Test
  def cancellingStopsARunningJoin(): Unit = {
    val spark = TestSession.fresh()
    spark.conf.set("spark.sql.shuffle.partitions", "1")
    TestSession.setUp(
      spark,
      "CREATE TABLE t USING iceberg AS SELECT id, 1 k FROM range(0, 500000, 1, 1)")
    val started = new CountDownLatch(TasksUntilJoin)
    val killed = new CountDownLatch(1)
    val listener = new SparkListener {
      override def onTaskStart(start: SparkListenerTaskStart): Unit = started.countDown()
      override def onTaskEnd(end: SparkListenerTaskEnd): Unit =
        if (end.reason.isInstanceOf[TaskKilled]) killed.countDown()
    }
    spark.sparkContext.addSparkListener(listener)
    try {
      val outcome = CompletableFuture.supplyAsync(() => runInGroup(spark))
      assertTrue(started.await(1, TimeUnit.MINUTES), "the join did not start")
      // Lets the task get past its set-up and into the engine.
      Thread.sleep(1500)
      val cancelled = System.nanoTime()
      spark.sparkContext.cancelJobGroup(Group)
      val messages = Checks.failed("Serac", outcome.get(1, TimeUnit.MINUTES)).messages
      assertTrue(messages.contains("cancelled"), messages)
      assertTrue(killed.await(1, TimeUnit.MINUTES), "the task did not stop")
      println(s"The task stopped after ${(System.nanoTime() - cancelled) / 1000000} ms.")
    } finally spark.sparkContext.removeSparkListener(listener)
    Checks.nativeLikeStock(spark, "SELECT sum(id) FROM t")
  }

  private def runInGroup(spark: SparkSession): Outcome = {
    spark.sparkContext.setJobGroup(Group, "a join that takes hours")
    try Outcome.of(spark, Endless, TestSession.Strict)
    finally spark.sparkContext.clearJobGroup()
  }
}
