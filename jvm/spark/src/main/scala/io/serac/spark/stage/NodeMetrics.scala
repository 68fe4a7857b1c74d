package io.serac.spark.stage

import scala.jdk.CollectionConverters._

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
  val FilteredRows: String = "keyFilteredRows"
  val PeakMemory: String = "peakMemory"
  val CachedBytes: String = "cachedBytes"
  val GpuRows: String = "gpuRows"
  val Files: String = "numFiles"
  val PrunedFiles: String = "prunedFiles"

  /** Iceberg's names, for metrics that a table format creates and the engine feeds. */
  private val Splits = "numSplits"
  private val Deletes = "numDeletes"

  /** The field of the engine's SeracMetrics that feeds each metric. */
  private val Fields = Map(
    Rows -> "rows",
    Bytes -> "bytes",
    Time -> "nanoseconds",
    PrunedRows -> "pruned_rows",
    Spilled -> "spilled_bytes",
    Splits -> "splits",
    PrunedRowGroups -> "pruned_row_groups",
    Deletes -> "deleted_rows",
    FilteredRows -> "filtered_rows",
    PeakMemory -> "peak_bytes",
    CachedBytes -> "cached_bytes",
    GpuRows -> "gpu_rows"
  )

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
    FilteredRows -> SQLMetrics.createMetric(spark, "rows dropped by runtime filters"),
    CachedBytes -> SQLMetrics.createSizeMetric(spark, "size taken from the cache"),
    Files -> SQLMetrics.createMetric(spark, "number of files"),
    PrunedFiles -> SQLMetrics.createMetric(spark, "files pruned")
  )

  def createForGpu(spark: SparkContext): Map[String, SQLMetric] =
    Map(GpuRows -> SQLMetrics.createMetric(spark, "rows read on a GPU"))

  /** Those of a node's metrics that the engine feeds. */
  def slot(metrics: Map[String, SQLMetric]): Map[String, SQLMetric] =
    metrics.filter { case (name, _) => Fields.contains(name) }

  /** What each of a task's slots holds so far, by the metrics' names. */
  def values(native: NativeTask): Seq[String => Long] =
    native.metrics().asScala.toSeq.map(slot => (name: String) => slot.get(Fields(name)).longValue)

  def report(slots: Array[Map[String, SQLMetric]], native: NativeTask, task: TaskContext): Unit =
    slots.zip(values(native)).foreach { case (metrics, value) =>
      metrics.foreach { case (name, metric) => metric.add(value(name)) }
      if (value(CachedBytes) > 0) Surplus.cache.touch()
      if (metrics.contains(PrunedRows)) Internals.recordInput(task, value(Rows), value(Bytes))
    }
}
