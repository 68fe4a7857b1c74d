package io.serac.spark.nodes

import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.exchange.Exchange
import org.apache.spark.sql.types.{BooleanType, DataType}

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

/**
 * Sits on a plan's root to change what EXPLAIN prints: the reasons for fallbacks, and for an
 * adaptive plan that has not started, a preview of its native form.
 */
case class ExplainNotesExec(child: SparkPlan)(
    reasons: Seq[String],
    @transient private val preview: Option[SparkPlan]
) extends UnaryExecNode {
  private def shown = preview.getOrElse(child)
  private def notes = reasons.map(reason => s"Serac fallback: $reason")

  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering
  override protected def otherCopyArgs: Seq[AnyRef] = Seq(reasons, preview)
  override protected def doCanonicalize(): SparkPlan = child.canonicalized

  override protected def doExecute(): RDD[InternalRow] = child.execute()
  override def doExecuteBroadcast[T](): Broadcast[T] = child.executeBroadcast()
  override def executeCollect(): Array[InternalRow] = child.executeCollect()
  override def executeTake(rows: Int): Array[InternalRow] = child.executeTake(rows)
  override def executeTail(rows: Int): Array[InternalRow] = child.executeTail(rows)

  override def simpleString(maxFields: Int): String = (nodeName +: notes).mkString("\n")

  /** EXPLAIN FORMATTED numbers nodes by this walk. */
  override def foreachUp(visit: SparkPlan => Unit): Unit = shown.foreachUp(visit)

  override def generateTreeString(
      depth: Int,
      lastChildren: java.util.ArrayList[Boolean],
      append: String => Unit,
      verbose: Boolean,
      prefix: String,
      addSuffix: Boolean,
      maxFields: Int,
      printNodeId: Boolean,
      printOutputColumns: Boolean,
      indent: Int
  ): Unit = {
    shown.generateTreeString(
      depth,
      lastChildren,
      append,
      verbose,
      prefix,
      addSuffix,
      maxFields,
      printNodeId,
      printOutputColumns,
      indent)
    notes.foreach(note => append("   " * (indent + depth) + note + "\n"))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(reasons, preview)
}

/**
 * Rides among the runtime filters of a scan that stays in Spark, which ignores it. It says why, and
 * its `description` keeps apart two scans whose hashes collide.
 */
case class ScanNote(description: String, reason: String) extends LeafExpression with Unevaluable {
  override def dataType: DataType = BooleanType
  override def nullable: Boolean = false
  override def toString: String = "serac_fallback"
}
