package io.serac.spark.expressions

import java.util.Locale

import scala.collection.mutable
import scala.reflect.ClassTag

import io.serac.proto.EvalMode
import org.apache.spark.sql.AnalysisException
import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero
import org.apache.spark.sql.catalyst.util.StringUtils
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

/** The one table of the expressions that are native. */
object Functions {

  /** One class of expression. Those that only Spark's planner writes have no SQL names. */
  private final class Row(
      val expressionClass: Class[_],
      val sqlNames: Seq[String],
      val translate: Expression => Term) {
    val switches: Seq[String] = sqlNames :+ expressionClass.getSimpleName.toLowerCase(Locale.ROOT)
  }

  private val table: Seq[Row] = Seq(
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
    row[EqualTo]("=")(call("equal")),
    row[EqualNullSafe]("<=>")(call("null_safe_equal")),
    row[LessThan]("<")(call("less")),
    row[LessThanOrEqual]("<=")(call("less_equal")),
    row[GreaterThan](">")(call("greater")),
    row[GreaterThanOrEqual](">=")(call("greater_equal")),
    row[IsNull]("isnull")(call("is_null")),
    row[IsNotNull]("isnotnull")(call("is_not_null")),
    row[In]("in")(e => in(e.value, e.list)),
    row[InSet]("in")(e => in(e.child, e.hset.toSeq.map(Literal(_, e.child.dataType)))),
    row[Not]("not")(call("not")),
    row[And]("and")(chain("and")),
    row[Or]("or")(chain("or")),
    row[If]("if")(call("case")),
    row[CaseWhen]("case")(caseWhen),
    row[Coalesce]("coalesce")(call("coalesce")),
    row[Like]("like")(like),
    row[StartsWith]("startswith")(call("starts_with")),
    row[EndsWith]("endswith")(call("ends_with")),
    row[Contains]("contains")(call("contains")),
    row[Substring]("substring", "substr")(call("substring")),
    row[Length]("length")(call("length")),
    row[OctetLength]("octet_length")(call("octet_length")),
    row[Year]("year")(call("year")),
    row[Quarter]("quarter")(call("quarter")),
    row[Month]("month")(call("month")),
    row[DayOfMonth]("day", "dayofmonth")(call("day")),
    row[DayOfYear]("dayofyear")(call("day_of_year")),
    row[DayOfWeek]("dayofweek")(call("day_of_week")),
    row[WeekDay]("weekday")(call("weekday")),
    row[DateAdd]("date_add")(call("add")),
    row[DateSub]("date_sub")(call("subtract")),
    row[DateDiff]("datediff")(call("subtract")),
    row[AddMonths]("add_months")(call("add_months", EvalMode.ANSI)),
    row[DateAddYMInterval]()(addInterval),
    row[Alias]()(onlyChild),
    row[KnownNotNull]()(onlyChild),
    row[KnownNullable]()(onlyChild),
    row[KnownFloatingPointNormalized]()(onlyChild),
    row[NormalizeNaNAndZero]()(call("normalize")),
    row[UnscaledValue]()(unscaledValue),
    row[MakeDecimal]()(e => call("make_decimal", Modes.ansiIf(!e.nullOnOverflow))(e)),
    row[CheckOverflow]()(e => call("cast", Modes.ansiIf(!e.nullOnOverflow))(e)),
    row[CheckOverflowInSum]()(e => ofSum("cast", e, e.nullOnOverflow)),
    row[DecimalDivideWithOverflowCheck]()(e => ofSum("divide", e, e.nullOnOverflow))
  )

  private val rowsByClass: Map[Class[_], Row] = table.map(row => row.expressionClass -> row).toMap

  /** The SQL names of the native functions and operators. */
  val names: Seq[String] = table.flatMap(_.sqlNames).distinct

  /** False only if evaluating the expression raises no error on any row. */
  def canFail(e: Expression): Boolean = {
    val pending = mutable.Stack[Term](Operand(e))
    var fails = false
    while (!fails && pending.nonEmpty) {
      pending.pop() match {
        case native: Native =>
          fails = native.mode == EvalMode.ANSI
          pending.pushAll(native.arguments)
        case Operand(_: Attribute | _: BoundReference | Constant()) =>
        case Operand(other) =>
          try pending.push(translate(other, Set.empty))
          catch { case _: Unsupported => fails = true }
      }
    }
    fails
  }

  /** Translates one node. `disabled` holds SQL or class names in lower case. */
  private[expressions] def translate(e: Expression, disabled: Set[String]): Term =
    rowsByClass.get(e.getClass) match {
      case None =>
        val name = e match {
          case udf: UserDefinedExpression => udf.name
          case _ => e.prettyName
        }
        throw new Unsupported(s"the function $name is not supported")
      case Some(row) =>
        row.switches.find(disabled).foreach { name =>
          throw new Unsupported(s"the function $name is disabled")
        }
        row.translate(e)
    }

  private def row[E <: Expression](sqlNames: String*)(translate: E => Term)(implicit
      tag: ClassTag[E]): Row =
    new Row(tag.runtimeClass, sqlNames, e => translate(e.asInstanceOf[E]))

  private def call(function: String, mode: EvalMode = EvalMode.LEGACY)(e: Expression): Term =
    Native(function, e.dataType, e.children.map(Operand), mode)

  private def onlyChild(e: UnaryExpression): Term = Operand(e.child)

  private def arithmetic(function: String)(e: BinaryArithmetic): Term =
    call(function, Modes.ofArithmetic(e))(e)

  private def cast(e: Cast): Term = (e.child.dataType, e.dataType) match {
    case (from, to) if from == to => Operand(e.child)
    case (NullType, to) if !canFail(e.child) => Operand(Literal(null, to))
    // Spark rounds the digits that Double.toString gives, and those changed in Java 19.
    case (FloatType | DoubleType, _: DecimalType) if Runtime.version.feature < 19 =>
      call("cast_as_java_17", Modes.ofCast(e))(e)
    case (_: NumericType | BooleanType, _: NumericType | BooleanType) =>
      call("cast", Modes.ofCast(e))(e)
    case (from, to) =>
      throw new Unsupported(
        s"a cast from ${from.simpleString} to ${to.simpleString} is not supported")
  }

  /** Makes one call of a chain of AND or of OR, however long. */
  private def chain(function: String)(e: BinaryOperator): Term = {
    val links = Seq.newBuilder[Term]
    val pending = mutable.Stack[Expression](e)
    while (pending.nonEmpty) {
      val next = pending.pop()
      if (next.getClass == e.getClass) {
        pending.pushAll(next.children.reverse)
      } else {
        links += Operand(next)
      }
    }
    Native(function, BooleanType, links.result())
  }

  private def in(value: Expression, list: Seq[Expression]): Term =
    if (list.isEmpty) {
      throw new Unsupported("IN with an empty list is not supported")
    } else if (list.forall(Constant.unapply)) {
      Native("in", BooleanType, (value +: list).map(Operand))
    } else if (value.exists(_.isInstanceOf[In])) {
      // The value is repeated for each member, which nesting would multiply.
      throw new Unsupported("IN of an IN needs a list of literals")
    } else {
      Native("or", BooleanType, list.map(member => call("equal")(EqualTo(value, member))))
    }

  private def caseWhen(e: CaseWhen): Term = {
    val otherwise = if (e.elseValue.isEmpty) Seq(Literal(null, e.dataType)) else Nil
    Native("case", e.dataType, (e.children ++ otherwise).map(Operand))
  }

  private def like(e: Like): Term = e.right match {
    case Literal(pattern: UTF8String, _) if isPlain(pattern.toString, e.escapeChar) =>
      Native("like", BooleanType, (e.children :+ Literal(e.escapeChar.toString)).map(Operand))
    case _ => throw new Unsupported("LIKE needs a valid literal pattern")
  }

  /** The replacement character would also match the invalid bytes that Java decodes to it. */
  private def isPlain(pattern: String, escape: Char): Boolean =
    try !escape.isSurrogate && !StringUtils.escapeLikeRegex(pattern, escape).contains('\uFFFD')
    catch { case _: AnalysisException => false }

  private def addInterval(e: DateAddYMInterval): Term = e.right match {
    case Literal(months, _) =>
      call("add_months", EvalMode.ANSI)(AddMonths(e.left, Literal(months, IntegerType)))
    case _ => throw new Unsupported("an interval must be a literal")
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
