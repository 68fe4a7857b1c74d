package io.serac.spark.nodes

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{LeafExecNode, SparkPlan, UnaryExecNode}

import io.serac.spark.stage.{Pipeline, StageBuilder}

/**
 * The root of a micro-batch whose sink takes an RDD. `foreachBatch` makes a DataFrame of that, and
 * a query over it finds the plan here. `stock` is the child as it was before conversion.
 */
case class SeracHandOverExec(child: SparkPlan)(@transient val stock: SparkPlan)
    extends UnaryExecNode {
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering
  override protected def otherCopyArgs: Seq[AnyRef] = Seq(stock)
  override protected def doCanonicalize(): SparkPlan = child.canonicalized

  override protected def doExecute(): RDD[InternalRow] = new HandedOverRDD(this, child.execute())

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(stock)
}

/** A micro-batch's rows, with the plan that makes them. */
final class HandedOverRDD(@transient val plan: SeracHandOverExec, rows: RDD[InternalRow])
    extends RDD[InternalRow](rows) {
  override protected def getPartitions: Array[Partition] = firstParent[InternalRow].partitions

  override def compute(partition: Partition, task: TaskContext): Iterator[InternalRow] =
    firstParent[InternalRow].iterator(partition, task)
}

/**
 * Takes the place of `scan`, Spark's scan of such an RDD. The micro-batch's last native operators
 * join the reader's pipeline, so like the RDD they run again for each use, on all their columns.
 */
case class SeracBatchInputExec(@transient scan: SparkPlan)(
    @transient batch: SparkPlan,
    val original: Original
) extends LeafExecNode
    with Replacement {

  override protected def emit(stage: StageBuilder): Pipeline =
    SeracExec.pipeline(stage, batch).andThen(SeracExec.counter).metered(stage.newSlot(metrics))

  override protected def otherCopyArgs: Seq[AnyRef] = Seq(batch, original)

  override protected def doCanonicalize(): SparkPlan = copy(scan.canonicalized)(batch, original)

  override def simpleString(maxFields: Int): String =
    output.mkString(s"$nodeName [", ", ", "]")
}
