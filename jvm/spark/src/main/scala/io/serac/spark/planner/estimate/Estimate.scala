package io.serac.spark.planner.estimate

import org.apache.spark.sql.catalyst.expressions.{Attribute, Cast, ExprId, Expression}
import org.apache.spark.sql.types.NumericType

/** The bounds of a number, date or timestamp column, both inclusive. */
private[planner] final case class Bounds(low: Double, high: Double, integral: Boolean) {
  def width: Double = math.max(0, high - low + (if (integral) 1 else 0))
}

/**
 * @param distinct
 *   the most values that the column can have. Filters on other columns do not lower it: they keep a
 *   share of the same values, and so the same share of a join's matches.
 * @param isKnown
 *   whether there is evidence that the column has about that many, and not a handful
 */
private[planner] final case class ColumnEstimate(
    distinct: Double,
    bounds: Option[Bounds],
    isKnown: Boolean = false) {

  /** How many integers lie within the bounds, if the column holds integers. */
  def span: Option[Double] = bounds.filter(_.integral).map(_.width)
}

private[planner] object ColumnEstimate {

  /** A table that defines an integer key is taken to use at least one value in so many. */
  val MaxSparseness: Double = 16

  /** Values that all differ take more room than this, even if they ascend. */
  private val LeastBytesPerKey: Double = 0.5

  /** For a stored column of so many rows and bytes, whose distinct values may have been counted. */
  def of(
      rows: Double,
      bounds: Option[Bounds],
      bytes: Double,
      counted: Option[Double]): ColumnEstimate = {
    val span = bounds.filter(_.integral).map(_.width)
    val fillsSpan = span.exists { width =>
      width <= rows * MaxSparseness && bytes >= math.min(width, rows) * LeastBytesPerKey
    }
    ColumnEstimate((rows +: (span ++ counted).toSeq).min, bounds, counted.isDefined || fillsSpan)
  }
}

/** What a plan is expected to produce. */
private[planner] final case class Estimate(
    rows: Double,
    unfilteredRows: Double,
    columns: Map[ExprId, ColumnEstimate]) {

  def column(expression: Expression): ColumnEstimate = expression match {
    case Column(id) if columns.contains(id) => columns(id)
    case _ => ColumnEstimate(unfilteredRows, None)
  }

  def keeping(share: Double): Estimate = copy(rows = math.max(1, rows * share))
}

private[planner] object Estimate {
  def ofRows(rows: Double): Estimate = Estimate(math.max(1, rows), math.max(1, rows), Map.empty)

  /** The columns of all the inputs, in so many rows. */
  def ofJoin(inputs: Seq[Estimate], rows: Double): Estimate =
    Estimate(
      rows,
      math.max(rows, inputs.map(_.unfilteredRows).max),
      inputs.flatMap(_.columns).toMap)
}

/** Matches a column, also under a cast from one kind of number to another. */
private[planner] object Column {
  def unapply(expression: Expression): Option[ExprId] = expression match {
    case attribute: Attribute => Some(attribute.exprId)
    case cast: Cast if isNumber(cast) && isNumber(cast.child) => unapply(cast.child)
    case _ => None
  }

  private def isNumber(expression: Expression): Boolean =
    expression.dataType.isInstanceOf[NumericType]
}
