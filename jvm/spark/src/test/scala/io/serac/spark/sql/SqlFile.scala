package io.serac.spark.sql

import java.nio.file.{Files, Path}

import scala.collection.mutable
import scala.jdk.CollectionConverters._
import scala.util.Using

import io.serac.spark.support.TestSession

/** A directive such as `@plan SeracSort`. */
final case class Directive(name: String, argument: String)

final case class Statement(line: Int, sql: String, directives: Seq[Directive], reruns: Seq[Rerun]) {
  def isQuery: Boolean = sql.matches(SqlFile.Query)

  def isWrite: Boolean = has("write")

  /** Whether it runs on both engines, unlike set-up. */
  def isChecked: Boolean = isQuery || isWrite

  def arguments(name: String): Seq[String] = directives.filter(_.name == name).map(_.argument)

  def has(name: String): Boolean = arguments(name).nonEmpty
}

/** A file under tests/sql, whose README gives the format. */
final case class SqlFile(path: Path) {
  import SqlFile._

  def name: String = Folder.relativize(path).toString

  def statements: Seq[Statement] = {
    val result = mutable.Buffer.empty[Statement]
    val lines = mutable.Buffer.empty[String]
    val directives = mutable.Buffer.empty[Directive]
    var reruns = Seq.empty[Rerun]
    Files.readAllLines(path).asScala.zipWithIndex.foreach {
      case (DirectiveLine("rerun", names), _) =>
        reruns = names.split(' ').toSeq.filter(_.nonEmpty).flatMap(Rerun.named)
      case (DirectiveLine(directive, argument), index) =>
        val known = (if (argument.isEmpty) Flags else WithArgument).contains(directive)
        require(known, s"$name:${index + 1}: bad directive @$directive $argument")
        directives += Directive(directive, argument)
      case (line, _) if lines.isEmpty && (line.isBlank || line.startsWith("--")) =>
      case (line, index) if line.stripTrailing.endsWith(";") =>
        val sql = (lines :+ line.stripTrailing.init).mkString("\n")
        val statement = Statement(index + 1 - lines.size, sql, directives.toList, reruns)
        require(
          statement.isChecked || directives.isEmpty,
          s"$name:${index + 1}: directives need a query or @write")
        result += statement
        lines.clear()
        directives.clear()
      case (line, _) => lines += line
    }
    require(lines.isEmpty && directives.isEmpty, s"$name: the last statement has no semicolon")
    require(result.exists(_.isChecked), s"$name checks nothing")
    result.toList
  }
}

object SqlFile {
  private val Folder = TestSession.Root.resolve("tests/sql")
  private val DirectiveLine = """-- @(\S+)\s*(.*?)\s*""".r
  private val Flags = Set("mixed", "anyplan", "newest")
  private val WithArgument = Set("error", "fallback", "plan", "noplan", "write")
  private[sql] val Query = """(?is)\s*(SELECT\b|WITH\b|\().*"""

  /** The files whose name contains any of the texts. */
  def matching(texts: Seq[String]): Seq[SqlFile] = {
    val paths = Using.resource(Files.walk(Folder))(_.iterator.asScala.toList)
    val files = paths.filter(_.toString.endsWith(".sql")).sorted.map(SqlFile(_))
      .filter(file => texts.exists(file.name.contains))
    require(files.nonEmpty, s"no file under $Folder matches ${texts.mkString(", ")}")
    files
  }
}
