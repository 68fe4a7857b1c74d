package io.serac.spark.support

import java.util.HexFormat

import org.apache.spark.sql.Row

/** Compares the rows of two answers. */
object Rows {
  private val Tolerance = 1e-9
  private val Order =
    Ordering.Tuple2(lexical[String](_.compareTo(_)), lexical[Double](_.compare(_)))

  /** A row's floating-point columns, and all the others as text. */
  private final case class Split(row: Row, exact: Seq[String], floats: Seq[Double])

  /** Describes the first difference, if there is one. */
  def difference(
      expected: Seq[Row],
      actual: Seq[Row],
      ordered: Boolean,
      approximate: Boolean): Option[String] = {
    def arrange(rows: Seq[Row]) =
      if (ordered) rows.map(split)
      else rows.map(split).sortBy(row =>
        (row.exact: Iterable[String], row.floats: Iterable[Double]))(Order)
    val pairs = arrange(expected).map(Option(_)).zipAll(arrange(actual).map(Option(_)), None, None)
    pairs.zipWithIndex.collectFirst {
      case ((left, right), index)
          if !left.exists(one => right.exists(other => same((one, other), approximate))) =>
        def show(row: Option[Split]) = row.fold("no row")(split => text(split.row))
        s"stock has ${expected.size} rows and Serac ${actual.size}; row $index differs\n" +
          s"  stock: ${show(left)}\n  Serac: ${show(right)}"
    }
  }

  private def split(row: Row): Split = {
    val (exact, floats) = row.toSeq.map {
      case number: Double => ("float", Some(number))
      case number: Float => ("float", Some(number.toDouble))
      case value => (text(value), None)
    }.unzip
    Split(row, exact, floats.flatten)
  }

  private def text(value: Any): String = value match {
    case null => "null"
    case string: String => s"'$string'"
    case bytes: Array[Byte] => s"x'${HexFormat.of.formatHex(bytes)}'"
    case row: Row => row.toSeq.map(text).mkString("(", ", ", ")")
    case map: collection.Map[_, _] =>
      map.toSeq.map { case (key, item) => s"${text(key)}: ${text(item)}" }.sorted.mkString(
        "{",
        ", ",
        "}")
    case items: Iterable[_] => items.map(text).mkString("[", ", ", "]")
    case other => other.toString
  }

  private def lexical[T](compare: (T, T) => Int): Ordering[Iterable[T]] = (left, right) =>
    left.iterator.zip(right.iterator).map(compare.tupled).find(_ != 0).getOrElse(left.size -
      right.size)

  private def same(pair: (Split, Split), approximate: Boolean): Boolean = {
    val (left, right) = pair
    left.exact == right.exact && left.floats.corresponds(right.floats) { (one, other) =>
      one.compare(other) == 0 ||
      approximate && !one.isInfinite && math.abs(one - other) < Tolerance * math.abs(one)
    }
  }
}
