package io.serac.spark.store

import java.nio.ByteBuffer
import java.nio.file.Files

import scala.collection.mutable

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs._
import org.apache.iceberg.hadoop.{HadoopFileIO, HadoopInputFile}
import org.apache.iceberg.io.InputFile

/** Local files behind streams that can fill a ByteBuffer, as those of HDFS can. */
final class ByteBufferFileIO extends HadoopFileIO(new Configuration) {
  val filled: mutable.Buffer[ByteBuffer] = mutable.Buffer.empty

  private final class Stream(file: Path, inner: FSDataInputStream)
      extends FSInputStream
      with ByteBufferPositionedReadable
      with StreamCapabilities {
    override def hasCapability(name: String): Boolean = name == StreamCapabilities.PREADBYTEBUFFER

    override def read(position: Long, buffer: ByteBuffer): Int = {
      val size = buffer.remaining
      buffer.put(
        Files.readAllBytes(java.nio.file.Path.of(file.toUri.getPath)),
        position.toInt,
        size)
      filled += buffer
      size
    }

    override def readFully(position: Long, buffer: ByteBuffer): Unit = read(position, buffer): Unit
    override def read(): Int = inner.read()
    override def seek(position: Long): Unit = inner.seek(position)
    override def getPos: Long = inner.getPos
    override def seekToNewSource(position: Long): Boolean = false
    override def close(): Unit = inner.close()
  }

  private val files = new RawLocalFileSystem {
    override def open(file: Path, bufferSize: Int): FSDataInputStream =
      new FSDataInputStream(new Stream(file, super.open(file, bufferSize)))
  }
  files.initialize(files.getUri, new Configuration)

  override def newInputFile(location: String, length: Long): InputFile =
    HadoopInputFile.fromLocation(location, length, files)
}
