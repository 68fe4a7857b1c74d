package io.serac.spark.nodes

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.exchange.Exchange

/**
 * An exchange in disguise. Adaptive execution starts no stage for it, but still starts those below
 * it. The join above waits for its other side, and the plan made after that drops the disguise. If
 * no such plan is adopted, the exchange runs as part of the join's stage.
 */
case class HeldExchangeExec(child: SparkPlan)(held: Exchange) extends UnaryExecNode {
  def exchange: SparkPlan = held.withNewChildren(Seq(child))

  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = held.outputPartitioning
  override protected def otherCopyArgs: Seq[AnyRef] = Seq(held)
  override protected def doCanonicalize(): SparkPlan = exchange.canonicalized
  override protected def doExecute(): RDD[InternalRow] = exchange.execute()

  /** Spark counts shuffles by this walk, and discards a new plan that seems to have more. */
  override def foreach(visit: SparkPlan => Unit): Unit = exchange.foreach(visit)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(held)
}
