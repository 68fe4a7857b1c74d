package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

import io.serac.proto
import io.serac.proto.Node
import io.serac.spark.stage.{Pipeline, StageBuilder}

/**
 * Computes bound `values` once, and returns a row for each choice among them. Unless it
 * `keepsOrder`, it makes all copies of a batch by one choice before any by the next.
 */
case class SeracExpandExec(
    values: Seq[Expression],
    choices: Seq[Seq[Int]],
    keepsOrder: Boolean,
    child: SparkPlan
)(val original: Original)
    extends UnaryExecNode
    with Replacement {

  override protected def emit(stage: StageBuilder): Pipeline = {
    val expand = proto.Expand
      .newBuilder()
      .setChoices(choices.size)
      .addAllColumns(choices.flatten.map(Int.box).asJava)
      .setKeepsOrder(keepsOrder)
    Generating
      .computed(stage, child, values)
      .andThen(Node.newBuilder().setExpand(expand))
      .metered(stage.newSlot(metrics))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}

/** Returns the bound `kept` values beside each row that `source` yields; see plan.proto. */
case class SeracGenerateExec(
    kind: proto.Generate.Kind,
    source: Expression,
    kept: Seq[Expression],
    position: Boolean,
    outer: Boolean,
    child: SparkPlan
)(val original: Original)
    extends UnaryExecNode
    with Replacement {

  override protected def emit(stage: StageBuilder): Pipeline = {
    val generate = proto.Generate
      .newBuilder()
      .setKind(kind)
      .setSource(kept.size)
      .addAllKept(kept.indices.map(Int.box).asJava)
      .setPosition(position)
      .setOuter(outer)
    Generating
      .computed(stage, child, kept :+ source)
      .andThen(Node.newBuilder().setGenerate(generate))
      .metered(stage.newSlot(metrics))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}

private object Generating {
  def computed(stage: StageBuilder, child: SparkPlan, values: Seq[Expression]): Pipeline = {
    val needed = SeracExec.columnsOf(values)
    SeracExec
      .pipeline(stage, child, needed)
      .andThen(SeracExec.project(stage, SeracExec.rebind(values, needed)))
  }
}
