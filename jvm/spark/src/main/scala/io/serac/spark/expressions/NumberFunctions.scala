package io.serac.spark.expressions

import io.serac.proto.EvalMode
import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero
import org.apache.spark.sql.types._

/** Arithmetic and casts. */
private object NumberFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[Add]("+", "try_add")(arithmetic("add")),
    row[Subtract]("-", "try_subtract")(arithmetic("subtract")),
    row[Multiply]("*", "try_multiply")(arithmetic("multiply")),
    row[Divide]("/", "try_divide")(arithmetic("divide")),
    row[IntegralDivide]("div")(arithmetic("quotient")),
    row[Remainder]("%", "mod", "try_mod")(arithmetic("remainder")),
    row[Pmod]("pmod")(arithmetic("pmod")),
    row[UnaryMinus]("negative")(e => call("negate", Modes.ofSign(e.dataType, e.failOnError))(e)),
    row[UnaryPositive]("positive")(onlyChild),
    row[Abs]("abs")(e => call("abs", Modes.ofSign(e.dataType, e.failOnError))(e)),
    row[Cast]("cast", "try_cast")(cast),
    row[NormalizeNaNAndZero]()(call("normalize")),
    row[UnscaledValue]()(unscaledValue),
    row[MakeDecimal]()(e => call("make_decimal", Modes.ansiIf(!e.nullOnOverflow))(e)),
    row[CheckOverflow]()(e => call("cast", Modes.ansiIf(!e.nullOnOverflow))(e)),
    row[CheckOverflowInSum]()(e => ofSum("cast", e, e.nullOnOverflow)),
    row[DecimalDivideWithOverflowCheck]()(e => ofSum("divide", e, e.nullOnOverflow))
  )

  private def arithmetic(function: String)(e: BinaryArithmetic): Term =
    call(function, Modes.ofArithmetic(e))(e)

  private def cast(e: Cast): Term = (e.child.dataType, e.dataType) match {
    case (from, to) if from == to => Operand(e.child)
    case (NullType, to) if !Functions.canFail(e.child) => Operand(Literal(null, to))
    // Spark rounds the digits that Double.toString gives, and those changed in Java 19.
    case (FloatType | DoubleType, _: DecimalType) if Runtime.version.feature < 19 =>
      call("cast_as_java_17", Modes.ofCast(e))(e)
    case (_: NumericType | BooleanType, _: NumericType | BooleanType) =>
      call("cast", Modes.ofCast(e))(e)
    case (from, to) =>
      throw new Unsupported(
        s"a cast from ${from.simpleString} to ${to.simpleString} is not supported")
  }

  private def unscaledValue(e: UnscaledValue): Term = e.child.dataType match {
    case decimal: DecimalType if decimal.precision <= Decimal.MAX_LONG_DIGITS =>
      call("unscaled_value")(e)
    case other => throw new Unsupported(s"the unscaled value of ${other.simpleString} is too wide")
  }

  /** A call whose first operand is a decimal sum, which is null if it has overflowed. */
  private def ofSum(function: String, e: Expression, nullOnOverflow: Boolean): Term =
    if (nullOnOverflow) {
      call(function)(e)
    } else {
      val sum = e.children.head
      val checked = Native("require_value", sum.dataType, Seq(Operand(sum)), EvalMode.ANSI)
      Native(function, e.dataType, checked +: e.children.tail.map(Operand), EvalMode.ANSI)
    }
}
