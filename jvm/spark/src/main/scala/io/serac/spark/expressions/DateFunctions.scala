package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.unsafe.types.{CalendarInterval, UTF8String}

import io.serac.proto.EvalMode
import io.serac.spark.expressions.Terms.{constant, literalText, partial}

/** Dates. */
private object DateFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[Year]("year")(call("year")),
    row[Quarter]("quarter")(call("quarter")),
    row[Month]("month")(call("month")),
    row[DayOfMonth]("day", "dayofmonth")(call("day")),
    row[DayOfYear]("dayofyear")(call("day_of_year")),
    row[DayOfWeek]("dayofweek")(call("day_of_week")),
    row[WeekDay]("weekday")(call("weekday")),
    row[WeekOfYear]("weekofyear")(call("week_of_year")),
    row[YearOfWeek]("extract", "date_part", "datepart")(call("year_of_week")),
    row[LastDay]("last_day")(call("last_day")),
    row[NextDay]("next_day")(nextDay),
    row[TruncDate]("trunc")(truncate),
    row[MakeDate]("make_date")(e => partial("make_date", e, constant(e.failOnError))),
    row[UnixDate]("unix_date")(call("relabel")),
    row[DateFromUnixDate]("date_from_unix_date")(call("relabel")),
    row[DateAdd]("date_add", "dateadd")(call("add")),
    row[DateSub]("date_sub")(call("subtract")),
    row[DateDiff]("datediff", "date_diff")(call("subtract")),
    row[AddMonths]("add_months")(call("add_months", EvalMode.ANSI)),
    row[DateAddYMInterval]()(call("add_months", EvalMode.ANSI)),
    row[DateAddInterval]()(addInterval),
    row[SubtractDates]()(call("subtract_dates", EvalMode.ANSI))
  )

  private def nextDay(e: NextDay): Term = {
    val name = literalText(e.right, "a day of the week")
    val weekday =
      try DateTimeUtils.getDayOfWeekFromString(UTF8String.fromString(name))
      catch { case _: IllegalArgumentException => throw new Unsupported(s"$name is not a day") }
    Native("next_day", e.dataType, Seq(Operand(e.left), constant(weekday)))
  }

  private def truncate(e: TruncDate): Term = {
    val unit = TimeUnits.ofTruncation(e.format)
    if (unit.code < TimeUnits.Week.code) {
      throw new Unsupported("a date is truncated to less than a week")
    }
    val mode = Modes.ansiIf(unit == TimeUnits.Quarter)
    Native("truncate_date", e.dataType, Seq(Operand(e.date), unit.term), mode)
  }

  private def addInterval(e: DateAddInterval): Term = e.right match {
    case Literal(interval: CalendarInterval, _) if interval.microseconds == 0 =>
      val arguments = Seq(Operand(e.left), constant(interval.months), constant(interval.days))
      Native("add_to_date", e.dataType, arguments, EvalMode.ANSI)
    case CalendarSteps(months, days, _) if CalendarSteps.isWholeDays(e.right) =>
      Deferred(Native("add_to_date", e.dataType, Seq(Operand(e.left), months, days), EvalMode.ANSI))
    case _ => throw new Unsupported("a date's calendar interval must be of whole days")
  }
}
