package io.serac.spark.planner

import org.apache.spark.sql.catalyst.plans.physical.{HashPartitioning, SinglePartition}
import org.apache.spark.sql.catalyst.trees.{TreeNode, TreeNodeTag}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.exchange.{REPARTITION_BY_NUM, ShuffleExchangeExec}
import org.apache.spark.sql.execution.joins.BaseJoinExec
import org.apache.spark.sql.serac.Version

/**
 * Marks the operators that must stay in Spark for the sake of one above them. A stage is converted
 * without its readers, so this is done while the whole plan is in view.
 */
private[planner] object Pins {
  private val Reason = TreeNodeTag[String]("serac.pinned")

  val ForFile: String = "an operator above asks which file a row is from"
  val ForOrder: String = "a sample or a seeded or positional function above needs Spark's row order"
  private val ForState = "it serves a stream's state"

  def reason(node: TreeNode[_]): Option[String] = node.getTagValue(Reason)

  def pin(node: TreeNode[_], reason: String): Unit = node.setTagValue(Reason, reason)

  def mark(plan: SparkPlan): Unit = {
    def walk(node: SparkPlan, file: Boolean, order: Boolean, state: Boolean): Unit = {
      val isShuffle = node.isInstanceOf[ShuffleExchangeExec]
      if (file) pin(node, ForFile)
      else if (order && reorders(node)) pin(node, ForOrder)
      else if ((state && isShuffle) || mergesState(node)) pin(node, ForState)
      node.children.foreach(walk(
        _,
        (file && !isShuffle) || RowPlacement.asksForFile(node),
        (order && !isOneRow(node)) || RowPlacement.isRepeatable(node),
        (state && !isShuffle) || node.isInstanceOf[Version.StatefulOperator]
      ))
    }
    walk(plan, file = false, order = false, state = false)
  }

  /** A native shuffle has other sizes than Spark's, so it would be coalesced in another way. */
  private def reorders(node: SparkPlan): Boolean = node match {
    case ShuffleExchangeExec(SinglePartition, _, _, _) => false
    case ShuffleExchangeExec(_: HashPartitioning, _, REPARTITION_BY_NUM, _) => false
    case _: ShuffleExchangeExec | _: BaseJoinExec => true
    case _: BaseAggregateExec => !isOneRow(node)
    case _ => false
  }

  private def isOneRow(node: SparkPlan): Boolean = node match {
    case aggregate: BaseAggregateExec => aggregate.groupingExpressions.isEmpty
    case _ => false
  }

  /** The state store needs each key once, and a native partial merge may repeat one. */
  private def mergesState(node: SparkPlan): Boolean = node match {
    case aggregate: BaseAggregateExec =>
      aggregate.isStreaming && aggregate.requiredChildDistributionExpressions.isDefined
    case _ => false
  }
}
