package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.expressions.{Attribute, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

import io.serac.spark.stage.{Pipeline, StageBuilder}

/** Copies the columns of one of Spark's vectorized scans into the engine. */
case class SeracColumnInputExec(child: SparkPlan) extends UnaryExecNode with SeracExec {
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering

  override protected def emit(stage: StageBuilder): Pipeline =
    stage.readColumns(child.executeColumnar(), output).metered(stage.newSlot(metrics))

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(newChild)
}
