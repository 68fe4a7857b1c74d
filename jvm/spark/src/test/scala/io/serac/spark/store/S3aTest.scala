package io.serac.spark.store

import java.nio.ByteBuffer
import java.util.UUID

import scala.jdk.CollectionConverters._
import scala.util.{Random, Using}

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{FileSystem, Path}
import org.apache.hadoop.fs.statistics.IOStatisticsSupport
import org.apache.iceberg.encryption.{EncryptingFileIO, PlaintextEncryptionManager}
import org.apache.iceberg.hadoop.HadoopFileIO
import org.junit.jupiter.api.Assertions._
import org.junit.jupiter.api.{AfterAll, Test, TestInstance}

import io.serac.iceberg.IcebergStore
import io.serac.spark.Settings
import io.serac.spark.support._

/** Tables on a real S3 server, read through Hadoop's S3A client. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class S3aTest {
  private val s3 = new S3Server

  /** Fewer connections than the two task slots, and little patience with the pool. */
  private val OneConnection = Map(
    "fs.s3a.connection.maximum" -> "1",
    "fs.s3a.connection.establish.timeout" -> "5000",
    "fs.s3a.connection.acquisition.timeout" -> "15s",
    "fs.s3a.attempts.maximum" -> "1",
    "fs.s3a.retry.limit" -> "1"
  )

  @AfterAll
  def stop(): Unit = s3.close()

  /** `bytes` were asked for, whether or not they were then read. */
  private case class Traffic(requests: Long, bytes: Long, aborted: Long)

  /** Runs a step on a new client, which is the one in Hadoop's cache until the step ends. */
  private def traffic(root: String, extra: Map[String, String])(step: FileSystem => Any) = {
    val conf = new Configuration
    val alias = "fs.store.impl" -> "org.apache.hadoop.fs.s3a.S3AFileSystem"
    (s3.s3a ++ extra + alias).foreach { case (key, value) => conf.set(key, value) }
    Using.resource(new Path(root).getFileSystem(conf)) { system =>
      step(system)
      val counts = IOStatisticsSupport.retrieveIOStatistics(system).counters.asScala
      Traffic(
        counts("action_http_get_request") + counts("object_metadata_request"),
        counts("stream_read_total_bytes") + counts("stream_read_bytes_discarded_in_abort"),
        counts("stream_aborted")
      )
    }
  }

  private def compare(scheme: String, io: String, rows: Int, groupBytes: Int): Unit = {
    val root = s"$scheme://${s3.bucket}/${UUID.randomUUID}"
    val client = s3.s3a.map { case (key, value) => s"hadoop.$key" -> value }
    val spark = Catalogs.session(client ++ Map(
      "type" -> "jdbc",
      "uri" -> s"jdbc:sqlite:${TestSession.newFolder().resolve("catalog.db")}",
      "warehouse" -> root,
      "io-impl" -> s"org.apache.iceberg.$io"))
    traffic(root, Map.empty) { _ =>
      TestSession.setUp(
        spark,
        s"""CREATE TABLE t USING iceberg TBLPROPERTIES (
          'write.parquet.row-group-size-bytes' = $groupBytes,
          'write.parquet.compression-codec' = 'uncompressed')
          AS SELECT id, repeat(string(id), 200) wanted, repeat(string(-id), 100) other
          FROM range(10000, ${10000 + rows}, 1, 3)"""
      )
    }
    val sql = "SELECT sum(id), max(wanted) FROM t"
    var expected: Answer = null
    val stock = traffic(root, Map.empty) { _ =>
      expected = Checks.succeeded("stock", Outcome.of(spark, sql, TestSession.Stock))
    }
    for (maxBytes <- Seq("64m", "0")) {
      val settings = TestSession.Strict + (Settings.PrefetchBytes.key -> maxBytes)
      val serac = traffic(root, OneConnection) { _ =>
        val answer = Checks.succeeded("Serac", Outcome.of(spark, sql, settings))
        Checks.sameAnswer(sql, expected, answer)
        Checks.native(answer)
      }
      val both = s"stock made $stock, and Serac $serac with $maxBytes ahead"
      assertEquals(0L, serac.aborted, both)
      assertTrue(serac.bytes <= stock.bytes * 1.15 && serac.requests <= stock.requests * 1.5, both)
    }
  }

  @Test
  def longColumnsThroughHadoopFileIO(): Unit =
    compare("s3a", "hadoop.HadoopFileIO", 54000, 128 << 20)

  /** With the AWS SDK at hand, it would give `s3a` to S3FileIO. */
  @Test
  def manyRowGroupsThroughResolvingFileIO(): Unit =
    compare("store", "io.ResolvingFileIO", 30000, 3 << 20)

  @Test
  def theEncryptingWrapperAsksForNoMoreThanIsRead(): Unit = {
    val location = s"s3a://${s3.bucket}/${UUID.randomUUID}"
    val content = new Array[Byte](3 << 20)
    new Random(1).nextBytes(content)
    val made = traffic(location, OneConnection) { system =>
      Using.resource(system.create(new Path(location)))(_.write(content))
      val io = EncryptingFileIO.combine(
        new HadoopFileIO(system.getConf),
        PlaintextEncryptionManager.instance)
      val files = Seq.fill(3)(new IcebergStore(io).file(location, content.length))
      for (offset <- Seq(5, 2000000); file <- files) {
        val buffer = ByteBuffer.allocate(100)
        file.read(offset, buffer)
        assertEquals(ByteBuffer.wrap(content, offset, 100), buffer.flip())
      }
      files.foreach(_.close())
    }
    assertEquals((600L, 0L), (made.bytes, made.aborted))
  }
}
