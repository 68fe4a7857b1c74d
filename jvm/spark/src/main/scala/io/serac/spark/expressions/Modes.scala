package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => SparkMode, _}
import org.apache.spark.sql.serac.Version
import org.apache.spark.sql.types._

import io.serac.proto.EvalMode

/**
 * Chooses the engine's mode for an expression. One that cannot fail runs in TRY mode instead of
 * ANSI: the results are the same, and the planner and the engine may then evaluate it on any row.
 */
private object Modes {
  def ansiIf(raises: Boolean): EvalMode = if (raises) EvalMode.ANSI else EvalMode.LEGACY

  /** Intervals raise on overflow in every mode. */
  def ofArithmetic(e: BinaryArithmetic): EvalMode =
    if (isInterval(e.dataType)) EvalMode.ANSI else convert(Version.modeOf(e), neverFails(e))

  def ofCast(e: Cast): EvalMode = convert(e.evalMode, alwaysFits(e.child.dataType, e.dataType))

  /** For a cast that Spark lets fail even in legacy mode. */
  def ofStrictCast(e: Cast): EvalMode =
    if (e.evalMode == SparkMode.TRY) EvalMode.TRY else EvalMode.ANSI

  /** For unary minus and abs. */
  def ofSign(dataType: DataType, failOnError: Boolean): EvalMode =
    ansiIf(isInterval(dataType) || (failOnError && integerDigits.contains(dataType)))

  private def isInterval(dataType: DataType): Boolean =
    dataType.isInstanceOf[YearMonthIntervalType] || dataType.isInstanceOf[DayTimeIntervalType]

  private def convert(mode: SparkMode.Value, neverFails: => Boolean): EvalMode = mode match {
    case SparkMode.LEGACY => EvalMode.LEGACY
    case SparkMode.ANSI if !neverFails => EvalMode.ANSI
    case _ => EvalMode.TRY
  }

  private def neverFails(e: BinaryArithmetic): Boolean = (e, e.dataType) match {
    case (_: Add | _: Subtract | _: Multiply, FloatType | DoubleType) => true
    case (_: Add | _: Subtract, result: DecimalType) =>
      wholeDigits(e.left.dataType).max(wholeDigits(e.right.dataType)) < wholeDigits(result)
    case (_: Multiply, result: DecimalType) =>
      wholeDigits(e.left.dataType) + wholeDigits(e.right.dataType) < wholeDigits(result)
    case (_: Divide | _: IntegralDivide | _: Remainder | _: Pmod, _) =>
      e.right match {
        case Literal(divisor: Number, _) => divisor.doubleValue > 0
        case _ => false
      }
    case _ => false
  }

  private def alwaysFits(from: DataType, to: DataType): Boolean = (from, to) match {
    case (_: StringType, _) => false
    case (_, BooleanType | FloatType | DoubleType) | (TimestampType, LongType) => true
    case (TimestampType, _) | (_, TimestampType) => false
    case (FloatType | DoubleType, _) => false
    case (source: DecimalType, target: DecimalType) if target.scale >= source.scale =>
      wholeDigits(from) <= wholeDigits(to)
    case (_: DecimalType, _) => wholeDigits(from) < wholeDigits(to)
    case _ => wholeDigits(from) <= wholeDigits(to)
  }

  private val integerDigits: Map[DataType, Int] =
    Map(ByteType -> 3, ShortType -> 5, IntegerType -> 10, LongType -> 19)

  /** The most digits before the point in a decimal, an integer or a boolean. */
  private def wholeDigits(dataType: DataType): Int = dataType match {
    case decimal: DecimalType => decimal.precision - decimal.scale
    case _ => integerDigits.getOrElse(dataType, 1)
  }
}
