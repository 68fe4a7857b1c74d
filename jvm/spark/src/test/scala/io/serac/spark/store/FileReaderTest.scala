package io.serac.spark.store

import java.io.IOException
import java.nio.ByteBuffer
import java.nio.file.{Files, Path}
import java.util.concurrent.{CancellationException, CountDownLatch, TimeUnit}

import scala.jdk.CollectionConverters._
import scala.util.{Random, Using}

import org.apache.hadoop.conf.Configuration
import org.apache.iceberg.hadoop.HadoopFileIO
import org.apache.iceberg.io.FileIO
import org.junit.jupiter.api.Assertions._
import org.junit.jupiter.api.Test

import io.serac.files.{Fetcher, FilePart, FileReader}
import io.serac.iceberg.IcebergStore
import io.serac.spark.support.TestSession

/** The reader alone, with this class as its task. */
class FileReaderTest extends Fetcher.Task {
  private val random = new Random(5)
  private val folder = TestSession.newFolder()
  private var budget = Long.MaxValue
  private var booked = 0L
  private var mostBooked = 0L
  @volatile private var killed = false

  override def reserve(bytes: Long): Long = {
    val granted = math.min(bytes, budget - booked)
    booked += granted
    mostBooked = math.max(mostBooked, booked)
    granted
  }

  override def release(bytes: Long): Unit = booked -= bytes

  override def checkKilled(): Unit = if (killed) throw new CancellationException("killed")

  private def newFile(size: Int): FilePart = {
    val path = Files.write(Files.createTempFile(folder, "", ".parquet"), random.nextBytes(size))
    new FilePart(path.toString, size, 0, size, false)
  }

  private def withReader(
      parts: Seq[FilePart],
      maxBytes: Long = 64 << 20,
      io: FileIO = new WatchedFileIO)(
      body: FileReader => Unit): Unit = {
    Using.resource(new FileReader(
      new IcebergStore(io),
      parts.asJava,
      new Fetcher(this, maxBytes)))(body)
    assertEquals(0L, booked)
  }

  private def checkRead(reader: FileReader, location: String, offset: Int, size: Int): Unit = {
    val buffer = ByteBuffer.allocateDirect(size)
    reader.read(location, offset, buffer)
    assertEquals(
      ByteBuffer.wrap(Files.readAllBytes(Path.of(location)), offset, size),
      buffer.flip())
  }

  private def await(latch: CountDownLatch): Unit = assertTrue(latch.await(1, TimeUnit.MINUTES))

  @Test
  def aStreamThatCanFillsNativeMemoryItself(): Unit = {
    val (part, io) = (newFile(5000), new ByteBufferFileIO)
    withReader(Seq(part), maxBytes = 0, io)(checkRead(_, part.location, 1234, 3000))
    assertEquals(Seq(true), io.filled.map(_.isDirect).toSeq)
  }

  @Test
  def anyOrderOfCallsReadsTheRightBytesWithinTheLimit(): Unit = {
    val parts = Seq(10, 3000, 200000, 1200000, 70000, 1500000, 500, 40, 9000).map(newFile)
    for (maxBytes <- Seq(0, 300000, 64 << 20); ranged <- Seq(true, false)) {
      val watch = WatchedFileIO.start(ranged)
      budget = if (ranged) Long.MaxValue else 1000000
      mostBooked = 0
      withReader(parts ++ parts.take(3), maxBytes) { reader =>
        for (_ <- 1 to 300) {
          val part = parts(random.nextInt(parts.size))
          val offset = random.nextInt(8) * part.size.toInt / 8
          val size = 1 + random.nextInt(part.size.toInt - offset)
          random.nextInt(12) match {
            case 0 => assertEquals(part.size, reader.open(part.location))
            case 1 => reader.close(part.location)
            case 2 => reader.drop(part.location, offset)
            case 3 | 4 | 5 | 6 => reader.fetch(part.location, offset, size)
            case _ => checkRead(reader, part.location, offset, size)
          }
        }
      }
      assertTrue(mostBooked <= maxBytes, s"$mostBooked bytes were held")
      assertEquals(maxBytes > 0, watch.requests.exists(_.ahead))
      watch.checkEachStreamIsClosedOnce()
    }
  }

  @Test
  def smallFilesTakeOneRequestEachAndOverlap(): Unit = {
    val parts = Seq.fill(100)(newFile(2000))
    val watch = WatchedFileIO.start()
    val inFlight = new CountDownLatch(4)
    watch.before = _ => {
      inFlight.countDown()
      await(inFlight)
    }
    withReader(parts) { reader =>
      for (part <- parts) {
        assertEquals(2000L, reader.open(part.location))
        checkRead(reader, part.location, 1000, 1000)
        checkRead(reader, part.location, 4, 996)
        reader.close(part.location)
      }
      assertEquals(0L, booked)
    }
    assertEquals(parts.map(_.location).sorted, watch.requests.map(_.location).sorted)
    assertEquals(0, watch.sizeRequests.get)
  }

  @Test
  def whatOneFileGaveIsGuessedOfTheNext(): Unit = {
    val parts = Seq(2000000, 3000000, 2000000).map(newFile)
    val watch = WatchedFileIO.start()
    val guessed = new CountDownLatch(2)
    def isGuess(request: Request) = request.location != parts.head.location && request.offset < 1e6
    watch.before = request => if (isGuess(request)) guessed.countDown()
    withReader(parts) { reader =>
      for ((part, offset) <- parts.zip(Seq(500000, 760000, 1200000))) {
        reader.open(part.location)
        assertTrue(reader.fetch(part.location, offset, part.size.toInt / 10))
        checkRead(reader, part.location, offset, part.size.toInt / 10)
        reader.close(part.location)
        await(guessed)
      }
    }
    val counts = parts.map(part => watch.requests.count(_.location == part.location))
    assertEquals(Seq(2, 2, 3), counts, "a footer and a range of each, and one wrong guess")
  }

  /** As a store that starts a download whenever a stream opens would need. */
  @Test
  def streamsOfAnUnknownKindAreFewAndOpenOnlyForTheCurrentFile(): Unit =
    for (ranged <- Seq(true, false)) {
      val parts = Seq.fill(6)(newFile(2000000))
      val watch = WatchedFileIO.start(ranged)
      withReader(parts) { reader =>
        for (part <- parts) {
          reader.open(part.location)
          val offsets = 0 until 1600000 by 100000
          offsets.foreach(offset => assertTrue(reader.fetch(part.location, offset, 50000)))
          offsets.foreach(checkRead(reader, part.location, _, 50000))
          watch.awaitOpenStreams(1)
          reader.close(part.location)
        }
      }
      watch.checkEachStreamIsClosedOnce()
      assertTrue(watch.streams.get <= 2 * parts.size, s"${watch.streams} streams were opened")
    }

  @Test
  def aBlobIsFetchedAlone(): Unit = {
    val file = newFile(5000)
    val watch = WatchedFileIO.start()
    withReader(Seq(new FilePart(file.location, 600, 700, 90, true))) { reader =>
      assertEquals(790L, reader.open(file.location), "the manifest's size is stale")
      checkRead(reader, file.location, 700, 90)
    }
    assertEquals(Seq(Request(file.location, 700, 90, ahead = true)), watch.requests)
  }

  @Test
  def aKilledTaskLeavesAStuckReadBehind(): Unit = {
    val part = newFile(2000000)
    val watch = WatchedFileIO.start()
    val answer = new CountDownLatch(1)
    val buffer = ByteBuffer.allocateDirect(1000)
    withReader(Seq(part)) { reader =>
      reader.open(part.location)
      watch.before = _ => {
        killed = true
        await(answer)
      }
      assertTrue(reader.fetch(part.location, 0, 1000))
      val failure = assertThrows(classOf[Exception], () => reader.read(part.location, 0, buffer))
      assertTrue(failure.toString.contains("killed"), failure.toString)
    }
    answer.countDown()
    watch.checkEachStreamIsClosedOnce()
    assertEquals(ByteBuffer.allocate(1000), buffer.clear())
  }

  @Test
  def onlyAFileThatIsReadCanFail(): Unit = {
    val parts = Seq.fill(3)(newFile(100))
    val watch = WatchedFileIO.start()
    watch.before = request =>
      if (request.ahead || request.location == parts(1).location) throw new IOException("reset")
    withReader(parts) { reader =>
      checkRead(reader, parts(0).location, 0, 100)
      val failure =
        assertThrows(classOf[IOException], () => checkRead(reader, parts(1).location, 0, 9))
      assertEquals(
        s"cannot read ${parts(1).location}: java.io.IOException: reset",
        failure.getMessage)
      checkRead(reader, parts(2).location, 50, 50)
    }
    watch.checkEachStreamIsClosedOnce()
  }

  @Test
  def hadoopsSizeOverridesTheManifests(): Unit =
    for (size <- Seq(3000, 2000000); error <- Seq(-size, -1, 0, 1, 5000000)) {
      val location = newFile(size).location
      val stale = new FilePart(location, size + error, 0, size + error, false)
      withReader(Seq(stale), io = new HadoopFileIO(new Configuration(false))) { reader =>
        assertEquals(size.toLong, reader.open(location))
        checkRead(reader, location, 0, size)
      }
    }
}
