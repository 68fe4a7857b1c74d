package io.serac.spark.expressions

import java.util.Locale

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.util.DateTimeConstants._
import org.apache.spark.sql.types._

/** Calendar units, numbered as in calendar.h. */
private object TimeUnits {

  /** `size` is in microseconds up to a week, and in months from there on. */
  final case class TimeUnit(code: Int, size: Long) {
    def term: Term = Terms.constant(code)
  }

  val Second: TimeUnit = TimeUnit(2, MICROS_PER_SECOND)
  val Minute: TimeUnit = TimeUnit(3, MICROS_PER_MINUTE)
  val Hour: TimeUnit = TimeUnit(4, MICROS_PER_HOUR)
  val Day: TimeUnit = TimeUnit(5, MICROS_PER_DAY)
  val Week: TimeUnit = TimeUnit(6, MICROS_PER_DAY * DAYS_PER_WEEK)
  val Month: TimeUnit = TimeUnit(7, 1)
  val Quarter: TimeUnit = TimeUnit(8, 3)
  val Year: TimeUnit = TimeUnit(9, 12)

  private val byName: Map[String, TimeUnit] = Map(
    "MICROSECOND" -> TimeUnit(0, 1),
    "MILLISECOND" -> TimeUnit(1, MICROS_PER_MILLIS),
    "SECOND" -> Second,
    "MINUTE" -> Minute,
    "HOUR" -> Hour,
    "DAY" -> Day,
    "WEEK" -> Week,
    "MONTH" -> Month,
    "QUARTER" -> Quarter,
    "YEAR" -> Year
  )

  /** The unit of timestampadd or timestampdiff. */
  def named(name: String, aliases: (String, TimeUnit)*): TimeUnit = (byName ++ aliases)
    .getOrElse(name.toUpperCase(Locale.ROOT), throw new Unsupported(s"$name is not a unit of time"))

  /** The unit of trunc or date_trunc. */
  def ofTruncation(format: Expression): TimeUnit = named(
    Terms.literalText(format, "a unit of time"),
    "DD" -> Day,
    "MM" -> Month,
    "MON" -> Month,
    "YY" -> Year,
    "YYYY" -> Year)

  /** Matches an interval type, for its first and last units. */
  object Interval {
    def unapply(dataType: DataType): Option[(TimeUnit, TimeUnit)] = dataType match {
      case YearMonthIntervalType(first, last) => Some(ends(Seq(Year, Month), first, last))
      case DayTimeIntervalType(first, last) =>
        Some(ends(Seq(Day, Hour, Minute, Second), first, last))
      case _ => None
    }

    private def ends(fields: Seq[TimeUnit], first: Byte, last: Byte) =
      (fields(first.toInt), fields(last.toInt))
  }

  /** The engine's units are changed in 64 bits. */
  def requireNarrow(e: Expression): Unit = e.dataType match {
    case decimal: DecimalType if decimal.precision > Decimal.MAX_LONG_DIGITS =>
      throw new Unsupported(s"${decimal.simpleString} is too wide for a quantity of time")
    case _ =>
  }
}
