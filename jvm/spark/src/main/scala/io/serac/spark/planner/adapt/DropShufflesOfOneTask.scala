package io.serac.spark.planner.adapt

import org.apache.spark.sql.catalyst.plans.physical.SinglePartition
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{CoalesceExec, LocalLimitExec, SparkPlan}
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec

import io.serac.spark.nodes.SeracScanExec
import io.serac.spark.planner.Plans

/**
 * Spark shuffles the sides of a join that it guesses to be large even if they are in one task, and
 * forgets the partitioning of a union or a grouping set. This undoes that for [[SkipSmallStages]].
 */
object DropShufflesOfOneTask extends Rule[SparkPlan] {
  override def apply(plan: SparkPlan): SparkPlan = plan.transformUp {
    case shuffle: ShuffleExchangeExec if shuffle.collectLeaves().forall(isInOneTask) =>
      shuffle.child match {
        // A column that can fail is computed here, as it would be for the shuffle.
        case limit: LocalLimitExec => CoalesceExec(1, limit)
        case rows if Plans.partitionings(rows.outputPartitioning).contains(SinglePartition) => rows
        case rows => CoalesceExec(1, rows)
      }
  }

  private def isInOneTask(leaf: SparkPlan): Boolean = leaf match {
    case scan: SeracScanExec => scan.inOneTask
    case _ => false
  }
}
