package io.serac.spark.planner.adapt

import org.apache.spark.sql.catalyst.plans.physical.{
  BroadcastDistribution, BroadcastMode, SinglePartition
}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.{CoalesceExec, LocalLimitExec, SparkPlan}
import org.apache.spark.sql.execution.adaptive.{BroadcastQueryStageExec, ShuffleQueryStageExec}
import org.apache.spark.sql.execution.exchange.{BroadcastExchangeExec, ShuffleExchangeExec}
import org.apache.spark.sql.execution.joins.BaseJoinExec

import io.serac.spark.nodes.{
  JoblessBroadcast, SeracInlineBroadcastExec, SeracScanExec, SeracTaskBroadcastExec
}
import io.serac.spark.planner.Plans
import io.serac.spark.planner.convert.{Joins, Operators}

/**
 * Puts all of a plan into one task, before Spark places exchanges. As a rule, it then takes out
 * those that Spark has placed anyway: for a join that it guesses to be large, above a union or a
 * grouping set, or where a projection that it removed has changed a key's nullability.
 */
object OneTask extends Rule[SparkPlan] {
  private val Gathers = TreeNodeTag[Boolean]("serac.gathersStage")

  private[adapt] def of(plan: SparkPlan): SparkPlan = plan match {
    case scan: SeracScanExec =>
      val whole = scan.copy(inOneTask = true)
      whole.copyTagsFrom(scan)
      whole
    case stage: ShuffleQueryStageExec =>
      val whole = CoalesceExec(1, stage)
      whole.setTagValue(Gathers, true)
      whole
    case _: JoblessBroadcast => plan
    case Joins.Broadcasting(_, _) if mayWrapBuild(plan) =>
      withBuild(plan.mapChildren(of))(SeracTaskBroadcastExec)
    case _ => plan.mapChildren(of)
  }

  /** Whether a broadcast join is native, returns no build row on its own, and has no side yet. */
  private[adapt] def mayWrapBuild(plan: SparkPlan): Boolean = plan match {
    case join: BaseJoinExec =>
      val buildsLeft = join.requiredChildDistribution.head.isInstanceOf[BroadcastDistribution]
      !join.children.exists(isBroadcast) &&
      Joins.canBroadcast(join.joinType, buildsLeft) && Operators.whyNot(join).isEmpty
    case _ => false
  }

  private[adapt] def isBroadcast(side: SparkPlan): Boolean =
    side.isInstanceOf[JoblessBroadcast] || side.isInstanceOf[BroadcastQueryStageExec]

  private[adapt] def withBuild(join: SparkPlan)(
      wrap: (BroadcastMode, SparkPlan) => SparkPlan): SparkPlan =
    join.withNewChildren(join.children.zip(join.requiredChildDistribution).map {
      case (side, BroadcastDistribution(mode)) => wrap(mode, side)
      case (side, _) => side
    })

  override def apply(plan: SparkPlan): SparkPlan = plan.transformUp {
    case BroadcastExchangeExec(mode, side: SeracTaskBroadcastExec) => side.copy(mode = mode)
    case BroadcastExchangeExec(mode, inline: SeracInlineBroadcastExec) =>
      inline.copy(mode = mode)(inline.side)
    case shuffle: ShuffleExchangeExec if isOneTask(shuffle.child) =>
      shuffle.child match {
        // A column that can fail is computed here, as it would be for the shuffle.
        case limit: LocalLimitExec => CoalesceExec(1, limit)
        case rows if Plans.partitionings(rows.outputPartitioning).contains(SinglePartition) => rows
        case rows => CoalesceExec(1, rows)
      }
  }

  private def isOneTask(plan: SparkPlan): Boolean = plan match {
    case scan: SeracScanExec => scan.inOneTask
    case _ if plan.getTagValue(Gathers).isDefined => true
    case Joins.Broadcasting(_, probe) => isOneTask(probe)
    case _ => plan.children.nonEmpty && plan.children.forall(isOneTask)
  }
}
