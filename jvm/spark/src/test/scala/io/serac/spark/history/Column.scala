package io.serac.spark.history

import java.time.LocalDate

import scala.util.Random

/**
 * A column of a random table. Its kind is a primitive type, or `struct` or `array` (of structs)
 * with children. A `pinned` column is never dropped.
 */
final case class Column(
    name: String,
    kind: String,
    children: Seq[Column] = Nil,
    pinned: Boolean = false) {

  def sqlType: String = {
    val struct =
      children.map(child => s"${child.name}: ${child.sqlType}").mkString("STRUCT<", ", ", ">")
    if (children.isEmpty) kind else if (kind == "array") s"ARRAY<$struct>" else struct
  }

  /** What the names of its children start with in ALTER TABLE. */
  def prefix: String = if (kind == "array") s"$name.element." else s"$name."

  /** An expression of `id`, with few distinct values and some nulls. */
  def value(random: Random): String = {
    def struct =
      children.map(child => s"'${child.name}', ${child.value(random)}").mkString(
        "named_struct(",
        ", ",
        ")")
    val present = kind match {
      case "struct" => struct
      case "array" => s"slice(array($struct, $struct), 1, int(id % 3))"
      case _ => literal(s"id div ${1 + random.nextInt(40)} % ${Column.Distinct}")
    }
    s"if(id % ${7 + random.nextInt(9)} = 1, NULL, $present)"
  }

  /** The value of a primitive column that a small number stands for. */
  def literal(number: String): String = kind match {
    case "STRING" => s"repeat(string($number), 9)"
    case "DATE" => s"date_add(DATE'1969-12-25', int($number))"
    case _ => s"CAST($number AS $kind)"
  }

  /** The same, as Spark, PyIceberg and DuckDB all read it in a comparison. */
  def plainLiteral(number: Int): String = kind match {
    case "STRING" => s"'${number.toString * 9}'"
    case "DATE" => s"'${LocalDate.of(1969, 12, 25).plusDays(number.toLong)}'"
    case _ => number.toString
  }
}

object Column {
  val Distinct: Int = 20
  val Primitives: Seq[String] = Seq("INT", "BIGINT", "STRING", "FLOAT", "DATE", "DECIMAL(9,2)")
  val Promotions: Map[String, String] =
    Map("INT" -> "BIGINT", "FLOAT" -> "DOUBLE", "DECIMAL(9,2)" -> "DECIMAL(22,2)")

  /** A condition that files' bounds can decide, and that every reader understands. */
  def plainCondition(random: Random, columns: Seq[Column]): String = {
    val comparisons = columns.filter(_.children.isEmpty).map { column =>
      s"${column.name} = ${column.plainLiteral(random.nextInt(Distinct))}"
    }
    (random.shuffle(comparisons).take(2) :+ s"id < ${1 + random.nextInt(20)}").mkString(" OR ")
  }

  /** A condition on `id`, or on a primitive column at the top or in a struct. */
  def condition(random: Random, columns: Seq[Column]): String = {
    val inStructs = columns.filter(_.kind == "struct").flatMap { struct =>
      struct.children.map(child => child.copy(name = struct.prefix + child.name))
    }
    val column = random.shuffle((columns ++ inStructs).filter(_.children.isEmpty)).head
    def literal = column.literal(random.nextInt(Distinct).toString)
    random.nextInt(6) match {
      case 0 => s"id % ${3 + random.nextInt(9)} = 0"
      case 1 => s"id BETWEEN ${random.nextInt(900)} AND ${900 + random.nextInt(900)}"
      case 2 => s"${column.name} IS NULL"
      case 3 => s"${column.name} IN ($literal, $literal, $literal)"
      case _ => s"${column.name} ${if (random.nextBoolean()) "<=" else ">"} $literal"
    }
  }
}
