package io.serac.spark.expressions

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.types._

/** Comparisons, conditions, and wrappers that compute nothing. */
private object LogicFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[EqualTo]("=")(comparison("equal")),
    row[EqualNullSafe]("<=>")(comparison("null_safe_equal")),
    row[LessThan]("<")(comparison("less")),
    row[LessThanOrEqual]("<=")(comparison("less_equal")),
    row[GreaterThan](">")(comparison("greater")),
    row[GreaterThanOrEqual](">=")(comparison("greater_equal")),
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
    row[OrderKey]()(call("order_key")),
    row[Alias]()(onlyChild),
    row[KnownNotNull]()(onlyChild),
    row[KnownNullable]()(onlyChild),
    row[KnownFloatingPointNormalized]()(onlyChild)
  ) ++ ErrorFunctions.rows

  private def comparison(function: String)(e: Expression): Term =
    Native(function, BooleanType, e.children.map(side => Operand(NestedOrder.key(side))))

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
    } else if (list.forall(Constant.unapply) && !Types.isPacked(value.dataType)) {
      Native("in", BooleanType, (value +: list).map(Operand))
    } else if (value.exists(_.isInstanceOf[In])) {
      // The value is repeated for each member, which nesting would multiply.
      throw new Unsupported("IN of an IN needs a list of literals")
    } else {
      Native("or", BooleanType, list.map(member => comparison("equal")(EqualTo(value, member))))
    }

  private def caseWhen(e: CaseWhen): Term = {
    val otherwise = if (e.elseValue.isEmpty) Seq(Literal(null, e.dataType)) else Nil
    Native("case", e.dataType, (e.children ++ otherwise).map(Operand))
  }
}
