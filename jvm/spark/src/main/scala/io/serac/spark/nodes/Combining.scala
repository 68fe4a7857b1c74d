package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

import io.serac.proto
import io.serac.proto.Node
import io.serac.spark.stage.{Pipeline, StageBuilder}

/**
 * UNION ALL. If `aligned`, Spark has promised the children's common partitioning, so task i reads
 * partition i of them all. Otherwise their tasks follow one another.
 */
case class SeracUnionExec(aligned: Boolean, children: Seq[SparkPlan])(val original: Original)
    extends Replacement {

  override protected def emit(stage: StageBuilder): Pipeline = SeracUnionExec
    .combine(stage, children.map(SeracExec.pipeline(stage, _)), aligned)
    .metered(stage.newSlot(metrics))

  override protected def withNewChildrenInternal(newChildren: IndexedSeq[SparkPlan]): SparkPlan =
    copy(children = newChildren)(original)
}

object SeracUnionExec {
  private[nodes] def combine(
      stage: StageBuilder,
      branches: Seq[Pipeline],
      aligned: Boolean): Pipeline = {
    val input = stage.newInput()
    val tasks = branches.zipWithIndex.map { case (branch, index) =>
      branch.tasks.map(Chunks.ofInt(input, index) +: _)
    }
    val node = Node
      .newBuilder()
      .setUnionAll(proto.Union.newBuilder().setInput(input))
      .addAllChildren(branches.map(_.root).asJava)
    val combined = if (aligned) tasks.filter(_.nonEmpty).transpose.map(_.flatten) else tasks.flatten
    Pipeline(node.build(), combined.toIndexedSeq)
  }
}

/**
 * Gives the work of adjacent tasks to one, so that at most `partitions` remain. A child that minds
 * where partitions end `runsApart`: once for each of them, handing its rows over as blocks.
 */
case class SeracCoalesceExec(partitions: Int, runsApart: Boolean, child: SparkPlan)(
    val original: Original
) extends UnaryExecNode
    with Replacement {

  override protected def emit(stage: StageBuilder): Pipeline = {
    val input =
      if (runsApart) blocksOfChild(stage)
      else SeracExec.pipeline(stage, child).andThen(SeracExec.counter)
    val count = if (partitions == 1) 1 else math.min(partitions, input.tasks.size)
    def start(task: Int) = (task.toLong * input.tasks.size / count).toInt
    val tasks = (0 until count).map(task => input.tasks.slice(start(task), start(task + 1)).flatten)
    Pipeline(input.root, tasks).metered(stage.newSlot(metrics))
  }

  override private[nodes] def emitDry(stage: StageBuilder): Pipeline =
    SeracExec.pipeline(stage, child)

  private def blocksOfChild(stage: StageBuilder): Pipeline = {
    val read = stage.readBlocks(SeracExec.blocks(child), output)
    // A LIMIT above may be content before the next block, which may fail.
    val source = read.root.getBlockSource.toBuilder.setReadsAhead(false)
    read.copy(root = read.root.toBuilder.setBlockSource(source).build())
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}
