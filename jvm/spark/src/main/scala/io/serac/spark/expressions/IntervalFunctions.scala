package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}

import io.serac.spark.expressions.Terms.{constant, partial, total}

/** Year-month intervals, which count months, and day-time intervals, which count microseconds. */
private object IntervalFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[MakeYMInterval]("make_ym_interval")(partial("make_year_month", _)),
    row[MakeDTInterval]("make_dt_interval")(partial("make_day_time", _)),
    row[MultiplyYMInterval]()(scale("scale_up")),
    row[MultiplyDTInterval]()(scale("scale_up")),
    row[DivideYMInterval]()(divide),
    row[DivideDTInterval]()(divide),
    row[ExtractANSIIntervalYears]()(part(TimeUnits.Year.size, 0)),
    row[ExtractANSIIntervalMonths]()(part(1, TimeUnits.Year.size)),
    row[ExtractANSIIntervalDays]()(part(TimeUnits.Day.size, 0)),
    row[ExtractANSIIntervalHours]()(part(TimeUnits.Hour.size, TimeUnits.Day.size)),
    row[ExtractANSIIntervalMinutes]()(part(TimeUnits.Minute.size, TimeUnits.Hour.size)),
    row[ExtractANSIIntervalSeconds]()(part(1, TimeUnits.Minute.size))
  )

  private def scale(function: String)(e: BinaryExpression): Term = {
    TimeUnits.requireNarrow(e.right)
    partial(function, e)
  }

  /** On overflow, Spark's generated code and its interpreter raise different errors. */
  private def divide(e: BinaryExpression): Term = e.right match {
    case Literal(divisor: Number, _) if divisor.doubleValue > 0 => scale("scale_down")(e)
    case _ => Deferred(scale("scale_down")(e))
  }

  private def part(unit: Long, within: Long)(e: Expression): Term =
    total("whole_units", e, constant(unit), constant(within))
}
