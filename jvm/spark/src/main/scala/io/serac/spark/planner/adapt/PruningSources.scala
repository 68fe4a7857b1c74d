package io.serac.spark.planner.adapt

import org.apache.spark.sql.catalyst.expressions.{AttributeSet, DynamicPruningSubquery}
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.catalyst.trees.TreePattern.DYNAMIC_PRUNING_SUBQUERY
import org.apache.spark.sql.execution.{
  ExecSubqueryExpression, SparkPlan, SubqueryAdaptiveBroadcastExec
}
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec

/**
 * Spark plans the subquery that prunes a scan's partitions apart, and drops it unless it equals the
 * broadcast side of a join. This tells a rule which plans those are.
 */
private[planner] object PruningSources {
  private val IsSource = TreeNodeTag[Boolean]("serac.prunesPartitions")

  /** To be given a query before its subqueries are planned. */
  def mark(query: LogicalPlan): Unit = if (query.containsPattern(DYNAMIC_PRUNING_SUBQUERY)) {
    query.foreach(_.expressions.foreach(_.foreach {
      case pruning: DynamicPruningSubquery => pruning.buildQuery.setTagValue(IsSource, true)
      case _ =>
    }))
  }

  /** Whether a whole plan is such a subquery. */
  def includes(plan: SparkPlan): Boolean = plan.isInstanceOf[BroadcastExchangeExec] ||
    plan.logicalLink.exists(_.getTagValue(IsSource).isDefined)

  /** The columns that a plan's scans are waiting to be pruned by. */
  def keysOf(plan: SparkPlan): AttributeSet = AttributeSet(
    plan.collectLeaves().flatMap(_.expressions).flatMap(_.flatMap {
      case subquery: ExecSubqueryExpression =>
        Some(subquery.plan).collect { case pruning: SubqueryAdaptiveBroadcastExec =>
          pruning.buildKeys
        }.toSeq.flatten
      case pruning: DynamicPruningSubquery => pruning.buildKeys
      case _ => Nil
    }))
}
