package org.apache.spark.sql.serac

import java.util.UUID

import org.apache.spark.{io => _, _}
import org.apache.spark.internal.config
import org.apache.spark.rdd.RDD
import org.apache.spark.shuffle.IndexShuffleBlockResolver
import org.apache.spark.shuffle.sort.SortShuffleManager
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLShuffleReadMetricsReporter}
import org.apache.spark.sql.internal.SQLConf

import io.serac.spark.stage.BlockSet

/**
 * A shuffle of the engine's blocks. A direct one is written by the engine, a file per map task, and
 * read without Spark's compression. Any other goes through the shuffle manager as records.
 */
final class BlockShuffle(
    blocks: RDD[(Int, Array[Byte])],
    partitions: Int,
    direct: Boolean,
    conf: SQLConf,
    writeMetrics: Map[String, SQLMetric],
    readMetrics: Map[String, SQLMetric]
) extends BlockSet {
  override val id: UUID = UUID.randomUUID()

  private val fetchesInBatches: Boolean = conf.fetchShuffleBlocksInBatch

  val dependency: ShuffleDependency[Int, Array[Byte], Array[Byte]] = {
    val writer =
      if (direct) new DirectShuffleWriter(writeMetrics)
      else new RecordShuffleWriter(writeMetrics, Version.checksumsShuffles(conf))
    val partitioner = new PartitionIdPassthrough(partitions)
    Version.shuffleDependency(blocks, partitioner, writer, conf)
  }
  if (direct) dependency.setShuffleMergeAllowed(false)

  override def dependencies: Seq[Dependency[_]] = Seq(dependency)

  override def readAll(task: TaskContext): Iterator[Array[Byte]] =
    read(CoalescedPartitionSpec(0, partitions), task)

  def rdd(specs: Array[ShufflePartitionSpec]): RDD[Array[Byte]] = new BlockShuffleRDD(this, specs)

  private[serac] def read(spec: ShufflePartitionSpec, task: TaskContext): Iterator[Array[Byte]] = {
    val (maps, reducers) = ranges(spec)
    val metrics =
      new SQLShuffleReadMetricsReporter(
        task.taskMetrics().createTempShuffleReadMetrics(),
        readMetrics)
    if (direct) new DirectShuffleReader(dependency, maps, reducers, fetchesInBatches, task, metrics)
    else {
      SparkEnv.get.shuffleManager.getReader[Int, Array[Byte]](
        dependency.shuffleHandle,
        maps._1,
        maps._2,
        reducers._1,
        reducers._2,
        task,
        metrics).read().map(_._2)
    }
  }

  /** The half-open ranges of map tasks and of partitions that a reader covers. */
  private def ranges(spec: ShufflePartitionSpec): ((Int, Int), (Int, Int)) = spec match {
    case CoalescedPartitionSpec(start, end, _) => ((0, Int.MaxValue), (start, end))
    case PartialReducerPartitionSpec(reducer, start, end, _) =>
      ((start, end), (reducer, reducer + 1))
    case PartialMapperPartitionSpec(map, start, end) => ((map, map + 1), (start, end))
    case CoalescedMapperPartitionSpec(start, end, count) => ((start, end), (0, count))
  }

  private[serac] def locations(spec: ShufflePartitionSpec): Seq[String] = {
    val tracker = SparkEnv.get.mapOutputTracker.asInstanceOf[MapOutputTrackerMaster]
    ranges(spec) match {
      case ((_, Int.MaxValue), (start, end)) =>
        (start until end).flatMap(tracker.getPreferredLocationsForShuffle(dependency, _)).distinct
      case ((start, end), _) => tracker.getMapLocation(dependency, start, end)
    }
  }
}

object BlockShuffle {

  /** Early patches of Spark 3.5 hide the list by which a shuffle's files are deleted. */
  private val ListsMapTasks =
    classOf[IndexShuffleBlockResolver].getMethods.exists(_.getName == "taskIdMapsForShuffle")

  /** Whether shuffle files are Spark's own, on local disks, and unencrypted. */
  def mayBeDirect(env: SparkEnv): Boolean =
    env.shuffleManager.getClass == classOf[SortShuffleManager] &&
      ListsMapTasks && !env.serializerManager.encryptionEnabled &&
      config.SHUFFLE_IO_PLUGIN_CLASS.defaultValue.contains(
        env.conf.get(config.SHUFFLE_IO_PLUGIN_CLASS))
}

private final class BlockShuffleRDD(
    shuffle: BlockShuffle,
    @transient private val specs: Array[ShufflePartitionSpec]
) extends RDD[Array[Byte]](shuffle.dependency.rdd.context, shuffle.dependencies) {
  import BlockShuffleRDD.Read

  override protected def getPartitions: Array[Partition] =
    Array.tabulate(specs.length)(index => Read(index, specs(index)))

  override protected def getPreferredLocations(partition: Partition): Seq[String] =
    shuffle.locations(partition.asInstanceOf[Read].spec)

  override def compute(partition: Partition, task: TaskContext): Iterator[Array[Byte]] =
    shuffle.read(partition.asInstanceOf[Read].spec, task)
}

private object BlockShuffleRDD {
  private final case class Read(index: Int, spec: ShufflePartitionSpec) extends Partition
}
