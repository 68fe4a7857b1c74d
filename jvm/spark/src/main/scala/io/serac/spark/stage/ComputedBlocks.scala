package io.serac.spark.stage

import java.util.UUID
import java.util.concurrent.ConcurrentHashMap

import scala.collection.mutable

import org.apache.spark.{Dependency, NarrowDependency, Partition, TaskContext}
import org.apache.spark.rdd.RDD

/**
 * Blocks that their reader computes, from an RDD that depends on no shuffle of its own. A table and
 * its key filters read the same ones, so an executor keeps them while a task that read them runs.
 */
final class ComputedBlocks(rdd: RDD[Array[Byte]]) extends BlockSet {
  import ComputedBlocks._

  override val id: UUID = UUID.randomUUID()
  private val partitions: Array[Partition] = rdd.partitions

  /** Those of the stages whose keys filter its scans. */
  @transient override val dependencies: Seq[Dependency[_]] = rdd.dependencies.flatMap(shufflesOf)

  override def readAll(task: TaskContext): Iterator[Array[Byte]] = {
    val entry = entries.compute(id, (_, held) => Option(held).getOrElse(new Entry).used(1))
    task.addTaskCompletionListener[Unit] { _ =>
      entries.compute(id, (_, held) => Some(held.used(-1)).filter(_.users > 0).orNull): Unit
    }
    entry.read(partitions.iterator.flatMap(rdd.iterator(_, task)))
  }
}

private object ComputedBlocks {

  /** They lie unbooked on the heap. More than this are computed again for each reader. */
  private val MostKeptBytes = 16L << 20

  private val entries = new ConcurrentHashMap[UUID, Entry]

  private def shufflesOf(dependency: Dependency[_]): Seq[Dependency[_]] = dependency match {
    case narrow: NarrowDependency[_] => narrow.rdd.dependencies.flatMap(shufflesOf)
    case shuffle => Seq(shuffle)
  }

  private final class Entry {
    var users: Int = 0
    private var whole = Option.empty[collection.Seq[Array[Byte]]]

    def used(change: Int): Entry = {
      users += change
      this
    }

    def read(compute: => Iterator[Array[Byte]]): Iterator[Array[Byte]] = synchronized {
      whole.map(_.iterator).getOrElse {
        val (source, first) = (compute, mutable.ArrayBuffer.empty[Array[Byte]])
        var bytes = 0L
        while (bytes <= MostKeptBytes && source.hasNext) {
          first += source.next()
          bytes += first.last.length
        }
        if (bytes <= MostKeptBytes) whole = Some(first)
        first.iterator ++ source
      }
    }
  }
}
