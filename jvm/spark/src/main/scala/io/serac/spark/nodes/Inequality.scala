package io.serac.spark.nodes

import java.time.Duration

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{IntegerType, LongType, TimestampType}

/** `less < greater`, or unless it is strict, `less <= greater`. */
private final case class Inequality(less: Expression, greater: Expression, strict: Boolean)

private object AsInequality {
  def unapply(e: Expression): Option[Inequality] = e match {
    case LessThan(left, right) => Some(Inequality(left, right, strict = true))
    case LessThanOrEqual(left, right) => Some(Inequality(left, right, strict = false))
    case GreaterThan(left, right) => Some(Inequality(right, left, strict = true))
    case GreaterThanOrEqual(left, right) => Some(Inequality(right, left, strict = false))
    case _ => None
  }
}

/**
 * Rewrites `x - y <= 5` as `2 * x <= 2 * y + 10`, which has one of the two on each side. That
 * follows only if the difference does not overflow, and where it might, a product fails.
 */
private object Differences {

  /** Timestamps are subtracted as wall clocks show them, and no two offsets differ by more. */
  private val OffsetMicros = Duration.ofHours(36).toMillis * 1000

  /** `minuend - subtrahend`, give or take `slack`. */
  private final case class Difference(minuend: Expression, subtrahend: Expression, slack: Long) {
    def negated: Difference = Difference(subtrahend, minuend, slack)

    def atMost(limit: BigInt): Seq[Inequality] = {
      val factor = if (slack == 0) 2 else 4
      val addend = (limit + slack) * factor
      val isInt = minuend.dataType == IntegerType
      def literal(value: BigInt) = if (isInt) Literal(value.toInt) else Literal(value.toLong)
      if (!(if (isInt) addend.isValidInt else addend.isValidLong)) Nil
      else {
        val ansi = new SQLConf
        ansi.setConf(SQLConf.ANSI_ENABLED, true)
        SQLConf.withExistingConf(ansi) {
          val greater = Add(Multiply(subtrahend, literal(factor)), literal(addend))
          Seq(Inequality(Multiply(minuend, literal(factor)), greater, strict = false))
        }
      }
    }
  }

  /** What follows from a comparison of a difference, or of its absolute value, with a literal. */
  def implied(written: Inequality): Seq[Inequality] = (written.less, written.greater) match {
    case (absolute: Abs, Whole(limit)) =>
      difference(absolute.child).flatMap(d => d.atMost(limit) ++ d.negated.atMost(limit))
    case (value, Whole(limit)) => difference(value).flatMap(_.atMost(limit))
    case (Whole(limit), value) => difference(value).flatMap(_.negated.atMost(-limit))
    case _ => Nil
  }

  private def difference(e: Expression): Seq[Difference] = e match {
    case minus: Subtract if minus.dataType == IntegerType || minus.dataType == LongType =>
      Seq(Difference(minus.left, minus.right, 0))
    case DateDiff(end, start) => Seq(Difference(UnixDate(end), UnixDate(start), 0))
    case minus: SubtractTimestamps if minus.children.forall(_.dataType == TimestampType) =>
      val isFixed = minus.timeZoneId.exists(DateTimeUtils.getZoneId(_).getRules.isFixedOffset)
      Seq(
        Difference(
          UnixMicros(minus.left),
          UnixMicros(minus.right),
          if (isFixed) 0 else OffsetMicros))
    case _ => Nil
  }

  private object Whole {
    def unapply(e: Expression): Option[BigInt] = e match {
      case Literal(value: Int, _) => Some(BigInt(value))
      case Literal(value: Long, _) => Some(BigInt(value))
      case _ => None
    }
  }
}
