package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.types.{DataType, LongType}

import io.serac.proto
import io.serac.proto.Aggregate.Measure.Function
import io.serac.spark.Settings
import io.serac.spark.expressions.Types
import io.serac.spark.stage.{Pipeline, StageBuilder}

/** One of the engine's measures, over at most one bound argument; see plan.proto. */
case class Measure(
    function: Function,
    children: Seq[Expression],
    dataType: DataType,
    failsOnOverflow: Boolean = false
) extends Expression
    with Unevaluable {
  override def nullable: Boolean = function != Function.COUNT

  override protected def withNewChildrenInternal(newChildren: IndexedSeq[Expression]): Expression =
    copy(children = newChildren)
}

/** Groups by bound keys, and computes `results` from the keys followed by the measures. */
case class SeracHashAggregateExec(
    keys: Seq[Expression],
    measures: Seq[Measure],
    results: Seq[Expression],
    partial: Boolean,
    child: SparkPlan
)(val original: Original)
    extends UnaryExecNode
    with Replacement {

  override def outputOrdering: Seq[SortOrder] = Nil

  override protected def emit(stage: StageBuilder): Pipeline = {
    val aggregate = proto.Aggregate
      .newBuilder()
      .addAllKeys(stage.messages(keys))
      .addAllMeasures(measures.map(message(stage, _)).asJava)
      .setPartial(partial)
      .setPassThrough(Settings.PassThrough(conf))
    SeracExec
      .pipeline(stage, child)
      .andThen(proto.Node.newBuilder().setAggregate(aggregate))
      .metered(stage.newSlot(metrics))
      .andThen(SeracExec.project(stage, results))
  }

  private def message(stage: StageBuilder, measure: Measure): proto.Aggregate.Measure = {
    val message = proto.Aggregate.Measure
      .newBuilder()
      .setFunction(measure.function)
      .setType(Types.toProto(measure.dataType))
    measure.children.foreach(argument => message.setArgument(stage.serializer(argument, Nil)))
    if (measure.failsOnOverflow) {
      val operand = BoundReference(0, LongType, nullable = false)
      val addition = Add(operand, operand, NumericEvalContext(EvalMode.ANSI))
      message.setMode(proto.EvalMode.ANSI).setSite(stage.serializer.site(addition))
    }
    message.build()
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}
