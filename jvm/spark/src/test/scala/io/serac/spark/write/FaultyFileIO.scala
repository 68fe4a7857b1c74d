package io.serac.spark.write

import java.io.IOException
import java.util.concurrent.ConcurrentLinkedQueue

import scala.jdk.CollectionConverters._

import org.apache.iceberg.aws.s3.S3FileIO
import org.apache.iceberg.hadoop.HadoopFileIO
import org.apache.iceberg.io.{InputFile, OutputFile, PositionOutputStream}
import org.apache.spark.TaskContext

/** Lists the files that tasks create, and runs `fault` once, at the first write to the second. */
final class Fault(fault: () => Unit) {
  private val log = new ConcurrentLinkedQueue[String]
  @volatile private var isSpent = false

  def created: Seq[String] = log.asScala.toSeq

  private def watch(file: OutputFile): OutputFile = new OutputFile {
    override def location(): String = file.location()
    override def toInputFile: InputFile = file.toInputFile
    override def create(): PositionOutputStream = watch(location(), file.create())
    override def createOrOverwrite(): PositionOutputStream =
      watch(location(), file.createOrOverwrite())
  }

  private def watch(location: String, stream: PositionOutputStream): PositionOutputStream = {
    log.add(location)
    val isSecond = log.size == 2
    new PositionOutputStream {
      override def getPos: Long = stream.getPos
      override def write(byte: Int): Unit = stream.write(byte)
      override def close(): Unit = stream.close()
      override def write(bytes: Array[Byte], offset: Int, size: Int): Unit = {
        stream.write(bytes, offset, size)
        if (isSecond && !isSpent) {
          isSpent = true
          fault()
        }
      }
    }
  }
}

object Fault {
  @volatile private var current = new Fault(() => ())

  def next(fault: => Unit): Fault = {
    current = new Fault(() => fault)
    current
  }

  private[write] def in(file: OutputFile): OutputFile =
    if (file.location.contains("/data/")) current.watch(file) else file
}

final class FaultyLocalFileIO extends HadoopFileIO {
  override def newOutputFile(location: String): OutputFile = Fault.in(super.newOutputFile(location))
}

final class FaultyS3FileIO extends S3FileIO {
  override def newOutputFile(location: String): OutputFile = Fault.in(super.newOutputFile(location))
}

/**
 * For executors in other processes. A task's first attempt gets no further than its second file: in
 * a table named `killed` its executor dies, and in any other it fails.
 */
final class CrashingFileIO extends HadoopFileIO {
  override def newOutputFile(location: String): OutputFile = {
    val isFirstAttempt = Option(TaskContext.get()).exists(_.attemptNumber() == 0)
    if (isFirstAttempt && location.endsWith("-00001.parquet")) Fault.next {
      if (location.contains("/killed/")) Runtime.getRuntime.halt(1)
      throw new IOException("the store is busy")
    }
    val file = super.newOutputFile(location)
    if (isFirstAttempt) Fault.in(file) else file
  }
}
