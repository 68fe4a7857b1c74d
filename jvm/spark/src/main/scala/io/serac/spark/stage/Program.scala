package io.serac.spark.stage

import java.nio.ByteBuffer
import java.util.UUID

import scala.collection.compat._

import org.apache.spark.Partition
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.execution.metric.SQLMetric

import io.serac.spark.expressions.HostExpressions
import io.serac.spark.source.RemoteFiles
import io.serac.spark.source.files.SparkReaders

/** What all the tasks of one native pipeline have in common. */
final class Program(
    val plan: Array[Byte],
    val hostExpressions: HostExpressions,
    val metrics: Array[Map[String, SQLMetric]],
    val reports: Array[Seq[String => Long] => Unit],
    val shared: Array[SharedObject],
    val sharesObjects: Boolean,
    val files: Map[Int, RemoteFiles],
    val readers: Map[Int, SparkReaders],
    val gpu: Option[GpuUse]
) extends Serializable {
  val id: UUID = UUID.randomUUID()
}

/**
 * A join table or key filter that each executor builds from an exchange's blocks. A task that goes
 * without the table reads the blocks itself, as `input`.
 */
final class SharedObject(
    val source: BlockSet,
    val build: Array[Byte],
    val hostExpressions: HostExpressions,
    val input: Option[Int]
) extends Serializable {

  /** A key that Spark evaluates is only a number in the message, so equal bytes prove nothing. */
  private val own = Option.when(hostExpressions.anyEvaluated)(UUID.randomUUID())

  def key: Any = (source.id, ByteBuffer.wrap(build), own)
}

/** Part of what one task gives to one of the plan's inputs. */
sealed trait Feed extends Serializable {
  def input: Int
}

object Feed {
  final case class Chunk(input: Int, bytes: Array[Byte]) extends Feed

  /**
   * A FileTask message, those of its own files that are read through the scan's FileIO, in reading
   * order, and the hosts where it is best read. `split` is the same for Spark's own reader.
   */
  final case class File(
      input: Int,
      task: Array[Byte],
      remote: Seq[Remote],
      hosts: Seq[String] = Nil,
      deletes: Seq[SharedDeletes] = Nil,
      split: Option[PartitionedFile] = None
  ) extends Feed {
    def isRemote: Boolean = remote.nonEmpty || deletes.exists(_.isRemote)
  }

  /**
   * A part of a file that the engine will read: a split of a Parquet file, or else a `blob` of
   * exactly those bytes. `size` is the whole file's, by the manifest.
   */
  final case class Remote(
      location: String,
      size: Long,
      start: Long,
      length: Long,
      blob: Boolean = false)

  /** A partition of the input's RDD of chunks. */
  final case class Upstream(input: Int, partition: Partition) extends Feed
}
