package io.serac.spark.hostile

import java.lang.management.ManagementFactory
import java.util.concurrent.atomic.AtomicBoolean
import java.util.{Timer, TimerTask}

import scala.util.control.NonFatal

import org.apache.spark.scheduler.{SparkListenerStageSubmitted, SparkListenerTaskEnd}
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.catalyst.expressions.{BoundReference, XxHash64}
import org.apache.spark.sql.catalyst.plans.logical.Sort
import org.apache.spark.sql.serac.Events

import io.serac.spark.support.{Failure, TestSession}

/**
 * One run of a query.
 *
 * @param answer
 *   the types, count and digest of its rows, or why there are none
 * @param seconds
 *   the CPU time of the driver's threads and the tasks, without the JIT's and the collector's
 * @param taskSeconds
 *   the tasks' part of it
 * @param peakBytes
 *   the most execution memory of any task
 */
final case class Run(
    answer: Either[String, String],
    isNative: Boolean,
    seconds: Double,
    taskSeconds: Double,
    peakBytes: Double) {
  override def toString: String =
    f"$seconds%.3f s, $taskSeconds%.3f s in tasks, ${peakBytes / 1e6}%.0f MB: ${answer.merge}"
}

/** Runs queries, and cancels one that takes more than `mostSeconds` of CPU. */
final class Meter(spark: SparkSession, mostSeconds: Double) {
  private val threads = ManagementFactory.getThreadMXBean
  private val timer = new Timer(true)

  def run(sql: String, settings: Map[String, String]): Run = measure(settings)(answer(sql))

  def measure(settings: Map[String, String])(body: => String): Run =
    TestSession.withSettings(spark, settings) {
      var outcome: Either[String, String] = null
      val before = threadTimes()
      val events = Events.during(spark) { outcome = limited(before)(body) }
      val tasks = events.collect { case end: SparkListenerTaskEnd =>
        Option(end.taskMetrics)
      }.flatten
      val rdds = events.collect { case stage: SparkListenerStageSubmitted =>
        stage.stageInfo.rddInfos
      }
      Run(
        outcome,
        rdds.flatten.exists(_.name == "StageRDD"),
        secondsSince(before),
        tasks.map(task => task.executorCpuTime + task.executorDeserializeCpuTime).sum / 1e9,
        tasks.map(_.peakExecutionMemory).maxOption.getOrElse(0L).toDouble
      )
    }

  private def threadTimes(): Map[Long, Long] =
    threads.getAllThreadIds.map(id => id -> threads.getThreadCpuTime(id)).toMap

  private def secondsSince(before: Map[Long, Long]): Double =
    threadTimes().iterator.map { case (id, now) => (now - before.getOrElse(id, 0L)).max(0) }.sum /
      1e9

  private def limited(before: Map[Long, Long])(body: => String) = {
    val isCancelled = new AtomicBoolean
    val watch = new TimerTask {
      override def run(): Unit = if (secondsSince(before) > mostSeconds) {
        isCancelled.set(true)
        spark.sparkContext.cancelAllJobs()
      }
    }
    timer.schedule(watch, 1000, 1000)
    try Right(body)
    catch {
      case NonFatal(_) if isCancelled.get => Left("unfinished")
      case NonFatal(error) => Left(Failure(error).causes.last.toString.take(400))
    } finally watch.cancel(): Unit
  }

  private def answer(sql: String): String = {
    val query = spark.sql(sql)
    s"${query.schema.map(_.dataType.simpleString).mkString(", ")}: ${Meter.digest(query)}"
  }
}

object Meter {

  /** A polynomial of the rows' hashes under ORDER BY, and else their sum. */
  private def digest(query: DataFrame): String = {
    val base = if (query.queryExecution.analyzed.isInstanceOf[Sort]) 31L else 1L
    val hash = XxHash64(
      query.schema.zipWithIndex.map { case (field, i) => BoundReference(i, field.dataType, true) },
      42L)
    val parts = query.queryExecution.toRdd.mapPartitions { rows =>
      Iterator(rows.foldLeft((0L, 0L, 1L)) { case ((count, sum, power), row) =>
        (count + 1, sum * base + hash.eval(row).asInstanceOf[Long], power * base)
      })
    }.collect()
    val sum = parts.foldLeft(0L) { case (earlier, (_, sum, power)) => earlier * power + sum }
    f"${parts.map(_._1).sum} rows, digest $sum%x"
  }
}
