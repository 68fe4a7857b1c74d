package io.serac.spark.expressions

import java.nio.{ByteBuffer, ByteOrder}
import java.time.{DateTimeException, Instant, ZoneId, ZoneOffset}
import java.time.zone.{ZoneOffsetTransitionRule, ZoneRules}
import java.time.zone.ZoneOffsetTransitionRule.TimeDefinition

import scala.collection.concurrent.TrieMap
import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.{
  Expression, TimeZoneAwareExpression, UnaryExpression
}
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.catalyst.util.DateTimeConstants.SECONDS_PER_DAY
import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.sql.types.{BinaryType, DataType}

/** This JVM's time zones, as the literals that zone.h describes. */
private object Zones {
  private val literals = TrieMap.empty[ZoneId, Term]

  val Utc: Term = of(ZoneOffset.UTC)

  def of(zone: ZoneId): Term = literals.getOrElseUpdate(zone, Terms.constant(encode(zone.getRules)))

  /** The expression's zone, or UTC for a timestamp without one. */
  def of(e: TimeZoneAwareExpression, dataType: DataType): Term = of(e.zoneIdForType(dataType))

  /** The zone that an argument names. */
  def named(name: Expression): Term = {
    val text = Terms.literalText(name, "a time zone")
    try of(DateTimeUtils.getZoneId(text))
    catch { case _: DateTimeException => throw new Unsupported(s"$text is not a time zone") }
  }

  def encode(rules: ZoneRules): Array[Byte] = {
    val transitions = rules.getTransitions.asScala.toSeq
    val yearly = rules.getTransitionRules.asScala.toSeq
    val first = transitions.headOption.fold(rules.getOffset(Instant.EPOCH))(_.getOffsetBefore)
    val words = Seq(transitions.size, yearly.size, first.getTotalSeconds) ++
      transitions.flatMap { transition =>
        val instant = transition.toEpochSecond
        Seq(instant.toInt, (instant >> 32).toInt, transition.getOffsetAfter.getTotalSeconds)
      } ++ yearly.flatMap(encode)
    val bytes = ByteBuffer.allocate(words.size * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN)
    words.foreach(bytes.putInt)
    bytes.array
  }

  private def encode(rule: ZoneOffsetTransitionRule): Seq[Int] = {
    val clock = rule.getTimeDefinition match {
      case TimeDefinition.UTC => ZoneOffset.UTC
      case TimeDefinition.STANDARD => rule.getStandardOffset
      case TimeDefinition.WALL => rule.getOffsetBefore
    }
    val time =
      if (rule.isMidnightEndOfDay) SECONDS_PER_DAY.toInt else rule.getLocalTime.toSecondOfDay
    Seq(
      rule.getMonth.getValue,
      rule.getDayOfMonthIndicator,
      Option(rule.getDayOfWeek).fold(0)(_.getValue),
      time - clock.getTotalSeconds,
      rule.getOffsetBefore.getTotalSeconds,
      rule.getOffsetAfter.getTotalSeconds
    )
  }
}

/** The rules of the zone with a name, or null. The engine asks for each name once. */
private final case class RulesOfZone(child: Expression) extends UnaryExpression
    with CodegenFallback {
  override def dataType: DataType = BinaryType

  override def nullable: Boolean = true

  override protected def nullSafeEval(name: Any): Any =
    try Zones.encode(DateTimeUtils.getZoneId(name.toString).getRules)
    catch { case _: DateTimeException => null }

  override protected def withNewChildInternal(newChild: Expression): Expression = copy(newChild)
}
