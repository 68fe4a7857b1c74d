package io.serac.spark.expressions

import java.time.{Instant, LocalDate, ZoneId}
import java.util.TimeZone

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.expressions.objects.AssertNotNull
import org.apache.spark.sql.catalyst.util.DateTimeConstants.{MICROS_PER_DAY, SECONDS_PER_DAY}
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.types._

import io.serac.proto.EvalMode
import io.serac.spark.expressions.Terms.constant

/**
 * Spark's LEGACY parser policy, under which patterns are those of SimpleDateFormat. Its calendar
 * and zones agree with the modern ones in recent years, and Spark is left the rest.
 */
private object LegacyTimes {
  private val Printed = "y+|M+|d+|H+|k+|K+|h+|m+|s+|SSS|E+|a|D+|XXX?|Z{1,3}"
  private val Parsed = "yyyy|M+|d+|H+|h+|m+|s+|SSS|a"
  private val Run = """([a-zA-Z\[\]])\1*""".r

  def areUsed: Boolean = SQLConf.get.legacyTimeParserPolicy == LegacyBehaviorPolicy.LEGACY

  /**
   * `printed` is the modern text of `value`: a date, a timestamp, or a long that counts seconds.
   */
  def print(printed: Term, value: Expression, pattern: String, zone: ZoneId): Term = {
    require(pattern, Printed)
    val bounds = years(zone).map(LocalDate.ofYearDay(_, 1).toEpochDay).map { day =>
      value.dataType match {
        case DateType => Literal(day.toInt, DateType)
        case LongType => Literal(day * SECONDS_PER_DAY)
        case other => Literal(day * MICROS_PER_DAY, other)
      }
    }
    val outside = Or(LessThan(value, bounds.head), GreaterThanOrEqual(value, bounds.last))
    val failure = AssertNotNull(Literal(null, StringType))
    Deferred(Native("case", StringType, Seq(Operand(outside), Operand(failure), printed)))
  }

  def parse(e: ToTimestamp, pattern: String): Term = {
    if (e.dataType == TimestampNTZType) throw declined("parsing a timestamp without a zone")
    require(pattern, Parsed)
    val fields = TimePattern.term(TimePattern.forParsing(pattern, allowsOffset = false))
    val arguments = Seq(Operand(e.left), fields, Zones.of(e.zoneId)) ++
      years(e.zoneId).map(constant)
    Deferred(Native("parse_legacy_time", e.dataType, arguments, EvalMode.ANSI))
  }

  private def require(pattern: String, runs: String): Unit =
    if (!Run.findAllIn(pattern.replaceAll("'[^']*'", " ")).forall(_.matches(runs))) {
      throw declined(s"the pattern $pattern")
    }

  /** The first year in which the two agree on a zone, and the first in which they may not. */
  private def years(zone: ZoneId): Seq[Int] = {
    val rules = zone.getRules
    val isKnown = TimeZone.getTimeZone(zone).getOffset(0) ==
      rules.getOffset(Instant.EPOCH).getTotalSeconds * 1000
    val skipsDays = rules.getTransitions.asScala.exists { transition =>
      transition.toEpochSecond >= 0 && transition.getDuration.abs.toHours >= 12
    }
    if (!isKnown || skipsDays) throw declined(s"the time zone $zone")
    if (rules.isFixedOffset) Seq(1901, 9999) else Seq(1970, 2037)
  }

  private def declined(what: String) =
    new Unsupported(s"$what is not supported under the legacy time parser policy")
}
