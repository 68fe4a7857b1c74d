package org.apache.spark.sql.serac

import java.nio.file.Files

import org.apache.spark.{ShuffleDependency, SparkEnv, TaskContext}
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.shuffle.IndexShuffleBlockResolver
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLShuffleWriteMetricsReporter}
import org.apache.spark.util.collection.OpenHashSet

import io.serac.spark.stage.TaskBlocks

/** Has the engine write a map task's one data file, and commits it as Spark's writers do. */
private final class DirectShuffleWriter(metrics: Map[String, SQLMetric])
    extends Version.MapWriter {

  override protected def writeMap(
      input: => TaskBlocks,
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      task: TaskContext
  )(byManager: => MapStatus): MapStatus = {
    val blocks = input
    val env = SparkEnv.get
    val resolver = env.shuffleManager.shuffleBlockResolver.asInstanceOf[IndexShuffleBlockResolver]
    val shuffleId = dependency.shuffleId
    // Spark deletes a shuffle's files by this list.
    val maps = resolver.taskIdMapsForShuffle.computeIfAbsent(shuffleId, _ => new OpenHashSet[Long])
    maps.synchronized(maps.add(mapId))

    val file = resolver.createTempFile(resolver.getDataFile(shuffleId, mapId))
    try {
      val written = blocks.writeTo(file, dependency.partitioner.numPartitions)
      resolver.writeMetadataFileAndCommit(shuffleId, mapId, written.sizes, Array.empty, file)
      val reporter =
        new SQLShuffleWriteMetricsReporter(task.taskMetrics().shuffleWriteMetrics, metrics)
      reporter.incBytesWritten(written.sizes.sum)
      reporter.incRecordsWritten(written.rows)
      reporter.incWriteTime(written.nanoseconds)
      Version.mapStatus(env.blockManager.shuffleServerId, written.sizes, mapId, blocks.checksum)
    } finally {
      Files.deleteIfExists(file.toPath): Unit
    }
  }
}
