package io.serac.spark.stage

import scala.reflect.ClassTag

import org.apache.spark.{Dependency, NarrowDependency, Partition, SparkContext, TaskContext}
import org.apache.spark.rdd.RDD

import io.serac.core.Output

/** Takes the files that a run writes, and serves the inputs that depend on them. */
final case class Destination(output: Output, inputs: Map[Int, Iterator[Array[Byte]]])

/**
 * Runs a program once for each list of feeds. A task is sent only its own feeds. `results` is given
 * the means to start the run.
 */
private final class StageRDD[T: ClassTag](
    spark: SparkContext,
    program: Program,
    upstream: Map[Int, RDD[Array[Byte]]],
    @transient val stage: StageBuilder,
    @transient val pipeline: Pipeline,
    results: (Option[Destination] => TaskRun) => Iterator[T]
) extends RDD[T](spark, Nil) {
  import StageRDD._

  private def tasks = pipeline.tasks

  override protected def getPartitions: Array[Partition] =
    Array.tabulate(tasks.size)(index => Task(index, tasks(index).toArray))

  override protected def getDependencies: Seq[Dependency[_]] =
    upstream.toSeq.map { case (input, rdd) => new FeedDependency(rdd, input, tasks) } ++
      program.shared.flatMap(_.source.dependencies).distinct

  override protected def getPreferredLocations(partition: Partition): Seq[String] =
    filesOf(partition).flatMap(_.hosts).distinct

  override def compute(partition: Partition, task: TaskContext): Iterator[T] = {
    val feeds = partition.asInstanceOf[Task].feeds
    val readers = program.readers.map { case (input, spark) => input -> new spark.InTask(task) }
    val inputs = feeds.groupBy(_.input).map { case (input, parts) =>
      val chunks = parts.iterator.flatMap {
        case Feed.Chunk(_, bytes) => Iterator.single(bytes)
        case file: Feed.File =>
          file.split.foreach(readers(input).moveTo(_))
          Iterator.single(file.task)
        case Feed.Upstream(_, parent) => upstream(input).iterator(parent, task)
      }
      input -> readers.get(input).fold(chunks)(chunks ++ _.end())
    }
    val tables = program.shared.flatMap { shared =>
      shared.input.map(_ -> Iterator.single(shared.source).flatMap(_.readAll(task)))
    }
    results { destination =>
      val all = inputs ++ tables ++ readers.values.flatMap(_.inputs) ++
        destination.iterator.flatMap(_.inputs)
      TaskRun.inTask(program, all, filesOf(partition), task, destination.map(_.output))
    }
  }
}

private object StageRDD {
  private final case class Task(index: Int, feeds: Array[Feed]) extends Partition

  private def filesOf(partition: Partition): Seq[Feed.File] =
    partition.asInstanceOf[Task].feeds.toSeq.collect { case file: Feed.File => file }

  private final class FeedDependency(
      rdd: RDD[Array[Byte]],
      input: Int,
      @transient private val tasks: IndexedSeq[Seq[Feed]]
  ) extends NarrowDependency(rdd) {
    override def getParents(task: Int): Seq[Int] =
      tasks(task).collect { case Feed.Upstream(`input`, parent) => parent.index }
  }
}
