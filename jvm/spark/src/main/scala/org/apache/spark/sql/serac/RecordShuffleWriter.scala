package org.apache.spark.sql.serac

import org.apache.spark.{ShuffleDependency, TaskContext}
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLShuffleWriteMetricsReporter}

import io.serac.spark.stage.TaskBlocks

/**
 * Gives blocks to the shuffle manager as records. A checksum of those would depend on the order of
 * the rows in them, so the engine's is reported instead.
 */
private final class RecordShuffleWriter(metrics: Map[String, SQLMetric], checksums: Boolean)
    extends Version.MapWriter {

  override protected def createMetricsReporter(task: TaskContext): ShuffleWriteMetricsReporter =
    new SQLShuffleWriteMetricsReporter(task.taskMetrics().shuffleWriteMetrics, metrics)

  override protected def writeMap(
      blocks: => TaskBlocks,
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      task: TaskContext
  )(byManager: => MapStatus): MapStatus = {
    val status = byManager
    if (!checksums) status
    else {
      val sizes = Array.tabulate(dependency.partitioner.numPartitions)(status.getSizeForBlock)
      Version.mapStatus(status.location, sizes, status.mapId, blocks.checksum)
    }
  }
}
