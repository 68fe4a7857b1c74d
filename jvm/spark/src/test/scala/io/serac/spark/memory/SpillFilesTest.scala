package io.serac.spark.memory

import java.io.File
import java.nio.charset.StandardCharsets.ISO_8859_1
import java.nio.file.{Files, Path}
import java.util.concurrent.{CountDownLatch, TimeUnit}

import scala.util.Try

import org.apache.commons.codec.digest.DigestUtils
import org.apache.spark.{SparkContext, SparkEnv, TaskContext}
import org.apache.spark.executor.TaskMetrics
import org.apache.spark.scheduler.{SparkListener, SparkListenerTaskEnd}
import org.apache.spark.sql.Encoders
import org.junit.jupiter.api.{Test, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertTrue}

import io.serac.spark.Settings
import io.serac.spark.support.TestSession

/** Spill files as a reader of a spilled sort finds them, and as the task leaves them. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SpillFilesTest {
  import SpillFilesTest._

  private val spark = TestSession.fresh()
  spark.conf.set(Settings.SpillThreshold.key, "100k")
  TestSession.setUp(
    spark,
    s"CREATE TABLE t USING iceberg AS SELECT sha2(string(id), 256) s FROM range(0, $Rows, 1, 1)")

  /** Runs one task, which must have files open when `read` starts, and none when it has ended. */
  private def run(read: Iterator[String] => Boolean): (Try[Boolean], TaskMetrics) = {
    val ended = new CountDownLatch(1)
    var metrics: TaskMetrics = null
    val listener = new SparkListener {
      override def onTaskEnd(end: SparkListenerTaskEnd): Unit =
        if (end.taskInfo.taskId == spillingTask) {
          metrics = end.taskMetrics
          ended.countDown()
        }
    }
    val query = spark.sql("SELECT s FROM t SORT BY s").as(Encoders.STRING).mapPartitions { rows =>
      if (rows.hasNext && openFiles.nonEmpty) spillingTask = TaskContext.get().taskAttemptId()
      Iterator.single(read(rows))
    }(Encoders.scalaBoolean)
    spillingTask = -1
    spark.sparkContext.addSparkListener(listener)
    try {
      val result = Try(query.collect().head)
      assertTrue(spillingTask >= 0 && ended.await(1, TimeUnit.MINUTES), s"no spill, and $result")
      assertEquals(Nil, openFiles)
      (result, metrics)
    } finally spark.sparkContext.removeSparkListener(listener)
  }

  @Test
  def spillsShowInTheTasksMetrics(): Unit = {
    val (result, metrics) = run(_.sameElements(Sorted))
    assertTrue(result.get)
    assertTrue(metrics.diskBytesSpilled > Rows * 32, s"${metrics.diskBytesSpilled}")
    assertTrue(metrics.memoryBytesSpilled > Rows * 32, s"${metrics.memoryBytesSpilled}")
    assertTrue(metrics.peakExecutionMemory > 0)
  }

  @Test
  def filesGoWhenTheTaskStopsEarlyOrFailsOrIsCancelled(): Unit = {
    assertTrue(run(_.hasNext)._1.get)
    assertTrue(run(_ => throw new IllegalStateException("expected"))._1.isFailure)
    val (cancelled, _) = run { rows =>
      SparkContext.getOrCreate().cancelAllJobs()
      while (!TaskContext.get().isInterrupted()) Thread.sleep(1)
      rows.size == Rows
    }
    assertTrue(cancelled.isFailure)
  }

  @Test
  def encryptionLeavesNoPlainText(): Unit = {
    assertTrue(run(_ => showsPlainText)._1.get)
    SparkEnv.get.conf.set(Encryption, "true")
    try {
      assertFalse(run(_ => showsPlainText)._1.get)
      assertTrue(run(_.sameElements(Sorted))._1.get)
    } finally SparkEnv.get.conf.remove(Encryption)
  }
}

private object SpillFilesTest {
  private val Rows = 20000
  private val Sorted = (0 until Rows).map(id => DigestUtils.sha256Hex(id.toString)).sorted
  private val Encryption = "spark.io.encryption.enabled"

  @volatile private var spillingTask = -1L

  /** The files have no names, so they are found by their descriptors. */
  private def openFiles: List[Path] =
    new File("/proc/self/fd").listFiles().toList.map(_.toPath).filter { descriptor =>
      val file = Try(Files.readSymbolicLink(descriptor).toString).getOrElse("")
      file.contains("/blockmgr-") && file.contains("/temp_local_")
    }

  private def showsPlainText: Boolean = openFiles.exists { file =>
    val text = new String(Files.readAllBytes(file), ISO_8859_1)
    Sorted.take(20).exists(value => text.contains(value.take(12)))
  }
}
