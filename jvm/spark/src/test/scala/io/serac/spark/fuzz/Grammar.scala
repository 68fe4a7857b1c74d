package io.serac.spark.fuzz

import java.nio.file.Files

import scala.jdk.CollectionConverters._
import scala.util.Random
import scala.util.matching.Regex

import org.apache.spark.sql.catalyst.expressions.Literal
import org.apache.spark.sql.types.StringType

import io.serac.spark.expressions.Columns

/** Makes well-typed SQL expressions from the lines of grammar.sql. */
final class Grammar(columns: Columns) {

  /** A quoted text, which is passed over, or a column's name with its optional digit. */
  private val Name =
    s"""'[^']*'|(?<![.\\w])(${columns.byName.keys.mkString("|")})\\d?\\b(?!\\()""".r

  private val linesByType: Map[String, Seq[String]] =
    Files.readAllLines(Columns.Folder.resolve("grammar.sql")).asScala.toSeq
      .filterNot(_.startsWith("--"))
      .groupBy(columns.trial(_, mostRows = 1).expression.dataType.catalogString)

  /** The columns that other expressions can stand in for. */
  val kinds: Seq[String] = columns.byName.keys.toSeq.sorted.filter(lines(_).nonEmpty)

  private def lines(column: String): Seq[String] =
    if (column == "n") Nil
    else linesByType.getOrElse(columns.byName(column).dataType.catalogString, Nil)

  /** An expression of a column's type, up to `depth` lines deep. */
  def expression(random: Random, column: String, depth: Int): String =
    if (depth == 0 || lines(column).isEmpty) leaf(random, column)
    else {
      val line = lines(column)(random.nextInt(lines(column).size))
      val filled = Name.replaceAllIn(
        line,
        found =>
          Regex.quoteReplacement(Option(found.group(1)).fold(found.matched) { name =>
            expression(random, name, if (random.nextInt(3) == 0) 0 else depth - 1)
          }))
      s"($filled)"
    }

  private def leaf(random: Random, name: String): String = {
    val column = columns.byName(name)
    val isPrintable = column.dataType != StringType && !column.dataType.catalogString.contains('<')
    if (isPrintable && random.nextInt(6) == 0) {
      val value = Literal(column.values(random.nextInt(column.values.size)), column.dataType)
      s"CAST(${value.sql} AS ${column.dataType.sql})"
    } else if (random.nextBoolean()) name
    else s"${name}2"
  }
}
