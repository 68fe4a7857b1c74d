package io.serac.spark.stage

import java.io.File
import java.time.Duration

import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.spark.TaskContext
import org.apache.spark.sql.serac.{Budget, Internals}
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.serac.core.{EngineException, NativeObject, NativeTask, Output}
import io.serac.spark.expressions.SiteRunner

/** One run of a program, with all that it holds. */
final class TaskRun private (program: Program, task: Option[TaskContext]) extends AutoCloseable {
  private var resources = List.empty[AutoCloseable]
  private var native: NativeTask = _
  private val sites = new SiteRunner(program.errors)

  private def own[T <: AutoCloseable](resource: T): T = {
    resources ::= resource
    resource
  }

  private def open(host: SparkHost, deletes: Seq[SharedDeletes]): Unit = translating(sites) {
    own(host)
    val plan =
      own(ExecutorState.objects.lease(program.id, () => NativeObject.parsePlan(program.plan), true))
    val shared = task.toSeq.flatMap { task =>
      obtain(task, program.shared.toSeq.map(exchanged(task)) ++ deletes.map(deleted))
    }
    native = own(new NativeTask(plan.`object`, host, shared.asJava))
    task.foreach { task =>
      own[AutoCloseable] { () =>
        NodeMetrics.report(program.metrics, native.metrics(), task)
        Internals.recordPeakMemory(task, native.peakBytes())
      }
      own(ExecutorState.every(TaskRun.KillCheckPeriod)(if (task.isInterrupted()) native.cancel()))
    }
  }

  private def exchanged(task: TaskContext)(shared: SharedObject): TaskRun.Wanted =
    TaskRun.Wanted(
      Option.when(program.sharesObjects)(shared.key),
      budget => {
        val input = Map(0 -> shared.source.readAll(task))
        build(shared.build, new SparkHost(budget, input, Nil, new SiteRunner(shared.errors)))
      }
    )

  private def deleted(deletes: SharedDeletes): TaskRun.Wanted =
    TaskRun.Wanted(
      Option.when(deletes.build.cached)(deletes.key),
      budget => {
        val files = deletes.build.remote.map(_ -> program.files(deletes.input))
        build(deletes.build.message, new SparkHost(budget, Map.empty, files, sites))
      }
    )

  private def build(message: Array[Byte], host: SparkHost): NativeObject =
    Using.resource(host)(_ => translating(host.sites)(NativeObject.buildShared(message, host)))

  /** Builds what no other task is building before it waits, so that tasks share the work. */
  private def obtain(task: TaskContext, wanted: Seq[TaskRun.Wanted]): Seq[NativeObject] = {
    def attempt(wanted: TaskRun.Wanted, wait: Boolean) = wanted.key match {
      case Some(key) =>
        Option(ExecutorState.objects.lease(key, () => wanted.build(Budget.ofExecutor()), wait))
          .map(own(_).`object`)
      case None => Some(own(wanted.build(Budget.ofTask(task))))
    }
    wanted.zip(wanted.map(attempt(_, wait = false))).flatMap { case (shared, ready) =>
      ready.orElse(attempt(shared, wait = true))
    }
  }

  /** Turns the engine's failures into the exceptions that Spark would throw. */
  private def translating[T](errors: SiteRunner)(call: => T): T =
    try call
    catch {
      case failure: EngineException if failure.kind == EngineException.Kind.VALUE =>
        throw errors.exception(failure.site, failure.operands)
      case failure: EngineException =>
        task.foreach(Internals.killIfInterrupted)
        throw failure
    }

  private[stage] def call[T](action: NativeTask => T): T = translating(sites) {
    task.foreach(Internals.killIfInterrupted)
    action(native)
  }

  /** Pulls results until `next` returns None, then closes without waiting for the task to end. */
  private[stage] def results[T](next: NativeTask => Option[T]): Iterator[T] =
    Iterator.unfold(()) { _ =>
      val result = call(next)
      if (result.isEmpty) close()
      result.map(_ -> (()))
    }

  /** Each batch lasts until the iterator is next asked for one. */
  def batches(types: Array[DataType]): Iterator[ColumnarBatch] =
    results(native => Some(native.nextBatch()).filter(_ != 0L).map(ArrowColumn.batch(_, types)))

  override def close(): Unit = {
    val open = resources
    resources = Nil
    Using.Manager(use => open.reverse.foreach(use(_))).get
  }
}

object TaskRun {
  private val KillCheckPeriod = Duration.ofMillis(100)

  /** A shared object that a task needs. Without a key, the task builds one for itself alone. */
  private final case class Wanted(key: Option[Any], build: Budget => NativeObject)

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
    val host = new SparkHost(Budget.ofTask(task), inputs, remote, run.sites, output)
    run.open(host, files.flatMap(_.deletes).distinctBy(_.id))
    run
  }

  /** Starts a run that uses no shared objects, outside any task. */
  private[stage] def onDriver(
      program: Program,
      inputs: Map[Int, Iterator[Array[Byte]]]): TaskRun = {
    val run = new TaskRun(program, None)
    try run.open(new SparkHost(Budget.ofExecutor(), inputs, Nil, run.sites), Nil)
    finally if (run.native == null) run.close()
    run
  }
}

/** A run's (partition, block) pairs, which the engine can also write to a file itself. */
final class TaskBlocks(run: TaskRun) extends Iterator[(Int, Array[Byte])] {
  private val blocks = run.results(native => Option(native.nextBlock()))

  override def hasNext: Boolean = blocks.hasNext

  override def next(): (Int, Array[Byte]) = {
    val block = blocks.next()
    (block.partition, block.bytes)
  }

  def writeTo(file: File, partitions: Int): TaskBlocks.Written = run.call { native =>
    val sizes = native.writeBlocks(file.getPath, partitions)
    val writerSlot = native.metrics()
    TaskBlocks.Written(sizes, rows = writerSlot(0), nanoseconds = writerSlot(2))
  }
}

object TaskBlocks {
  final case class Written(sizes: Array[Long], rows: Long, nanoseconds: Long)
}
