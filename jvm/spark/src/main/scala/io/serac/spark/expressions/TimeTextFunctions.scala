package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.util.DateTimeConstants.MICROS_PER_SECOND
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.types._

import io.serac.proto.EvalMode
import io.serac.spark.expressions.Terms.{constant, literalText, relabel, total}

/** Printing and parsing by patterns. */
private object TimeTextFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[DateFormatClass]("date_format")(e => format(e, Operand(e.left))),
    row[FromUnixTime]("from_unixtime") { e =>
      format(e, Native("multiply", LongType, Seq(Operand(e.left), constant(MICROS_PER_SECOND))))
    },
    row[UnixTimestamp]("unix_timestamp")(toTimestamp),
    row[ToUnixTimestamp]("to_unix_timestamp")(toTimestamp),
    row[GetTimestamp](
      "to_timestamp",
      "to_timestamp_ltz",
      "to_timestamp_ntz",
      "try_to_timestamp",
      "to_date",
      "try_to_date")(toTimestamp)
  )

  def name(pattern: String)(e: Expression): Term =
    total("format_time", e, TimePattern.term(TimePattern.forPrinting(pattern)), Zones.Utc)

  private def patternOf(e: BinaryExpression): String = literalText(e.right, "a pattern of dates")

  private def format(e: BinaryExpression with TimeZoneAwareExpression, micros: Term): Term = {
    val pattern = TimePattern.term(TimePattern.forPrinting(patternOf(e)))
    val text = Native("format_time", e.dataType, Seq(micros, pattern, Zones.of(e.zoneId)))
    if (LegacyTimes.areUsed) LegacyTimes.print(text, e.left, patternOf(e), e.zoneId) else text
  }

  /** The result is a timestamp, or a long that counts seconds. */
  private def toTimestamp(e: ToTimestamp): Term = {
    def scaled(micros: Term) =
      if (e.dataType == LongType) {
        Native("whole_units", LongType, Seq(micros, constant(MICROS_PER_SECOND), constant(0L)))
      } else {
        relabel(micros, e.dataType)
      }
    val operand = Operand(e.left)
    e.left.dataType match {
      case TimestampType | TimestampNTZType => scaled(operand)
      case DateType =>
        scaled(Native("day_start", TimestampType, Seq(operand, Zones.of(e.zoneId)), EvalMode.ANSI))
      case _ if LegacyTimes.areUsed => LegacyTimes.parse(e, patternOf(e))
      case _ => parse(e)
    }
  }

  private def parse(e: ToTimestamp): Term = {
    val fields = TimePattern.forParsing(patternOf(e), allowsOffset = e.dataType != TimestampNTZType)
    // Under that policy Spark raises for a text that only its old parser accepts.
    val invalidMayFail =
      e.failOnError || SQLConf.get.legacyTimeParserPolicy == LegacyBehaviorPolicy.EXCEPTION
    val function = if (invalidMayFail) "parse_time" else "parse_time_or_null"
    val arguments = Seq(Operand(e.left), TimePattern.term(fields), Zones.of(e, e.dataType))
    Deferred(Native(function, e.dataType, arguments, EvalMode.ANSI))
  }
}
