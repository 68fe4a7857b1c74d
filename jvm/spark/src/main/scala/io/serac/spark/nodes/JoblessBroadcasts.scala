package io.serac.spark.nodes

import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.plans.physical.{
  BroadcastMode, BroadcastPartitioning, Partitioning
}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.serac.Internals

import io.serac.spark.stage.{BlockSet, ComputedBlocks}

/** A broadcast side that a native join gets without a job, and not through the driver. */
sealed trait JoblessBroadcast extends UnaryExecNode {
  def mode: BroadcastMode

  override def output: Seq[Attribute] = child.output

  override def outputPartitioning: Partitioning = BroadcastPartitioning(mode)

  override protected def stringArgs: Iterator[Any] = Iterator.empty

  override protected def doExecute(): RDD[InternalRow] = child.execute()

  /** For a join that could not be converted after all. */
  override def doExecuteBroadcast[T](): Broadcast[T] = Internals
    .broadcastSerialized(sparkContext, mode.transform(child.executeCollect()))
    .asInstanceOf[Broadcast[T]]
}

/** A finished native shuffle. Each executor fetches all of its blocks once. */
case class SeracStageBroadcastExec(mode: BroadcastMode, child: SparkPlan) extends JoblessBroadcast {
  override protected def doCanonicalize(): SparkPlan =
    SeracStageBroadcastExec(mode.canonicalized, child.canonicalized)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

/** A side that the join's own pipeline computes, where the join runs in one task. */
case class SeracTaskBroadcastExec(mode: BroadcastMode, child: SparkPlan) extends JoblessBroadcast {
  override protected def doCanonicalize(): SparkPlan =
    SeracTaskBroadcastExec(mode.canonicalized, child.canonicalized)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

/** A side that each executor computes for itself, in the first of its tasks that needs it. */
case class SeracInlineBroadcastExec(mode: BroadcastMode, child: SparkPlan)(
    @transient val side: InlineSide
) extends JoblessBroadcast {
  override protected def otherCopyArgs: Seq[AnyRef] = Seq(side)

  override protected def doCanonicalize(): SparkPlan =
    SeracInlineBroadcastExec(mode.canonicalized, child.canonicalized)(side)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(side)
}

/**
 * What the copies of a [[SeracInlineBroadcastExec]] have in common. Key filters hold copies,
 * perhaps in an earlier stage than the join's, and all must read the same blocks.
 */
final class InlineSide {
  private var converted = Option.empty[SparkPlan]

  /** The side's plan, which the first caller converts. */
  def convertOnce(convert: => SparkPlan): SparkPlan = synchronized {
    if (converted.isEmpty) converted = Some(convert)
    converted.get
  }

  lazy val blocks: BlockSet = new ComputedBlocks(SeracExec.blocks(converted.get))
}
