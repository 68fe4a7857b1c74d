package io.serac.spark

import java.nio.file.{Files, Path}
import java.util.Arrays

import org.junit.jupiter.api.Assertions.assertTrue
import org.junit.jupiter.api.Test

import io.serac.spark.support.{Checks, Outcome, TestSession}

class DamagedFileTest {
  private val Query = "SELECT sum(id), max(text) FROM t"

  /** Directly, and through the FileIO with and without fetching ahead. */
  private val WaysToRead = Seq(
    Map(Settings.DirectLocalRead.key -> "true"),
    Map(Settings.DirectLocalRead.key -> "false"),
    Map(Settings.DirectLocalRead.key -> "false", Settings.PrefetchBytes.key -> "0")
  )

  @Test
  def missingFile(): Unit = failsNamingTheFile(Files.delete)

  @Test
  def truncatedFile(): Unit = failsNamingTheFile(edit(_)(bytes => bytes.take(bytes.length / 2)))

  @Test
  def emptyFile(): Unit = failsNamingTheFile(edit(_)(_.take(0)))

  /** In an uncompressed value, where only a checksum can tell. */
  @Test
  def oneFlippedBit(): Unit = failsNamingTheFile { file =>
    edit(file)(bytes => bytes.updated(2000, (bytes(2000) ^ 1).toByte))
  }

  /** Far from the footer of a file too large to be fetched whole. */
  @Test
  def oneFlippedBitInARowGroup(): Unit = failsWithRows(100000) { file =>
    edit(file)(bytes => bytes.updated(900000, (bytes(900000) ^ 1).toByte))
  }

  @Test
  def truncatedWithoutChecksumFile(): Unit = failsNamingTheFile { file =>
    Files.delete(checksumFile(file))
    edit(file)(_.dropRight(1))
  }

  @Test
  def overwrittenFooterWithoutChecksumFile(): Unit = failsNamingTheFile { file =>
    Files.delete(checksumFile(file))
    edit(file)(bytes => overwrite(bytes, bytes.length - 400, bytes.length - 8))
  }

  @Test
  def overwrittenPageHeaderWithoutChecksumFile(): Unit = failsNamingTheFile { file =>
    Files.delete(checksumFile(file))
    edit(file)(overwrite(_, 4, 64))
  }

  private def checksumFile(file: Path) = file.resolveSibling(s".${file.getFileName}.crc")

  private def edit(file: Path)(change: Array[Byte] => Array[Byte]): Unit =
    Files.write(file, change(Files.readAllBytes(file)))

  private def overwrite(bytes: Array[Byte], from: Int, until: Int) = {
    Arrays.fill(bytes, from, until, 0xff.toByte)
    bytes
  }

  private def failsNamingTheFile(damage: Path => Unit): Unit = failsWithRows(5000)(damage)

  private def failsWithRows(rows: Int)(damage: Path => Unit): Unit = {
    val spark = TestSession.fresh()
    TestSession.setUp(
      spark,
      s"""CREATE TABLE t USING iceberg
        TBLPROPERTIES ('write.parquet.compression-codec' = 'uncompressed')
        AS SELECT id, string(id) text FROM range(0, $rows, 1, 1)"""
    )
    Checks.nativeLikeStock(spark, Query)
    val location = spark.sql("SELECT file_path FROM ice.db.t.files").head().getString(0)
    val file = Path.of(location.stripPrefix("file:"))
    damage(file)
    Checks.failed("stock", Outcome.of(spark, Query, TestSession.Stock))
    for (way <- WaysToRead) {
      val settings = TestSession.Strict ++ way
      val messages = Checks.failed("Serac", Outcome.of(spark, Query, settings)).messages
      assertTrue(messages.contains(file.getFileName.toString), s"$way\n$messages")
    }
  }
}
