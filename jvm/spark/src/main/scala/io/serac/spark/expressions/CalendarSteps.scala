package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.util.DateTimeConstants._
import org.apache.spark.sql.types.{DataType, IntegerType, LongType}

import io.serac.proto.EvalMode
import io.serac.spark.expressions.Terms.{constant, relabel}

/**
 * Matches `make_interval` and its negation, whose type the engine lacks, as months, days and
 * microseconds. Those fail where they overflow, so what adds them must be deferred.
 */
private object CalendarSteps {
  def unapply(e: Expression): Option[(Term, Term, Term)] = e match {
    case made: MakeInterval => Some(partsOf(made, 1))
    case negated: UnaryMinus => Some(negated.child).collect { case made: MakeInterval =>
        partsOf(made, -1)
      }
    case _ => None
  }

  /** Whether such an interval has no hours, minutes or seconds. */
  def isWholeDays(e: Expression): Boolean = e.collectFirst { case made: MakeInterval =>
    Seq(made.hours, made.mins, made.secs).forall {
      case Literal(value, _) => value != null && BigDecimal(value.toString).signum == 0
      case _ => false
    }
  }.contains(true)

  private def partsOf(e: MakeInterval, sign: Int): (Term, Term, Term) = {
    def total(dataType: DataType, signed: Any, parts: (Term, Any)*) = {
      def exact(function: String)(left: Term, right: Term): Term =
        Native(function, dataType, Seq(left, right), EvalMode.ANSI)
      val scaled = parts.map { case (count, unit) => exact("multiply")(count, constant(unit)) }
      exact("multiply")(scaled.reduce(exact("add")), constant(signed))
    }
    def long(count: Expression) = Operand(Cast(count, LongType))
    (
      total(IntegerType, sign, Operand(e.months) -> 1, Operand(e.years) -> MONTHS_PER_YEAR),
      total(IntegerType, sign, Operand(e.days) -> 1, Operand(e.weeks) -> DAYS_PER_WEEK.toInt),
      total(
        LongType,
        sign.toLong,
        relabel(Operand(e.secs), LongType) -> 1L,
        long(e.hours) -> MICROS_PER_HOUR,
        long(e.mins) -> MICROS_PER_MINUTE))
  }
}
