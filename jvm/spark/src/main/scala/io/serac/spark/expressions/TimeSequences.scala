package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.util.DateTimeConstants.MICROS_PER_DAY
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.CalendarInterval

import io.serac.proto.EvalMode

/** `sequence` of dates and timestamps. */
private object TimeSequences {
  private val MaxStepDays = 1000000

  def apply(e: Sequence): Term = {
    val (months, micros) = e.stepOpt match {
      case None =>
        val ascends = LessThanOrEqual(e.start, e.stop)
        (Literal(0), If(ascends, Literal(MICROS_PER_DAY), Literal(-MICROS_PER_DAY)))
      case Some(step) if step.dataType.isInstanceOf[YearMonthIntervalType] => (step, Literal(0L))
      case Some(step) if step.dataType.isInstanceOf[DayTimeIntervalType] => (Literal(0), step)
      case Some(Literal(step: CalendarInterval, _)) if isPlain(step) =>
        (Literal(step.months), Literal(step.days * MICROS_PER_DAY + step.microseconds))
      case _ => throw new Unsupported("a sequence with such a calendar interval is not supported")
    }
    val zone = if (e.start.dataType == TimestampNTZType) Zones.Utc else Zones.of(e.zoneId)
    val arguments = Seq(e.start, e.stop, months, micros).map(Operand) :+ zone
    Deferred(Native("time_sequence", e.dataType, arguments, EvalMode.ANSI))
  }

  /** Whether all parts go one way, and the engine can tell the days from the rest. */
  private def isPlain(step: CalendarInterval): Boolean = {
    val parts = Seq(step.months.toLong, step.days.toLong, step.microseconds)
    (parts.forall(_ >= 0) || parts.forall(_ <= 0)) && step.microseconds / MICROS_PER_DAY == 0 &&
    step.days / MaxStepDays == 0
  }
}
