package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.{
  AggregateExpression, AggregateFunction, Final, PartialMerge
}
import org.apache.spark.sql.types.{DataType, LongType}

import io.serac.proto.Aggregate.Call.Function
import io.serac.spark.nodes.NativeAggregate

/** Has the engine compute aggregate functions, for each group or for each frame. */
private[planner] trait NativeAggregates {

  /** References to the columns of an aggregate function, whose arguments are not bound. */
  def columns(aggregate: NativeAggregate): Seq[Expression]

  final def column(function: Function, dataType: DataType, arguments: Expression*): Expression =
    columns(NativeAggregate(function, arguments, dataType)).head

  /** The rows where no value is null. */
  final def count(values: Expression*): Expression = values match {
    case Seq() | Seq(NonNullLiteral(_, _)) => column(Function.COUNT, LongType)
    case Seq(value) => column(Function.COUNT, LongType, value)
    case _ => count(NativeAggregates.marker(values.map(IsNotNull(_): Expression).reduce(And)))
  }

  /** Whether there is such a row. */
  final def any(values: Expression*): Expression = GreaterThan(count(values: _*), Literal(0L))
}

private[planner] object NativeAggregates {
  def nullUnless(condition: Expression, value: Expression): Expression =
    If(condition, value, Literal(null, value.dataType))

  /** An argument that makes an aggregate function skip the rows that fail a condition. */
  def marker(condition: Expression): Expression = nullUnless(condition, Literal.TrueLiteral)

  /** Replaces named columns by bound values. */
  def substitute(
      expressions: Seq[Expression],
      names: Seq[Attribute],
      values: Seq[Expression]): Seq[Expression] =
    Operators.bind(expressions, names).map(_.transformUp { case column: BoundReference =>
      values(column.ordinal)
    })
}

/** One use of an aggregate function. It `finishes` if the result is wanted, and not the buffer. */
private[planner] final class AggregateCall(
    expression: AggregateExpression,
    val aggregates: NativeAggregates,
    val finishes: Boolean) {
  val function: AggregateFunction = expression.aggregateFunction
  val merges: Boolean = AggregateCall.merges(expression)
  val filter: Option[Expression] = expression.filter.filter(_ => !merges)

  /** The value, or null in the rows that FILTER drops. */
  def filtered(value: Expression): Expression =
    filter.fold(value)(NativeAggregates.nullUnless(_, value))

  /** The filtered arguments, or the buffer that is merged. */
  def values: Seq[Expression] =
    if (merges) function.inputAggBufferAttributes else function.children.map(filtered)
}

private[planner] object AggregateCall {
  def merges(call: AggregateExpression): Boolean = call.mode == PartialMerge || call.mode == Final
}
