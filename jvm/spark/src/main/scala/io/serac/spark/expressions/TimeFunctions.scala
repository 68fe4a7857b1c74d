package io.serac.spark.expressions

import io.serac.proto.EvalMode
import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.types._

/** Dates and times. */
private object TimeFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[Year]("year")(call("year")),
    row[Quarter]("quarter")(call("quarter")),
    row[Month]("month")(call("month")),
    row[DayOfMonth]("day", "dayofmonth")(call("day")),
    row[DayOfYear]("dayofyear")(call("day_of_year")),
    row[DayOfWeek]("dayofweek")(call("day_of_week")),
    row[WeekDay]("weekday")(call("weekday")),
    row[DateAdd]("date_add")(call("add")),
    row[DateSub]("date_sub")(call("subtract")),
    row[DateDiff]("datediff")(call("subtract")),
    row[AddMonths]("add_months")(call("add_months", EvalMode.ANSI)),
    row[DateAddYMInterval]()(addInterval)
  )

  private def addInterval(e: DateAddYMInterval): Term = e.right match {
    case Literal(months, _) =>
      call("add_months", EvalMode.ANSI)(AddMonths(e.left, Literal(months, IntegerType)))
    case _ => throw new Unsupported("an interval must be a literal")
  }
}
