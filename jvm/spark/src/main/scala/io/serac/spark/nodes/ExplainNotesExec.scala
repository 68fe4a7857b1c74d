package io.serac.spark.nodes

import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.serac.Version

/**
 * Sits on a plan's root to change what EXPLAIN prints: the reasons for fallbacks, and for an
 * adaptive plan that has not started, a preview of its native form.
 */
case class ExplainNotesExec(child: SparkPlan)(
    reasons: Seq[String],
    @transient private val preview: Option[SparkPlan]
) extends UnaryExecNode
    with Version.Annotated {
  override protected def shown: SparkPlan = preview.getOrElse(child)
  override protected def notes: Seq[String] = reasons.map(reason => s"Serac fallback: $reason")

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

  override def verboseStringWithOperatorId(): String = ""

  /** EXPLAIN FORMATTED numbers nodes by this walk. A stream follows its watermark by it too. */
  override def foreachUp(visit: SparkPlan => Unit): Unit =
    preview.filterNot(_ => logicalLink.exists(_.isStreaming))
      .fold(super.foreachUp(visit))(_.foreachUp(visit))

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(reasons, preview)
}
