package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.util.DateTimeConstants._
import org.apache.spark.sql.serac.Version
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.CalendarInterval

import io.serac.proto.EvalMode
import io.serac.spark.expressions.Terms.{constant, partial, total}

/** Timestamps. Whatever makes one can overflow near the year 294,247, and Spark then raises. */
private object TimestampFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[Hour]("hour")(part("hour")),
    row[Minute]("minute")(part("minute")),
    row[Second]("second")(part("second")),
    row[SecondWithFraction]()(part("second")),
    row[TruncTimestamp]("date_trunc") { e =>
      val unit = TimeUnits.ofTruncation(e.format).term
      failing("truncate_timestamp", e, unit, Operand(e.timestamp), Zones.of(e.zoneId))
    },
    row[MakeTimestamp](
      "make_timestamp",
      "make_timestamp_ltz",
      "make_timestamp_ntz",
      "try_make_timestamp",
      "try_make_timestamp_ltz",
      "try_make_timestamp_ntz")(make),
    row[UnixSeconds]("unix_seconds")(total("units_floor", _, constant(MICROS_PER_SECOND))),
    row[UnixMillis]("unix_millis")(total("units_floor", _, constant(MICROS_PER_MILLIS))),
    row[UnixMicros]("unix_micros")(call("relabel")),
    row[SecondsToTimestamp]("timestamp_seconds")(fromSeconds),
    row[MillisToTimestamp]("timestamp_millis")(partial("scale_up", _, constant(MICROS_PER_MILLIS))),
    row[MicrosToTimestamp]("timestamp_micros")(total("scale_up", _, constant(1L))),
    row[PreciseTimestampConversion]("window")(call("relabel")),
    row[FromUTCTimestamp]("from_utc_timestamp")(shift("to_local")),
    row[ToUTCTimestamp]("to_utc_timestamp")(shift("from_local")),
    row[ConvertTimezone]("convert_timezone")(convert),
    row[RulesOfZone]()(Terms.askSpark),
    row[Version.TimestampAddInterval]()(addInterval),
    row[TimestampAddYMInterval]() { e =>
      partial("add_interval", e, constant(0), constant(0L), Zones.of(e, e.dataType))
    },
    row[TimestampAdd]("timestampadd") { e =>
      val unit = TimeUnits.named(e.unit, "DAYOFYEAR" -> TimeUnits.Day)
      partial("add_units", e, unit.term, Zones.of(e, e.dataType))
    },
    row[TimestampDiff]("timestampdiff") { e =>
      partial("units_between", e, TimeUnits.named(e.unit).term, Zones.of(e, e.right.dataType))
    },
    row[SubtractTimestamps]()(e => partial("subtract_timestamps", e, Zones.of(e, e.left.dataType))),
    row[MonthsBetween]("months_between")(e => partial("months_between", e, Zones.of(e.zoneId)))
  )

  private def failing(function: String, e: Expression, arguments: Term*): Term =
    Native(function, e.dataType, arguments, EvalMode.ANSI)

  private def part(function: String)(e: UnaryExpression with TimeZoneAwareExpression): Term =
    total(function, e, Zones.of(e, e.child.dataType))

  private def shift(function: String)(e: BinaryExpression): Term = e.right match {
    case _: Literal => failing(function, e, Operand(e.left), Zones.named(e.right))
    case name => Deferred(byName(function, e, Operand(e.left), name))
  }

  private def convert(e: ConvertTimezone): Term = (e.first, e.second) match {
    case (from: Literal, to: Literal) =>
      failing("between_zones", e, Zones.named(from), Zones.named(to), Operand(e.third))
    case (from, to) =>
      Deferred(byName("to_local", e, byName("from_local", e, Operand(e.third), from), to))
  }

  private def byName(function: String, e: Expression, time: Term, name: Expression): Term =
    failing(s"${function}_by_name", e, time, Operand(name), Operand(RulesOfZone(name)))

  private def make(e: MakeTimestamp): Term = {
    val zone = e.timezone match {
      case None => Zones.of(e, e.dataType)
      case Some(name) if e.dataType == TimestampType => Zones.named(name)
      case _ => throw new Unsupported("a timestamp without a zone is made with one")
    }
    val fields = Seq(e.year, e.month, e.day, e.hour, e.min, e.sec).map(Operand)
    failing("make_timestamp", e, fields :+ constant(e.failOnError) :+ zone: _*)
  }

  private def fromSeconds(e: SecondsToTimestamp): Term = e.child.dataType match {
    case FloatType | DoubleType => total("cast_seconds", e)
    case _ =>
      TimeUnits.requireNarrow(e.child)
      partial("exact_seconds", e)
  }

  private def addInterval(e: Version.TimestampAddInterval): Term = {
    val zone = Zones.of(e, e.dataType)
    e.right match {
      case Literal(interval: CalendarInterval, _) =>
        val parts = Seq[Any](interval.months, interval.days, interval.microseconds).map(constant)
        failing("add_interval", e, Operand(e.left) +: parts :+ zone: _*)
      case CalendarSteps(months, days, micros) =>
        Deferred(failing("add_interval", e, Operand(e.left), months, days, micros, zone))
      case _ => partial("add_day_time", e, zone)
    }
  }
}
