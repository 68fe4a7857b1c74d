package io.serac.spark.files

import java.nio.charset.StandardCharsets.UTF_8
import java.nio.file.{Files, Path}

import scala.util.Try

import org.apache.spark.scheduler.SparkListenerTaskEnd
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.serac.Events
import org.apache.spark.sql.types.StructType
import org.junit.jupiter.api.Assertions._

import io.serac.spark.source.files.FileScan
import io.serac.spark.support._
import io.serac.spark.support.Checks._

/** Files of text in a new folder, which both engines read as the view `t`. */
final class TextFiles(spark: SparkSession, format: String) {
  val folder: Path = Files.createDirectories(TestSession.newFolder().resolve("a b%20c"))

  def write(name: String, bytes: Array[Byte]): TextFiles = {
    Files.createDirectories(folder.resolve(name).getParent)
    Files.write(folder.resolve(name), bytes)
    this
  }

  def write(text: String): TextFiles = write(s"part.$format", text.getBytes(UTF_8))

  /** With no schema, Spark infers one. */
  def load(schema: String, options: Map[String, String]): DataFrame = {
    val reader = spark.read.format(format).options(options)
    (if (schema.isEmpty) reader else reader.schema(schema)).load(folder.toString)
  }

  /** The inferred schema or the error's class, and how many lines Spark read for it. */
  def infer(
      options: Map[String, String],
      settings: Map[String, String]): (Either[Class[_], StructType], Long) = {
    lazy val schema = Try(TestSession.withSettings(spark, settings)(load("", options).schema))
    val lines = Events.during(spark)(schema).collect {
      case end: SparkListenerTaskEnd if end.taskMetrics != null =>
        end.taskMetrics.inputMetrics.recordsRead
    }
    (schema.toEither.left.map[Class[_]](_.getClass), lines.sum)
  }

  def view(schema: String, options: (String, String)*): TextFiles = {
    load(schema, options.toMap).createOrReplaceTempView("t")
    this
  }

  /** Compares rows or errors, and says how much Spark had to do. */
  def compare(
      sql: String = "SELECT * FROM t",
      settings: Map[String, String] = Map.empty): TextFiles.Result = {
    val serac = Outcome.of(spark, sql, TestSession.Strict ++ settings)
    Outcome.of(spark, sql, TestSession.Stock ++ settings) match {
      case stock: Answer =>
        val answer = succeeded("Serac", serac)
        sameAnswer(sql, stock, answer)
        val scans = answer.named("SeracScan")
        assertFalse(scans.isEmpty, answer.planText)
        def sum(metric: String) = scans.map(_.metrics(metric).value).sum
        TextFiles.Read(answer.rows.size, sum(FileScan.SparkRecords), sum(FileScan.SparkSplits))
      case stock: Failure =>
        val failure = failed("Serac", serac)
        sameError(stock, failure)
        assertEquals(stock.causes.last.getClass, failure.causes.last.getClass)
        val path = folder.toUri.getRawPath
        assertEquals(stock.messages.contains(path), failure.messages.contains(path))
        TextFiles.Failed
    }
  }
}

object TextFiles {
  sealed trait Result
  final case class Read(rows: Int, sparkRecords: Long = 0, sparkSplits: Long = 0) extends Result
  case object Failed extends Result
}
