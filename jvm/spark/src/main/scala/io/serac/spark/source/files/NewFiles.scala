package io.serac.spark.source.files

import java.io.OutputStream
import java.nio.ByteBuffer

import scala.util.control.NonFatal

import org.apache.hadoop.fs.Path
import org.apache.hadoop.mapreduce.TaskAttemptContext
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.datasources.{
  DataSourceUtils, OutputWriter, OutputWriterFactory
}
import org.apache.spark.sql.types.StructType

import io.serac.core.{EngineException, Output}
import io.serac.proto.OutputEnd

/**
 * One task's files, one at a time. Spark names each as it asks for a writer, and the engine then
 * sends its bytes. A file without rows is left to Spark's writer, `stock`.
 */
final class NewFiles(stock: OutputWriterFactory, schema: StructType, rowGroupBytes: Long)
    extends OutputWriterFactory
    with Output {
  private var latest: NewFile = _
  private var failure = Option.empty[Throwable]
  private lazy val buffer = new Array[Byte](NewFiles.BufferBytes)

  /** Of the file that was last named, once it is complete. */
  def latestRows: Long = latest.rows

  /**
   * Whether a failure of the run is the writer's own. If so, it is thrown when Spark closes the
   * file, since Spark reports a writer's failures otherwise than the query's.
   */
  def defers(cause: Throwable): Boolean = {
    if (cause.getSuppressed.exists(_.isInstanceOf[EngineException])) {
      NewFiles.EarlyTimes.get(cause.getMessage)
        .foreach(format => failure = Some(DataSourceUtils.newRebaseExceptionInWrite(format)))
    }
    failure.isDefined
  }

  override def getFileExtension(task: TaskAttemptContext): String = stock.getFileExtension(task)

  override def newInstance(
      path: String,
      keys: StructType,
      task: TaskAttemptContext): OutputWriter = {
    latest = new NewFile(path, task)
    latest
  }

  override def open(file: Int, message: ByteBuffer): Unit = noting(latest.create())

  override def write(file: Int, bytes: ByteBuffer): Unit = noting {
    while (bytes.hasRemaining) {
      val size = bytes.remaining.min(buffer.length)
      bytes.get(buffer, 0, size)
      latest.stream.write(buffer, 0, size)
    }
  }

  override def close(file: Int, message: ByteBuffer): Unit =
    latest.rows = OutputEnd.parseFrom(message).getRowCount

  private def noting(action: => Unit): Unit =
    try action
    catch {
      case NonFatal(cause) =>
        failure = Some(cause)
        throw cause
    }

  private final class NewFile(val path: String, task: TaskAttemptContext) extends OutputWriter {
    private var isAnnounced = false
    var stream: OutputStream = _
    var rows = 0L

    def create(): Unit = {
      val file = new Path(path)
      val system = file.getFileSystem(task.getConfiguration)
      val blockBytes = system.getDefaultBlockSize(file).max(rowGroupBytes)
      val replicas = system.getDefaultReplication(file)
      stream = system.create(file, false, NewFiles.BufferBytes, replicas, blockBytes)
    }

    override def write(keys: InternalRow): Unit = isAnnounced = true

    override def close(): Unit =
      try {
        if (stream != null) stream.close()
        else if (!isAnnounced) stock.newInstance(path, schema, task).close()
      } finally failure.foreach(cause => throw cause)
  }
}

private object NewFiles {
  private val BufferBytes = 256 << 10

  /** Spark's name for the format, by the words of parquet/write/times.h. */
  private val EarlyTimes = Map("too early" -> "Parquet", "too early for INT96" -> "Parquet INT96")
}
