package io.serac.spark.planner.adapt

import org.apache.spark.sql.catalyst.expressions.{Alias, MonotonicallyIncreasingID}
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, MergeRows}
import org.apache.spark.sql.catalyst.rules.Rule

import io.serac.spark.Settings
import io.serac.spark.nodes.MergeRowId

/**
 * Tells a MERGE's row id from a user's `monotonically_increasing_id`, which would hold the plan to
 * stock's partitions and row order.
 */
object NameMergeRowIds extends Rule[LogicalPlan] {
  override def apply(plan: LogicalPlan): LogicalPlan = plan.transformUp {
    case merge: MergeRows if merge.checkCardinality && Settings.isOn(conf) =>
      val id = merge.child.output.find(column => conf.resolver(column.name, MergeRows.ROW_ID))
      merge.transformAllExpressions {
        case alias @ Alias(_: MonotonicallyIncreasingID, _)
            if id.exists(_.exprId == alias.exprId) =>
          alias.withNewChildren(Seq(MergeRowId()))
      }
  }
}
