package io.serac.spark.expressions

import java.time.ZoneId

import org.apache.spark.sql.catalyst.expressions.{EvalMode => SparkMode, _}
import org.apache.spark.sql.catalyst.util.DateTimeConstants.MICROS_PER_SECOND
import org.apache.spark.sql.types._

import io.serac.proto.EvalMode
import io.serac.spark.expressions.Terms.{constant, partial, relabel, total}

/** Casts from and to dates, timestamps and intervals. */
private object TimeCasts {
  private val DatePattern = TimePattern.forPrinting("yyyy-MM-dd")
  private val TimestampPattern =
    TimePattern.forPrinting("yyyy-MM-dd HH:mm:ss") :+ TimePattern.Micros

  /** Microseconds, read as seconds. */
  private val Seconds = DecimalType(19, 6)

  def apply(e: Cast): Term = {
    val operand = Operand(e.child)
    def strict(function: String, zone: Term) =
      Native(function, e.dataType, Seq(operand, zone), Modes.ofStrictCast(e))
    (e.child.dataType, e.dataType) match {
      case (StringType, DateType) => Native("text_to_date", DateType, Seq(operand), Modes.ofCast(e))
      case (StringType, TimestampType | TimestampNTZType) =>
        val suffix = if (e.evalMode == SparkMode.ANSI) "" else "_or_null"
        Deferred(partial(s"text_to_timestamp$suffix", e, Zones.of(e, e.dataType)))
      case (from @ (TimestampType | TimestampNTZType), DateType) =>
        total("local_date", e, Zones.of(e, from))
      case (DateType, to @ (TimestampType | TimestampNTZType)) =>
        strict("day_start", Zones.of(e, to))
      case (TimestampType, TimestampNTZType) => strict("to_local", Zones.of(e.zoneId))
      case (TimestampNTZType, TimestampType) => strict("from_local", Zones.of(e.zoneId))
      case (DateType, _: NumericType | BooleanType) if !Functions.canFail(e.child) =>
        Operand(Literal(null, e.dataType))
      case (TimestampType, _: NumericType | BooleanType) => timestampToNumber(e)
      case (BooleanType, TimestampType) =>
        relabel(Native("cast", LongType, Seq(operand)), TimestampType)
      case (FloatType | DoubleType, TimestampType) =>
        Native("cast_seconds", TimestampType, Seq(operand), Modes.ofCast(e))
      case (_: NumericType, TimestampType) =>
        TimeUnits.requireNarrow(e.child)
        total("cast_seconds", e)
      case _ => ofInterval(e)
    }
  }

  /** The child as a cast to string prints it. */
  def text(e: UnaryExpression with TimeZoneAwareExpression): Term = e.child.dataType match {
    case DateType =>
      val text = total("format_time", e, TimePattern.term(DatePattern), Zones.Utc)
      if (!LegacyTimes.areUsed) text
      else LegacyTimes.print(text, e.child, "yyyy-MM-dd", ZoneId.systemDefault)
    case from @ (TimestampType | TimestampNTZType) =>
      total("format_time", e, TimePattern.term(TimestampPattern), Zones.of(e, from))
    case TimeUnits.Interval(first, last) => total("format_interval", e, first.term, last.term)
    case from => throw CastFunctions.unsupported(from, e.dataType)
  }

  private def timestampToNumber(e: Cast): Term = {
    def cast(term: Term, to: DataType) = Native("cast", to, Seq(term))
    val operand = Operand(e.child)
    e.dataType match {
      case BooleanType => cast(relabel(operand, LongType), BooleanType)
      case FloatType | DoubleType =>
        val micros = cast(relabel(operand, LongType), DoubleType)
        cast(Native("divide", DoubleType, Seq(micros, constant(1e6))), e.dataType)
      case _: DecimalType =>
        Native("cast", e.dataType, Seq(relabel(operand, Seconds)), Modes.ofCast(e))
      case _ =>
        val arguments = Seq(operand, constant(MICROS_PER_SECOND))
        val wraps = e.evalMode == SparkMode.LEGACY && OlderAnswers.forNarrowedSeconds
        if (wraps && e.dataType != LongType) {
          cast(Native("units_floor", LongType, arguments), e.dataType)
        } else Native("units_floor", e.dataType, arguments, Modes.ofCast(e))
    }
  }

  /** As a number, an interval counts the last unit of its type. */
  private def ofInterval(e: Cast): Term = {
    val operand = Operand(e.child)
    val mode = Modes.ofStrictCast(e)
    def count(unit: TimeUnits.TimeUnit, to: DataType, mode: EvalMode) =
      Native("whole_units", to, Seq(operand, constant(unit.size), constant(0L)), mode)
    (e.child.dataType, e.dataType) match {
      case (TimeUnits.Interval(_, _), TimeUnits.Interval(_, last)) =>
        val units = if (last == TimeUnits.Second) 1L else last.size
        val whole = Native("whole_units", LongType, Seq(operand, constant(units), constant(0L)))
        Native("scale_up", e.dataType, Seq(whole, constant(units)))
      case (TimeUnits.Interval(_, TimeUnits.Second), _: DecimalType) =>
        Native("cast", e.dataType, Seq(relabel(operand, Seconds)), mode)
      case (TimeUnits.Interval(_, last), _: DecimalType) =>
        Deferred(
          Native("cast", e.dataType, Seq(count(last, LongType, EvalMode.LEGACY)), EvalMode.ANSI))
      case (TimeUnits.Interval(_, last), _: NumericType) => count(last, e.dataType, mode)
      case (_: NumericType, TimeUnits.Interval(_, last)) =>
        TimeUnits.requireNarrow(e.child)
        Native("scale_up", e.dataType, Seq(operand, constant(last.size)), mode)
      case (from, to) => throw CastFunctions.unsupported(from, to)
    }
  }
}
