package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

import io.serac.proto.EvalMode
import io.serac.spark.Settings
import io.serac.spark.expressions.Terms.{constant, total}

/** Rounding, functions of doubles, and bits. */
private object MathsFunctions extends Family {

  /** Beyond this many places Java's BigDecimal turns slow, and then fails. */
  private val MaxPlaces = 1000

  override val rows: Seq[FunctionRow] = Seq(
    row[Round]("round")(e => toPlaces("round_half_up", e, e.ansiEnabled)),
    row[BRound]("bround")(e => toPlaces("round_half_even", e, e.ansiEnabled)),
    row[RoundCeil]("ceil", "ceiling")(toPlaces("round_ceiling", _, ansi = false)),
    row[RoundFloor]("floor")(toPlaces("round_floor", _, ansi = false)),
    row[Ceil]("ceil", "ceiling")(toWhole("ceil", "round_ceiling")),
    row[Floor]("floor")(toWhole("floor", "round_floor")),
    row[Rint]("rint")(call("rint")),
    row[Signum]("sign", "signum")(signum),
    row[Sqrt]("sqrt")(call("sqrt")),
    row[Cbrt]("cbrt")(inexact("cbrt")),
    row[Exp]("exp")(call("exp")),
    row[Expm1]("expm1")(call("expm1")),
    row[Log]("ln")(call("ln")),
    row[Logarithm]("log")(call("log")),
    row[Log2]("log2")(call("log2")),
    row[Log10]("log10")(call("log10")),
    row[Log1p]("log1p")(call("log1p")),
    row[Pow]("pow", "power")(call("pow")),
    row[Sin]("sin")(inexact("sin")),
    row[Cos]("cos")(inexact("cos")),
    row[Tan]("tan")(inexact("tan")),
    row[Cot]("cot")(inexact("cot")),
    row[Sec]("sec")(inexact("sec")),
    row[Csc]("csc")(inexact("csc")),
    row[Asin]("asin")(inexact("asin")),
    row[Acos]("acos")(inexact("acos")),
    row[Atan]("atan")(inexact("atan")),
    row[Atan2]("atan2")(inexact("atan2")),
    row[Sinh]("sinh")(call("sinh")),
    row[Cosh]("cosh")(call("cosh")),
    row[Tanh]("tanh")(inexact("tanh")),
    row[Asinh]("asinh")(inverse("asinh")),
    row[Acosh]("acosh")(inverse("acosh")),
    row[Atanh]("atanh")(call("atanh")),
    row[Hypot]("hypot")(inexact("hypot")),
    row[ToDegrees]("degrees")(call("degrees")),
    row[ToRadians]("radians")(call("radians")),
    row[Factorial]("factorial")(call("factorial")),
    row[WidthBucket]("width_bucket")(call("width_bucket")),
    row[IsNaN]("isnan")(isNaN),
    row[NaNvl]("nanvl")(call("nanvl")),
    row[Greatest]("greatest")(extreme("greatest")),
    row[Least]("least")(extreme("least")),
    row[BitwiseAnd]("&")(call("bit_and")),
    row[BitwiseOr]("|")(call("bit_or")),
    row[BitwiseXor]("^")(call("bit_xor")),
    row[BitwiseNot]("~")(total("bit_xor", _, constant(-1))),
    row[BitwiseCount]("bit_count")(call("bit_count")),
    row[BitwiseGet]("bit_get", "getbit")(call("bit_get", EvalMode.ANSI)),
    row[ShiftLeft]("shiftleft", "<<")(call("shift_left")),
    row[ShiftRight]("shiftright", ">>")(call("shift_right")),
    row[ShiftRightUnsigned]("shiftrightunsigned", ">>>")(call("shift_right_unsigned"))
  )

  private def inverse(function: String)(e: Expression): Term =
    if (OlderAnswers.forHugeInverses) throw OlderAnswers.unsupported(function)
    else call(function)(e)

  /** The C library's result can differ from Java's in the last bit. */
  private def inexact(function: String)(e: Expression): Term =
    if (Settings.InexactMaths(SQLConf.get)) call(function)(e)
    else throw new Unsupported(s"$function is native only with ${Settings.InexactMaths.key}")

  /** A DigitsRule, as double_digits.h numbers them. */
  private def digitsRule: Term = constant(if (CastFunctions.PrintsAsJava17) 1 else 0)

  private def toPlaces(function: String, e: RoundBase, ansi: Boolean): Term = e.right match {
    case Literal(places: Int, _) if places >= -MaxPlaces && places <= MaxPlaces =>
      // A decimal's type has room for the carry, unless it has reached the limit.
      val mayOverflow = places < 0 &&
        (e.dataType match {
          case decimal: DecimalType => decimal.precision == DecimalType.MAX_PRECISION
          case FloatType | DoubleType => false
          case _ => ansi
        })
      Native(function, e.dataType, e.children.map(Operand) :+ digitsRule, Modes.ansiIf(mayOverflow))
    case _ => throw new Unsupported(s"rounding needs a literal scale of at most $MaxPlaces")
  }

  private def toWhole(ofDouble: String, ofDecimal: String)(e: UnaryExpression): Term =
    e.child.dataType match {
      case _: DecimalType => total(ofDecimal, e, constant(0), digitsRule)
      case DoubleType => call(ofDouble)(e)
      case _ => onlyChild(e)
    }

  /** The argument may also be an interval. */
  private def signum(e: Signum): Term = Native("signum", DoubleType, Seq(asDouble(e.child)))

  private def isNaN(e: IsNaN): Term = {
    val unlessNull = Native("is_nan", BooleanType, Seq(asDouble(e.child)))
    Native("coalesce", BooleanType, Seq(unlessNull, constant(false)))
  }

  private def asDouble(e: Expression): Term = Native("cast", DoubleType, Seq(Operand(e)))

  private def extreme(function: String)(e: Expression): Term = e.dataType match {
    case _: StructType | _: ArrayType =>
      throw new Unsupported(s"$function of nested values is not supported")
    case _ => call(function)(e)
  }
}
