package io.serac.spark.expressions

import io.serac.proto.EvalMode
import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero
import org.apache.spark.sql.types._

/** Operators, and what Spark's planner adds to them. */
private object ArithmeticFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[Add]("+", "try_add")(arithmetic("add")),
    row[Subtract]("-", "try_subtract")(arithmetic("subtract")),
    row[Multiply]("*", "try_multiply")(arithmetic("multiply")),
    row[Divide]("/", "try_divide")(arithmetic("divide")),
    row[IntegralDivide]("div")(quotient),
    row[Remainder]("%", "mod", "try_mod")(arithmetic("remainder")),
    row[Pmod]("pmod")(arithmetic("pmod")),
    row[UnaryMinus]("negative")(e => call("negate", Modes.ofSign(e.dataType, e.failOnError))(e)),
    row[UnaryPositive]("positive")(onlyChild),
    row[Abs]("abs")(e => call("abs", Modes.ofSign(e.dataType, e.failOnError))(e)),
    row[NormalizeNaNAndZero]()(call("normalize")),
    row[UnscaledValue]()(unscaledValue),
    row[MakeDecimal]()(e => call("make_decimal", Modes.ansiIf(!e.nullOnOverflow))(e)),
    row[CheckOverflow]()(e => call("cast", Modes.ansiIf(!e.nullOnOverflow))(e)),
    row[CheckOverflowInSum]()(e => ofSum("cast", e, e.nullOnOverflow)),
    row[DecimalDivideWithOverflowCheck]()(e => ofSum("divide", e, e.nullOnOverflow))
  )

  private def arithmetic(function: String)(e: BinaryArithmetic): Term =
    call(function, Modes.ofArithmetic(e))(e)

  private def quotient(e: IntegralDivide): Term = e.left.dataType match {
    case _: YearMonthIntervalType => throw new Unsupported("div of months is not supported")
    case _ => arithmetic("quotient")(e)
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
