package io.serac.spark.conformance

import java.nio.charset.StandardCharsets.UTF_8
import java.nio.file.{Files, Path}

import scala.jdk.CollectionConverters._
import scala.util.Using

/** What a statement gave: its schema and rows as Spark's shell prints them, or an error's name. */
final case class Printed(schema: String, text: String, failed: Boolean) {
  override def toString: String = s"$schema ${text.take(600).replace("\n", " | ")}"
}

final case class GoldenStatement(number: Int, sql: String, expected: Printed)

/** One of Spark's files of statements and their answers. */
final case class GoldenFile(folder: Path, name: String) {
  import GoldenFile._

  def statements: Seq[GoldenStatement] =
    read(s"results/$name.out").split("(?m)^-- !query.*\n").toSeq.tail.grouped(3).toSeq.zipWithIndex
      .map { case (parts, index) =>
        val output = parts.lift(2).getOrElse("").stripTrailing
        val printed = output match {
          case Condition(condition) => Printed("", condition, failed = true)
          case Thrown(error) if parts(1).trim == "struct<>" => Printed("", error, failed = true)
          case _ => Printed(parts(1).trim, output, failed = false)
        }
        GoldenStatement(index + 1, parts.head.trim, printed)
      }

  /** Those that Spark's own suite gives the file's folder, then the file's own. */
  def settings: Map[String, String] = {
    val own = read(s"inputs/$name").linesIterator.collect { case s"--SET $list" => list.split(',') }
      .flatten.collect { case s"$key=$value" => key.trim -> value.trim }
    val byFolder =
      if (name.contains("postgreSQL/")) Map("spark.sql.legacy.interval.enabled" -> "true")
      else if (name.startsWith("nonansi/")) Map("spark.sql.ansi.enabled" -> "false")
      else if (name.startsWith("timestampNTZ/")) Map("spark.sql.timestampType" -> "TIMESTAMP_NTZ")
      else Map.empty[String, String]
    byFolder ++ own
  }

  private def read(path: String) =
    new String(Files.readAllBytes(folder.resolve("sql-tests").resolve(path)), UTF_8)
}

object GoldenFile {
  private val Condition = """(?s)[\w.$]+\n\{\n  "errorClass" : "([^"]+)".*""".r
  private val Thrown = """(?s)([\w.$]+(?:Exception|Error))\b.*""".r

  /** All but those of Python functions. */
  def all(folder: Path): Seq[GoldenFile] = {
    val results = folder.resolve("sql-tests/results")
    Using.resource(Files.walk(results))(_.iterator.asScala.toList).sorted
      .map(results.relativize(_).toString)
      .collect { case s"$name.sql.out" if !name.matches("ud[at]f/.*") => s"$name.sql" }
      .map(GoldenFile(folder, _))
  }
}
