package io.serac.spark.nodes

import java.nio.{ByteBuffer, ByteOrder}

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

import io.serac.proto
import io.serac.proto.Node
import io.serac.spark.stage.{Feed, Pipeline, StageBuilder}

/**
 * UNION ALL. If `aligned`, Spark has promised the children's common partitioning, so task i reads
 * partition i of them all. Otherwise their tasks follow one another.
 */
case class SeracUnionExec(aligned: Boolean, children: Seq[SparkPlan])(val original: Original)
    extends Replacement {

  override protected def emit(stage: StageBuilder): Pipeline = {
    val input = stage.newInput()
    val branches = children.map(SeracExec.pipeline(stage, _))
    val tasks = branches.zipWithIndex.map { case (branch, index) =>
      val choice = ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(index).array()
      branch.tasks.map(Feed.Chunk(input, choice) +: _)
    }
    val node = Node
      .newBuilder()
      .setUnionAll(proto.Union.newBuilder().setInput(input))
      .addAllChildren(branches.map(_.root).asJava)
    val combined = if (aligned) tasks.filter(_.nonEmpty).transpose.map(_.flatten) else tasks.flatten
    Pipeline(node.build(), combined.toIndexedSeq).metered(stage.newSlot(metrics))
  }

  override protected def withNewChildrenInternal(newChildren: IndexedSeq[SparkPlan]): SparkPlan =
    copy(children = newChildren)(original)
}

/**
 * Gives the input of all the child's tasks to one. That is right only for operators that do not
 * mind where partitions end: filters, projections and aggregates.
 */
case class SeracGatherExec(child: SparkPlan)(val original: Original)
    extends UnaryExecNode
    with Replacement {

  override protected def emit(stage: StageBuilder): Pipeline = {
    val input = SeracExec.pipeline(stage, child).andThen(SeracExec.filter(stage, Nil))
    Pipeline(input.root, IndexedSeq(input.tasks.flatten)).metered(stage.newSlot(metrics))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}
