package io.serac.spark.planner.adapt

import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning
import org.apache.spark.sql.execution.{CoalesceExec, FilterExec, ProjectExec, SortExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.HashAggregateExec

import io.serac.spark.Settings
import io.serac.spark.planner.Plans
import io.serac.spark.planner.estimate.Size

/** ORDER BY costs a sampling job and a shuffle. Rows that are known to be few need neither. */
object SortSmallResultsInOneTask extends Optimization[SparkPlan] {
  private val MaxBytes = 16 << 20

  override protected def optimize(plan: SparkPlan): SparkPlan =
    if (!Settings.TaskSizing(conf)) plan
    else {
      plan.transformUp {
        case sort: SortExec if sort.global && isKnownSmall(sort.child) =>
          sort.copy(child = CoalesceExec(1, sort.child))
      }
    }

  private def isKnownSmall(plan: SparkPlan): Boolean = plan match {
    case _: FilterExec | _: ProjectExec => isKnownSmall(plan.children.head)
    case aggregate: HashAggregateExec =>
      isKnownSmall(aggregate.child) &&
      aggregate.requiredChildDistribution.forall(aggregate.child.outputPartitioning.satisfies)
    case Plans.Finished(stage) =>
      !stage.outputPartitioning.isInstanceOf[RangePartitioning] && Size.of(stage).bytes <= MaxBytes
    case _ => false
  }
}
