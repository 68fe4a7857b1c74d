package io.serac.spark.stage

import java.nio.ByteBuffer
import java.nio.charset.StandardCharsets.UTF_8

import scala.jdk.OptionConverters._

import org.apache.spark.sql.serac.{Budget, Internals}

import io.serac.core.{Host, NativeTask, Output, SpillFiles}
import io.serac.iceberg.FileReader
import io.serac.spark.expressions.SiteRunner
import io.serac.spark.source.RemoteFiles

/** Serves the engine its memory, chunks and files. Once closed it only takes memory back. */
private final class SparkHost(
    budget: Budget,
    private var inputs: Map[Int, Iterator[Array[Byte]]],
    files: Seq[(Feed.Remote, RemoteFiles)],
    val sites: SiteRunner,
    output: Option[Output] = None
) extends Host
    with AutoCloseable {
  private val taskFiles = new TaskFiles(budget, files)
  private val spillFiles =
    new SpillFiles(() => Internals.newLocalFile(), Internals.ioKeyBits.toJavaPrimitive)
  private val memory = new EngineMemory(budget, taskFiles, sites)

  /** The bytes written to spill files. */
  def spilledBytes: Long = spillFiles.writtenBytes

  /** Lets the task's other consumers of memory draw on a running task. */
  def lend(task: NativeTask): Unit = memory.lend(task)

  override def reserve(bytes: Long): Long = memory.reserve(bytes)

  override def release(bytes: Long): Unit = memory.release(bytes)

  override def nextChunk(input: Int): Array[Byte] = inputs.get(input).flatMap(_.nextOption()).orNull

  override def fileSize(location: Array[Byte]): Long = withReader(location)(_.open(_))

  override def fileRead(location: Array[Byte], offset: Long, destination: ByteBuffer): Unit =
    withReader(location)(_.read(_, offset, destination))

  override def fileFetch(location: Array[Byte], offset: Long, size: Int): Boolean =
    withReader(location)(_.fetch(_, offset, size))

  override def fileDrop(location: Array[Byte], offset: Long, size: Int): Unit =
    withReader(location)(_.drop(_, offset))

  override def fileClose(location: Array[Byte]): Unit = withReader(location)(_.close(_))

  override def evaluate(site: Int, rows: Array[Byte]): Array[Byte] = sites.evaluate(site, rows)

  override def spillWrite(file: Int, bytes: ByteBuffer): Unit = spillFiles.write(file, bytes)

  override def spillRead(file: Int, offset: Long, destination: ByteBuffer): Unit =
    spillFiles.read(file, offset, destination)

  override def spillRemove(file: Int): Unit = spillFiles.remove(file)

  override def outputOpen(file: Int, message: ByteBuffer): Unit = output.get.open(file, message)

  override def outputWrite(file: Int, bytes: ByteBuffer): Unit = output.get.write(file, bytes)

  override def outputClose(file: Int, message: ByteBuffer): Unit = output.get.close(file, message)

  private def withReader[T](location: Array[Byte])(action: (FileReader, String) => T): T = {
    val name = new String(location, UTF_8)
    action(taskFiles.reader(name), name)
  }

  override def close(): Unit = {
    inputs = Map.empty
    try taskFiles.close()
    finally spillFiles.close()
  }
}
