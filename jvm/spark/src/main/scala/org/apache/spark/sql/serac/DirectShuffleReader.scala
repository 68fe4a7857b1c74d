package org.apache.spark.sql.serac

import java.io.{IOException, InputStream}

import scala.collection.compat._

import org.apache.spark.{ShuffleDependency, SparkConf, SparkEnv, TaskContext}
import org.apache.spark.serializer.SerializerManager
import org.apache.spark.shuffle._
import org.apache.spark.storage.{BlockId, ShuffleBlockBatchId, ShuffleBlockId}

/**
 * Reads what [[DirectShuffleWriter]] wrote, for half-open ranges of map tasks and of partitions.
 * Spark notices damage only through its codec, which is not used here. So this keeps track of whose
 * output it is reading, to report a fetch failure, on which Spark runs that map task again.
 */
private final class DirectShuffleReader(
    dependency: ShuffleDependency[Int, Array[Byte], Array[Byte]],
    maps: (Int, Int),
    reducers: (Int, Int),
    fetchesInBatches: Boolean,
    task: TaskContext,
    metrics: ShuffleReadMetricsReporter
) extends Iterator[Array[Byte]] {
  import DirectShuffleReader.{latest, NoSettings}

  private val outputs = SparkEnv.get.mapOutputTracker
    .getMapSizesByExecutorId(dependency.shuffleId, maps._1, maps._2, reducers._1, reducers._2)
    .toSeq
  private var current = Option.empty[BlockId]

  private def plainStreams = new SerializerManager(BlockSerializer, NoSettings) {
    override def wrapStream(block: BlockId, stream: InputStream): InputStream = {
      current = Some(block)
      stream
    }
  }

  private val records = if (outputs.forall(_._2.isEmpty)) Iterator.empty
  else new BlockStoreShuffleReader(
    dependency.shuffleHandle.asInstanceOf[BaseShuffleHandle[Int, _, Array[Byte]]],
    outputs.iterator,
    task,
    metrics,
    plainStreams,
    shouldBatchFetch = fetchesInBatches && reducers._2 - reducers._1 > 1
  ).read()

  task.addTaskCompletionListener[Unit](_ => latest.remove())

  override def hasNext: Boolean = reading(records.hasNext)

  override def next(): Array[Byte] = {
    latest.set(this)
    reading(records.next()._2)
  }

  private def reading[T](step: => T): T =
    try step
    catch { case cause: IOException => throw fetchFailure(cause) }

  private def fetchFailure(cause: Exception): Exception = {
    val failures = for {
      (mapId, reducer) <- current.iterator.collect {
        case ShuffleBlockId(_, mapId, reducer) => (mapId, reducer)
        case ShuffleBlockBatchId(_, mapId, reducer, _) => (mapId, reducer)
      }
      (address, blocks) <- outputs
      mapIndex <- blocks.collectFirst { case (ShuffleBlockId(_, `mapId`, _), _, index) => index }
    } yield new FetchFailedException(address, dependency.shuffleId, mapId, mapIndex, reducer, cause)
    failures.nextOption().getOrElse(cause)
  }
}

object DirectShuffleReader {
  private val NoSettings = new SparkConf(false)
  private val latest = new ThreadLocal[DirectShuffleReader]

  /**
   * What to throw for a block that the engine found damaged. It checks each before it asks for
   * another, so this is the last that the thread read.
   */
  def damaged(cause: Exception): Exception = Option(latest.get).fold(cause)(_.fetchFailure(cause))
}
