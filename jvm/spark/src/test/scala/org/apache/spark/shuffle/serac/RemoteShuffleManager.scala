package org.apache.spark.shuffle.serac

import java.io.{ByteArrayInputStream, ByteArrayOutputStream}
import java.nio.file.{Files, Path}

import scala.collection.compat._
import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.spark.{ShuffleDependency, SparkConf, SparkEnv, TaskContext}
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.shuffle._
import org.apache.spark.shuffle.sort.SortShuffleManager

/**
 * Stands in for a remote shuffle service, with a shared folder as the service. Records are cut out
 * of one serializing stream, and a reader gets them end to end, the last map task's first.
 */
final class RemoteShuffleManager(conf: SparkConf) extends SortShuffleManager(conf) {
  override def registerShuffle[K, V, C](
      shuffleId: Int,
      dependency: ShuffleDependency[K, V, C]): ShuffleHandle = {
    require(dependency.serializer.supportsRelocationOfSerializedObjects)
    new BaseShuffleHandle(shuffleId, dependency)
  }

  override def getWriter[K, V](
      handle: ShuffleHandle,
      mapId: Long,
      task: TaskContext,
      metrics: ShuffleWriteMetricsReporter): ShuffleWriter[K, V] = new ShuffleWriter[K, V] {
    private val dependency = dependencyOf(handle)
    private val partitions =
      Array.fill(dependency.partitioner.numPartitions)(new ByteArrayOutputStream)

    override def write(records: Iterator[Product2[K, V]]): Unit = {
      val record = new ByteArrayOutputStream
      val stream = dependency.serializer.newInstance().serializeStream(record)
      for (pair <- records) {
        record.reset()
        stream.writeKey[Any](pair._1).writeValue[Any](pair._2).flush()
        record.writeTo(partitions(dependency.partitioner.getPartition(pair._1)))
        metrics.incRecordsWritten(1)
        metrics.incBytesWritten(record.size.toLong)
      }
      for ((bytes, partition) <- partitions.zipWithIndex) {
        Files.write(
          folder(handle, partition).resolve(task.partitionId().toString),
          bytes.toByteArray)
      }
    }

    override def stop(success: Boolean): Option[MapStatus] = Option.when(success)(
      MapStatus(SparkEnv.get.blockManager.shuffleServerId, getPartitionLengths(), mapId, 0L))

    override def getPartitionLengths(): Array[Long] = partitions.map(_.size.toLong)
  }

  override def getReader[K, C](
      handle: ShuffleHandle,
      startMap: Int,
      endMap: Int,
      startPartition: Int,
      endPartition: Int,
      task: TaskContext,
      metrics: ShuffleReadMetricsReporter): ShuffleReader[K, C] = () => {
    val bytes = new ByteArrayOutputStream
    for (partition <- startPartition until endPartition) {
      Using.resource(Files.list(folder(handle, partition)))(_.iterator.asScala.toList)
        .filter(file => (startMap until endMap).contains(file.getFileName.toString.toInt))
        .sorted.reverse.foreach(Files.copy(_, bytes))
    }
    dependencyOf(handle).serializer.newInstance()
      .deserializeStream(new ByteArrayInputStream(bytes.toByteArray))
      .asKeyValueIterator.asInstanceOf[Iterator[Product2[K, C]]]
  }

  private def dependencyOf(handle: ShuffleHandle) =
    handle.asInstanceOf[BaseShuffleHandle[Any, Any, Any]].dependency

  private def folder(handle: ShuffleHandle, partition: Int) = Files.createDirectories(
    Path.of(conf.get(RemoteShuffleManager.Folder), s"${handle.shuffleId}-$partition"))
}

object RemoteShuffleManager {
  val Folder = "spark.test.remoteShuffleFolder"
}
