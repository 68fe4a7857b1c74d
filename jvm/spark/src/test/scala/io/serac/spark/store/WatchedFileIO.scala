package io.serac.spark.store

import java.io.{EOFException, IOException}
import java.nio.file.{Files, Path}
import java.util.concurrent.{ConcurrentLinkedQueue, Semaphore, TimeUnit}
import java.util.concurrent.atomic.AtomicInteger

import scala.jdk.CollectionConverters._

import org.apache.iceberg.{Files => LocalFiles}
import org.apache.iceberg.io._

import io.serac.spark.support.Checks

/** A read of a Parquet file. It is `ahead` if one of Serac's I/O threads made it. */
final case class Request(location: String, offset: Long, size: Int, ahead: Boolean)

/** What a [[WatchedFileIO]] has been asked, and what happens before it answers. */
final class Watch(val ranged: Boolean = true) {
  private val log = new ConcurrentLinkedQueue[Request]
  private val closings = new Semaphore(0)
  val sizeRequests = new AtomicInteger
  val streams = new AtomicInteger
  @volatile var before: Request => Unit = _ => ()

  def requests: Seq[Request] = log.asScala.toSeq

  def read(location: String, offset: Long, size: Int): Unit = {
    val request = Request(location, offset, size, Thread.currentThread.getName == "serac-io")
    log.add(request)
    before(request)
  }

  def closed(): Unit = closings.release()

  /** Waits until no more than so many streams are open. */
  def awaitOpenStreams(most: Int): Unit = {
    val closed = streams.get - most
    Checks.check(closings.tryAcquire(closed, 1, TimeUnit.MINUTES), "too many streams stayed open")
    closings.release(closed)
  }

  /** Waits for reads that nobody wants any more. */
  def checkEachStreamIsClosedOnce(): Unit = {
    var closed = 0
    while (closed < streams.get) {
      Checks.check(closings.tryAcquire(1, TimeUnit.MINUTES), "a stream stayed open")
      closed += 1
    }
    Checks.check(closings.availablePermits <= streams.get - closed, "a stream was closed twice")
  }
}

/** Local files that behave like an object store's: the size that a caller gives is believed. */
final class WatchedFileIO extends FileIO {
  private def path(location: String) = Path.of(location.stripPrefix("file:"))

  override def newInputFile(location: String): InputFile = input(location, None)

  override def newInputFile(location: String, size: Long): InputFile = input(location, Some(size))

  override def newOutputFile(location: String): OutputFile =
    LocalFiles.localOutput(path(location).toFile)

  override def deleteFile(location: String): Unit = Files.deleteIfExists(path(location))

  override def properties(): java.util.Map[String, String] = java.util.Map.of()

  private def input(name: String, size: Option[Long]): InputFile = {
    val local = LocalFiles.localInput(path(name).toFile)
    val watch = WatchedFileIO.watch
    if (!name.endsWith(".parquet")) local
    else new InputFile {
      override def location(): String = name

      override def exists(): Boolean = local.exists()

      override def getLength: Long = size.getOrElse {
        watch.sizeRequests.incrementAndGet()
        local.getLength
      }

      override def newStream(): SeekableInputStream =
        if (watch.ranged) new RangedStream(name, local.newStream(), watch)
        else new PlainStream(name, local.newStream(), watch)
    }
  }
}

object WatchedFileIO {
  @volatile private var watch = new Watch

  /** Watches the files that are opened from now on. */
  def start(ranged: Boolean = true): Watch = {
    watch = new Watch(ranged)
    watch
  }
}

private class PlainStream(location: String, file: SeekableInputStream, watch: Watch)
    extends SeekableInputStream {
  watch.streams.incrementAndGet()

  override def getPos: Long = file.getPos

  override def seek(position: Long): Unit = file.seek(position)

  override def read(): Int = file.read()

  override def read(bytes: Array[Byte], offset: Int, size: Int): Int = {
    watch.read(location, getPos, size)
    file.read(bytes, offset, size)
  }

  override def close(): Unit = {
    file.close()
    watch.closed()
  }
}

private final class RangedStream(location: String, file: SeekableInputStream, watch: Watch)
    extends PlainStream(location, file, watch)
    with RangeReadable {
  override def readFully(position: Long, bytes: Array[Byte], offset: Int, size: Int): Unit = {
    watch.read(location, position, size)
    file.seek(position)
    if (file.readNBytes(bytes, offset, size) < size) throw new EOFException("the file ends early")
  }

  override def readTail(bytes: Array[Byte], offset: Int, size: Int): Int =
    throw new IOException("nobody is expected to read a tail")
}
