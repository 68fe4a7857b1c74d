package io.serac.spark.stage

import java.io.File
import java.time.Duration

import scala.collection.compat._
import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.spark.TaskContext
import org.apache.spark.sql.serac.{Budget, Internals}
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.serac.core.{NativeObject, NativeTask, Output}
import io.serac.spark.expressions.HostEvaluator

/** One run of a program, with all that it holds. */
final class TaskRun private (program: Program, task: Option[TaskContext]) extends AutoCloseable {
  private var resources = List.empty[AutoCloseable]
  private var native: NativeTask = _
  private val evaluator = new HostEvaluator(program.hostExpressions)

  private def own[T <: AutoCloseable](resource: T): T = {
    resources ::= resource
    resource
  }

  private def open(host: SparkHost, deletes: Seq[SharedDeletes]): Unit = translating {
    own(host)
    val plan =
      own(ExecutorState.objects.lease(program.id, () => NativeObject.parsePlan(program.plan), true))
    val shared =
      task.toSeq.flatMap(new SharedObjects(program, _, host, own(_): Unit).obtain(deletes))
    native = own(new NativeTask(plan.`object`, host, shared.asJava))
    host.lend(native)
    task.foreach { task =>
      own[AutoCloseable] { () =>
        NodeMetrics.report(program.metrics, native, task)
        program.reports.foreach(_(NodeMetrics.values(native)))
        GpuUse.report(native)
        Internals.recordMemory(task, native.peakBytes(), native.spilledMemory(), host.spilledBytes)
      }
      own(ExecutorState.every(TaskRun.KillCheckPeriod)(if (task.isInterrupted()) native.cancel()))
    }
  }

  private def translating[T](call: => T): T = Failures.translating(evaluator, task)(call)

  private[stage] def call[T](action: NativeTask => T): T = translating {
    task.foreach(Internals.killIfInterrupted)
    action(native)
  }

  /** Pulls results until `next` returns None, then closes without waiting for the task to end. */
  private[stage] def results[T](next: NativeTask => Option[T]): Iterator[T] =
    Iterator.continually(call(next)).takeWhile { result =>
      if (result.isEmpty) close()
      result.isDefined
    }.map(_.get)

  /** Each batch lasts until the iterator is next asked for one. */
  def batches(types: Array[DataType]): Iterator[ColumnarBatch] =
    results(native => Some(native.nextBatch()).filter(_ != 0L).map(ArrowColumn.batch(_, types)))

  /** Chunks for [[Rows.ofChunk]]. */
  def rowChunks: Iterator[Array[Byte]] = results(native => Option(native.nextRows()))

  /** Runs a program that returns no rows to its end. */
  def drain(): Unit = batches(Array.empty).foreach(_ => ())

  override def close(): Unit = {
    val open = resources
    resources = Nil
    Using.Manager(use => open.reverse.foreach(use(_))).get
  }
}

object TaskRun {
  private val KillCheckPeriod = Duration.ofMillis(100)

  /** Starts a run that is closed with its task at the latest. */
  private[stage] def inTask(
      program: Program,
      inputs: Map[Int, Iterator[Array[Byte]]],
      files: Seq[Feed.File],
      task: TaskContext,
      output: Option[Output] = None
  ): TaskRun = {
    val run = new TaskRun(program, Some(task))
    task.addTaskCompletionListener[Unit](_ => run.close())
    val remote = files.flatMap(file => file.remote.map(_ -> program.files(file.input)))
    val host = new SparkHost(
      Budget.of(task),
      inputs ++ program.gpu.map(_.feed(task)),
      remote,
      run.evaluator,
      output)
    run.open(host, files.flatMap(_.deletes).distinctBy(_.id))
    run
  }

  /** Starts a run that uses no shared objects, outside any task. */
  private[stage] def onDriver(
      program: Program,
      inputs: Map[Int, Iterator[Array[Byte]]]): TaskRun = {
    val run = new TaskRun(program, None)
    try run.open(new SparkHost(Budget.ofExecutor(), inputs, Nil, run.evaluator), Nil)
    finally if (run.native == null) run.close()
    run
  }
}

/** A run's (partition, block) pairs, which the engine can also write to a file itself. */
final class TaskBlocks(run: TaskRun) extends Iterator[(Int, Array[Byte])] {
  private var finalChecksum = 0L
  private val blocks = run.results { native =>
    val block = Option(native.nextBlock())
    if (block.isEmpty) finalChecksum = native.checksum()
    block
  }

  /** Of all the rows and their partitions, once the last block is out. */
  def checksum: Long = finalChecksum

  override def hasNext: Boolean = blocks.hasNext

  override def next(): (Int, Array[Byte]) = {
    val block = blocks.next()
    (block.partition, block.bytes)
  }

  def writeTo(file: File, partitions: Int): TaskBlocks.Written = run.call { native =>
    val sizes = native.writeBlocks(file.getPath, partitions)
    finalChecksum = native.checksum()
    val writerSlot = NodeMetrics.values(native).head
    TaskBlocks.Written(
      sizes,
      rows = writerSlot(NodeMetrics.Rows),
      nanoseconds = writerSlot(NodeMetrics.Time))
  }
}

object TaskBlocks {
  final case class Written(sizes: Array[Long], rows: Long, nanoseconds: Long)
}
