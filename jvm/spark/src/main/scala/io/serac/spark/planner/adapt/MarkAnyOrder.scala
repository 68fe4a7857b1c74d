package io.serac.spark.planner.adapt

import org.apache.spark.sql.catalyst.expressions.{Expression, SparkPartitionID}
import org.apache.spark.sql.catalyst.optimizer.JoinSelectionHelper
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.datasources.{HadoopFsRelation, LogicalRelation}
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation

import io.serac.spark.Settings
import io.serac.spark.nodes.AnyOrder
import io.serac.spark.planner.RowPlacement

/**
 * Marks the seeded and positional functions whose values stock does not repeat either, so that they
 * no longer hold the plan beneath them to stock's partitions and row order.
 */
object MarkAnyOrder extends Rule[LogicalPlan] with JoinSelectionHelper {
  override def apply(plan: LogicalPlan): LogicalPlan =
    if (plan.deterministic || !Settings.isOn(conf)) plan
    else plan.transformUp {
      case node @ (_: Project | _: Filter | _: Aggregate)
          if RowPlacement.isRepeatable(node) && isShuffled(node) =>
        node.mapExpressions(marked)
    }

  private def marked(e: Expression): Expression = e match {
    case _: AnyOrder | _: SparkPartitionID => e
    case _ if RowPlacement.isRepeatable(e) => AnyOrder(e)
    case _ => e.mapChildren(marked)
  }

  /** Whether stock's rows come from a shuffle that the planner adds, with no user's sort since. */
  private def isShuffled(plan: LogicalPlan): Boolean = plan match {
    case groups: Aggregate => groups.groupingExpressions.nonEmpty && isScattered(groups.child)
    case window: Window => window.partitionSpec.nonEmpty && isScattered(window.child)
    case join: Join if mayBroadcast(join) => isShuffled(join.children.maxBy(_.stats.sizeInBytes))
    case join: Join => isScattered(join)
    case _: Project | _: Filter | _: Generate | _: Union => plan.children.forall(isShuffled)
    case _ => false
  }

  private def mayBroadcast(join: Join): Boolean =
    hintToBroadcastLeft(join.hint) || hintToBroadcastRight(join.hint) ||
      ExtractEquiJoinKeys.unapply(join).isEmpty ||
      !hintToSortMergeJoin(join.hint) && canPlanAsBroadcastHashJoin(join, conf)

  /**
   * Whether no source of a plan is partitioned by its values, which could spare stock the shuffle.
   */
  private def isScattered(plan: LogicalPlan): Boolean = plan match {
    case scan: DataSourceV2ScanRelation => scan.keyGroupedPartitioning.forall(_.isEmpty)
    case files: LogicalRelation =>
      Some(files.relation).collect { case source: HadoopFsRelation => source.bucketSpec }
        .forall(_.isEmpty)
    case _: Range => false
    case repartition: RepartitionOperation if !repartition.shuffle => false
    case _ => plan.children.forall(isScattered)
  }
}
