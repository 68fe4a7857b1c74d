package io.serac.spark.planner.estimate

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types.Decimal

/** Estimates what a condition keeps: ranges from column bounds, and guesses for the rest. */
private[planner] object Selectivity {

  /** What EXISTS, IN (subquery) and any condition that is not understood keep. */
  val Unknown: Double = 0.5
  private val OpenRange: Double = 1.0 / 3
  private val Pattern: Double = 0.1
  private val Nulls: Double = 0.05

  /** A column without integer bounds is taken to have this many values, as a status has, */
  private val GuessedValues: Double = 10

  /** except in a table of at most this many rows, where it is taken to name each row. */
  private val LookupTableRows: Double = 100

  def share(input: Estimate, condition: Expression): Double =
    filter(input, condition).rows / input.rows

  /** Also narrows the columns compared, so that the two ends of a range combine exactly. */
  def filter(input: Estimate, condition: Expression): Estimate = condition match {
    case And(left, right) => filter(filter(input, left), right)
    case Or(left, right) =>
      input.keeping(1 - (1 - share(input, left)) * (1 - share(input, right)))
    case Not(child) => input.keeping(math.max(Nulls, 1 - share(input, child)))
    case _: IsNotNull => input
    case _: IsNull => input.keeping(Nulls)
    case Equality(value, _: Literal) => oneOf(input, value, 1)
    case Equality(_: Literal, value) => oneOf(input, value, 1)
    case In(value, list) => oneOf(input, value, list.size)
    case InSet(value, set) => oneOf(input, value, set.size)
    case Equality(_, _) => input.keeping(1 / GuessedValues)
    case LessThan(left, right) => ordered(input, left, right, strict = true)
    case LessThanOrEqual(left, right) => ordered(input, left, right, strict = false)
    case GreaterThan(left, right) => ordered(input, right, left, strict = true)
    case GreaterThanOrEqual(left, right) => ordered(input, right, left, strict = false)
    case _: StringPredicate | _: StringRegexExpression => input.keeping(Pattern)
    case _ => input.keeping(Unknown)
  }

  /** How many values a column probably has, where `distinct` is only an upper limit. */
  private def likelyValues(input: Estimate, column: ColumnEstimate): Double =
    if (column.isKnown || column.span.isDefined || input.unfilteredRows <= LookupTableRows)
      column.distinct
    else math.min(column.distinct, GuessedValues)

  private def oneOf(input: Estimate, value: Expression, count: Int): Estimate = {
    val column = input.column(value)
    val kept = input.keeping(math.min(1, count / likelyValues(input, column)))
    val distinct = math.min(column.distinct, math.max(1, count).toDouble)
    withColumn(kept, value, column.copy(distinct = distinct))
  }

  private def ordered(
      input: Estimate,
      low: Expression,
      high: Expression,
      strict: Boolean): Estimate = {
    def gap(bounds: Bounds): Int = if (strict && bounds.integral) 1 else 0
    (low, high) match {
      case (value, Constant(limit)) =>
        narrow(input, value)(old => old.copy(high = math.min(old.high, limit - gap(old))))
      case (Constant(limit), value) =>
        narrow(input, value)(old => old.copy(low = math.max(old.low, limit + gap(old))))
      case _ => input.keeping(OpenRange)
    }
  }

  private def narrow(input: Estimate, value: Expression)(change: Bounds => Bounds): Estimate = {
    val column = input.column(value)
    column.bounds.filter(_.width > 0) match {
      case Some(before) =>
        val after = change(before)
        val kept = after.width / before.width
        val narrowed = column.copy(math.max(1, column.distinct * kept), Some(after))
        withColumn(input.keeping(kept), value, narrowed)
      case None => input.keeping(OpenRange)
    }
  }

  private def withColumn(input: Estimate, value: Expression, column: ColumnEstimate): Estimate =
    value match {
      case Column(id) => input.copy(columns = input.columns.updated(id, column))
      case _ => input
    }

  /** Matches a finite number, date or timestamp, in the unit of Iceberg's bounds. */
  private object Constant {
    def unapply(expression: Expression): Option[Double] = expression match {
      case Literal(value: Decimal, _) => Some(value.toDouble)
      case Literal(value: Number, _) => Some(value.doubleValue).filter(java.lang.Double.isFinite)
      case _ => None
    }
  }
}
