package io.serac.spark.expressions

import java.util.Locale

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.types._

import io.serac.core.JavaMaths
import io.serac.proto.EvalMode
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
    row[Cbrt]("cbrt")(inJava(JavaMaths.CBRT)),
    row[Exp]("exp")(inJava(JavaMaths.EXP)),
    row[Expm1]("expm1")(inJava(JavaMaths.EXPM1)),
    row[Log]("ln")(inJava(JavaMaths.LN, pole = 0)),
    row[Logarithm]("log")(inJava(JavaMaths.LOG, pole = 0)),
    row[Log2]("log2")(inJava(JavaMaths.LOG2, pole = 0)),
    row[Log10]("log10")(inJava(JavaMaths.LOG10, pole = 0)),
    row[Log1p]("log1p")(inJava(JavaMaths.LOG1P, pole = -1)),
    row[Pow]("pow", "power") {
      // StrictMath defines a square as this product.
      case Pow(base, Literal(2.0, _)) if base.deterministic =>
        Native("multiply", base.dataType, Seq.fill(2)(Operand(base)))
      case other => inJava(JavaMaths.POW)(other)
    },
    row[Sin]("sin")(inJava(JavaMaths.SIN)),
    row[Cos]("cos")(inJava(JavaMaths.COS)),
    row[Tan]("tan")(inJava(JavaMaths.TAN)),
    row[Cot]("cot")(inJava(JavaMaths.COT)),
    row[Sec]("sec")(inJava(JavaMaths.SEC)),
    row[Csc]("csc")(inJava(JavaMaths.CSC)),
    row[Asin]("asin")(inJava(JavaMaths.ASIN)),
    row[Acos]("acos")(inJava(JavaMaths.ACOS)),
    row[Atan]("atan")(inJava(JavaMaths.ATAN)),
    row[Atan2]("atan2")(inJava(JavaMaths.ATAN2)),
    row[Sinh]("sinh")(inJava(JavaMaths.SINH)),
    row[Cosh]("cosh")(inJava(JavaMaths.COSH)),
    row[Tanh]("tanh")(inJava(JavaMaths.TANH)),
    row[Asinh]("asinh")(inverse(JavaMaths.ASINH)),
    row[Acosh]("acosh")(inverse(JavaMaths.ACOSH)),
    row[Atanh]("atanh")(inJava(JavaMaths.ATANH)),
    row[Hypot]("hypot")(inJava(JavaMaths.HYPOT)),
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

  /** The result is null where an operand is at or below the pole. */
  private def inJava(function: JavaMaths, pole: Double = Double.NaN)(e: Expression): Term = {
    val name = if (e.children.size == 1) "java_maths_of_one" else "java_maths_of_two"
    total(name, e, constant(function.ordinal), constant(pole))
  }

  private def inverse(function: JavaMaths)(e: Expression): Term =
    if (OlderAnswers.forHugeInverses)
      throw OlderAnswers.unsupported(e.prettyName.toLowerCase(Locale.ROOT))
    else inJava(function)(e)

  private def toPlaces(function: String, e: RoundBase, ansi: Boolean): Term = e.right match {
    case Literal(places: Int, _) if places >= -MaxPlaces && places <= MaxPlaces =>
      // A decimal's type has room for the carry, unless it has reached the limit.
      val mayOverflow = places < 0 &&
        (e.dataType match {
          case decimal: DecimalType => decimal.precision == DecimalType.MAX_PRECISION
          case FloatType | DoubleType => false
          case _ => ansi
        })
      Native(function, e.dataType, e.children.map(Operand), Modes.ansiIf(mayOverflow))
    case _ => throw new Unsupported(s"rounding needs a literal scale of at most $MaxPlaces")
  }

  private def toWhole(ofDouble: String, ofDecimal: String)(e: UnaryExpression): Term =
    e.child.dataType match {
      case _: DecimalType => total(ofDecimal, e, constant(0))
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
      val all = Native("array", ArrayType(e.dataType), e.children.map(Operand))
      Native(if (function == "greatest") "array_max" else "array_min", e.dataType, Seq(all))
    case _ => call(function)(e)
  }
}
