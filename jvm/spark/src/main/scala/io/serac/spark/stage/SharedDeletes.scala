package io.serac.spark.stage

import java.util.UUID

import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

/**
 * Stands for a group of delete files that several splits use. The list of its files is broadcast,
 * so a task's message does not grow with it.
 */
final class SharedDeletes private (
    catalog: Broadcast[Array[SharedDeletes.Build]],
    scan: UUID,
    val input: Int,
    index: Int,
    val isRemote: Boolean
) extends Serializable {
  def id: Long = SharedDeletes.id(input, index)

  /** New for each run of a scan, so that no query uses what another has loaded. */
  def key: Any = (scan, index)

  def build: SharedDeletes.Build = catalog.value(index)
}

object SharedDeletes {

  /** A SharedBuild message. Unless it is `cached`, each task that needs it builds its own. */
  final case class Build(message: Array[Byte], remote: Seq[Feed.Remote], cached: Boolean)

  /** What the engine knows one of an input's groups by. */
  def id(input: Int, index: Int): Long = input.toLong << Integer.SIZE | index

  def publish(spark: SparkContext, input: Int, builds: Seq[Build]): Seq[SharedDeletes] = {
    lazy val catalog = spark.broadcast(builds.toArray)
    lazy val scan = UUID.randomUUID()
    builds.zipWithIndex.map { case (build, index) =>
      new SharedDeletes(catalog, scan, input, index, build.remote.nonEmpty)
    }
  }
}
