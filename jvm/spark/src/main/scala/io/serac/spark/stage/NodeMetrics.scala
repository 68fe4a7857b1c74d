package io.serac.spark.stage

import org.apache.spark.{SparkContext, TaskContext}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.serac.Internals

import io.serac.core.NativeTask

/** What each node shows in Spark's UI. */
object NodeMetrics {
  val Rows: String = "numOutputRows"
  val Bytes: String = "outputBytes"
  val Time: String = "nativeTime"
  val PrunedRows: String = "prunedRows"
  val Spilled: String = "spillSize"
  val PrunedRowGroups: String = "prunedRowGroups"
  val DeletedRows: String = "deletedRows"
  val FilteredRows: String = "keyFilteredRows"
  val PeakMemory: String = "peakMemory"
  val GpuRows: String = "gpuRows"
  val Files: String = "numFiles"
  val PrunedFiles: String = "prunedFiles"

  /** The order of a slot's values in the engine. */
  private val Reported =
    Seq(
      Rows,
      Bytes,
      Time,
      PrunedRows,
      Spilled,
      PrunedRowGroups,
      DeletedRows,
      FilteredRows,
      PeakMemory,
      GpuRows)

  def create(spark: SparkContext): Map[String, SQLMetric] = Map(
    Rows -> SQLMetrics.createMetric(spark, "number of output rows"),
    Bytes -> SQLMetrics.createSizeMetric(spark, "output size"),
    Time -> SQLMetrics.createNanoTimingMetric(spark, "native time"),
    PeakMemory -> SQLMetrics.createSizeMetric(spark, "peak memory")
  )

  def createForSpilling(spark: SparkContext): Map[String, SQLMetric] =
    create(spark) + (Spilled -> SQLMetrics.createSizeMetric(spark, "spill size"))

  def createForScan(spark: SparkContext): Map[String, SQLMetric] = create(spark) ++ Map(
    Bytes -> SQLMetrics.createSizeMetric(spark, "size read"),
    PrunedRows -> SQLMetrics.createMetric(spark, "rows ruled out without decoding"),
    PrunedRowGroups -> SQLMetrics.createMetric(spark, "row groups pruned"),
    DeletedRows -> SQLMetrics.createMetric(spark, "rows removed by deletes"),
    FilteredRows -> SQLMetrics.createMetric(spark, "rows dropped by runtime filters"),
    Files -> SQLMetrics.createMetric(spark, "number of files"),
    PrunedFiles -> SQLMetrics.createMetric(spark, "files pruned")
  )

  def createForGpu(spark: SparkContext): Map[String, SQLMetric] =
    Map(GpuRows -> SQLMetrics.createMetric(spark, "rows read on a GPU"))

  /** The metrics that one of the engine's slots feeds, with null for those that a node lacks. */
  def slot(metrics: Map[String, SQLMetric]): Array[SQLMetric] =
    Reported.map(metrics.getOrElse(_, null)).toArray

  def report(slots: Array[Array[SQLMetric]], values: Array[Long], task: TaskContext): Unit =
    slots.zip(values.grouped(NativeTask.METRICS_PER_SLOT).toList).foreach { case (metrics, slot) =>
      metrics.zip(slot).foreach { case (metric, value) => if (metric != null) metric.add(value) }
      val isScan = metrics(Reported.indexOf(PrunedRows)) != null
      if (isScan) Internals.recordInput(task, slot(0), slot(1))
    }
}
