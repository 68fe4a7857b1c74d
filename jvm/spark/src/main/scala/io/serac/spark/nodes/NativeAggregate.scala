package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.serac.Version
import org.apache.spark.sql.types.{DataType, DecimalType}

import io.serac.proto
import io.serac.proto.Aggregate.Call.Function
import io.serac.spark.expressions.{ExpressionGraph, Types}
import io.serac.spark.stage.StageBuilder

/** The settings of the aggregate functions from LIST on. */
case class HolisticOptions(
    valueType: DataType,
    parameters: Seq[Double] = Nil,
    descending: Boolean = false,
    ordered: Boolean = false,
    relativeError: Double = 0,
    indexBits: Int = 0)

/** One of the engine's aggregate functions; see aggregate.proto. */
case class NativeAggregate(
    function: Function,
    children: Seq[Expression],
    dataType: DataType,
    mode: proto.EvalMode = proto.EvalMode.LEGACY,
    columns: Int = 1,
    merges: Boolean = false,
    checksAtEnd: Boolean = false,
    finishes: Boolean = false,
    options: Option[HolisticOptions] = None
) extends Expression
    with Unevaluable {
  override def nullable: Boolean = function != Function.COUNT

  /** References to its columns, given the number of the first. */
  def columnsFrom(first: Int): Seq[Expression] = (first until first + columns).map(BoundReference(
    _,
    dataType,
    nullable))

  /** The children must be bound. */
  def message(stage: StageBuilder, graph: ExpressionGraph): proto.Aggregate.Call = {
    val arguments = children.map(graph(_))
    val message = proto.Aggregate.Call
      .newBuilder()
      .setFunction(function)
      .setType(Types.toProto(dataType))
      .addAllOthers(arguments.drop(1).asJava)
      .setMode(mode)
      .setColumns(columns)
      .setMerges(merges)
      .setChecksAtEnd(checksAtEnd)
    arguments.headOption.foreach(message.setArgument)
    options.foreach { settings =>
      message
        .setFinishes(finishes)
        .setValueType(Types.toProto(settings.valueType))
        .addAllParameters(settings.parameters.map(Double.box).asJava)
        .setDescending(settings.descending)
        .setOrdered(settings.ordered)
        .setRelativeError(settings.relativeError)
        .setIndexBits(settings.indexBits)
    }
    if (mode == proto.EvalMode.ANSI) message.setHostExpression(stage.serializer.failing(overflow))
    message.build()
  }

  /** What fails as Spark's sum does, on the operands that the engine reports. */
  private def overflow: Expression = {
    val operand = BoundReference(0, dataType, nullable = false)
    dataType match {
      case decimal: DecimalType => CheckOverflowInSum(operand, decimal, false, null)
      case _ => Version.add(operand, operand, EvalMode.ANSI)
    }
  }

  override protected def withNewChildrenInternal(newChildren: IndexedSeq[Expression]): Expression =
    copy(children = newChildren)
}
