package org.apache.spark.sql.serac

import java.io.{ByteArrayInputStream, ByteArrayOutputStream}

import scala.collection.mutable
import scala.util.Using
import scala.util.control.NonFatal

import org.apache.spark.{MapOutputTrackerMaster, ShuffleDependency, SparkEnv, TaskContext}
import org.apache.spark.internal.Logging
import org.apache.spark.io.CompressionCodec
import org.apache.spark.rdd.RDD

/** Brings chunks of rows to the driver. */
object ResultChunks extends Logging {

  /** A result that grows past this on the driver is left to a job, and so to Spark's limits. */
  private val MostDriverBytes = 8L << 20

  def byJob(chunks: RDD[Array[Byte]]): Iterator[Array[Byte]] = {
    val codec = CompressionCodec.createCodec(SparkEnv.get.conf)
    val results = chunks.context.runJob(chunks, Compressed, chunks.partitions.indices)
    results.iterator.flatMap(_.iterator).map { bytes =>
      Using.resource(codec.compressedInputStream(new ByteArrayInputStream(bytes)))(_.readAllBytes())
    }
  }

  /** Computes the chunks on this thread. After any failure a job must run, to recover or report. */
  def onDriver(chunks: RDD[Array[Byte]]): Option[Iterator[Array[Byte]]] =
    if (hasInput(chunks)) computed(chunks).filter(_ => hasInput(chunks)) else None

  /** A shuffle that Spark has cleaned up reads as empty on the driver. Only a job runs it again. */
  private def hasInput(rdd: RDD[_]): Boolean = rdd.dependencies.forall {
    case shuffle: ShuffleDependency[_, _, _] =>
      val tracker = SparkEnv.get.mapOutputTracker.asInstanceOf[MapOutputTrackerMaster]
      tracker.getNumAvailableOutputs(shuffle.shuffleId) == shuffle.rdd.getNumPartitions
    case narrow => hasInput(narrow.rdd)
  }

  private def computed(chunks: RDD[Array[Byte]]): Option[Iterator[Array[Byte]]] = {
    val task = TaskContext.empty()
    try {
      val source = chunks.partitions.iterator.flatMap(chunks.iterator(_, task))
      val kept = mutable.ArrayBuffer.empty[Array[Byte]]
      def fits = kept.map(_.length.toLong).sum <= MostDriverBytes
      while (fits && source.hasNext) kept += source.next()
      if (fits) Some(kept.iterator) else None
    } catch {
      case NonFatal(failure) =>
        logDebug("The last stage failed on the driver, and runs as a job", failure)
        None
    } finally task.markTaskCompleted(None)
  }

  /**
   * As stock compresses its rows, which `spark.driver.maxResultSize` counts. For a lambda, Spark
   * would parse class files in every job.
   */
  private object Compressed
      extends ((TaskContext, Iterator[Array[Byte]]) => Array[Array[Byte]])
      with Serializable {
    override def apply(task: TaskContext, chunks: Iterator[Array[Byte]]): Array[Array[Byte]] = {
      val codec = CompressionCodec.createCodec(SparkEnv.get.conf)
      chunks.map { chunk =>
        val bytes = new ByteArrayOutputStream
        Using.resource(codec.compressedOutputStream(bytes))(_.write(chunk))
        bytes.toByteArray
      }.toArray
    }
  }
}
