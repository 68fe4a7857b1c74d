package io.serac.spark.stage

import scala.collection.compat._
import scala.jdk.OptionConverters._

import org.apache.spark.sql.serac.{Budget, Internals}

import io.serac.core.{NativeTask, Output, SpillFiles}
import io.serac.files.{FileHost, FileReader}
import io.serac.spark.expressions.HostEvaluator
import io.serac.spark.source.RemoteFiles

/** Serves the engine its memory, chunks and files. Once closed it only takes memory back. */
private final class SparkHost(
    budget: Budget,
    private var inputs: Map[Int, Iterator[Array[Byte]]],
    files: Seq[(Feed.Remote, RemoteFiles)],
    val evaluator: HostEvaluator,
    destination: Option[Output] = None
) extends FileHost
    with AutoCloseable {
  private val taskFiles = new TaskFiles(budget, files)
  override protected val spillFiles: SpillFiles =
    new SpillFiles(() => Internals.newLocalFile(), Internals.ioKeyBits.toJavaPrimitive)
  private val memory = new EngineMemory(budget, taskFiles, evaluator)

  /** The bytes written to spill files. */
  def spilledBytes: Long = spillFiles.writtenBytes

  /** Adds files that the run may read, before it starts. */
  def addFiles(more: Seq[(Feed.Remote, RemoteFiles)]): Unit = taskFiles.add(more)

  /** Lets the task's other consumers of memory draw on a running task. */
  def lend(task: NativeTask): Unit = memory.lend(task)

  override def reserve(bytes: Long): Long = memory.reserve(bytes)

  override def release(bytes: Long): Unit = memory.release(bytes)

  override def borrow(bytes: Long): Boolean = memory.borrow(bytes)

  override def repay(bytes: Long): Unit = memory.repay(bytes)

  override def growCache(bytes: Long): Unit = memory.growCache(bytes)

  override def nextChunk(input: Int): Array[Byte] = inputs.get(input).flatMap(_.nextOption()).orNull

  override def evaluate(hostExpression: Int, request: Array[Byte]): Array[Byte] =
    evaluator.evaluate(hostExpression, request)

  override protected def reader(location: String): FileReader = taskFiles.reader(location)

  override protected def isExpendable(location: String): Boolean = taskFiles.isExpendable(location)

  override protected def output(): Output = destination.get

  override def close(): Unit = {
    inputs = Map.empty
    try taskFiles.close()
    finally spillFiles.close()
  }
}
