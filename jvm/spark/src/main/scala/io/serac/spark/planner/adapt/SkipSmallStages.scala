package io.serac.spark.planner.adapt

import scala.collection.compat._

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.{AttributeSet, Expression}
import org.apache.spark.sql.catalyst.expressions.aggregate.{
  AggregateExpression, Average, Count, Max, Min, Sum
}
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution
import org.apache.spark.sql.catalyst.trees.TreePattern.PLAN_EXPRESSION
import org.apache.spark.sql.execution.{
  FilterExec, ProjectExec, SparkPlan, TakeOrderedAndProjectExec, UnionExec
}
import org.apache.spark.sql.execution.adaptive.QueryStageExec
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.joins.{BaseJoinExec, ShuffledHashJoinExec}
import org.apache.spark.sql.serac.ClusterSize
import org.apache.spark.sql.types.{DoubleType, FloatType}

import io.serac.spark.Settings
import io.serac.spark.nodes.{InlineSide, JoblessBroadcast, SeracInlineBroadcastExec, SeracScanExec}
import io.serac.spark.planner.Plans
import io.serac.spark.planner.convert.Joins
import io.serac.spark.planner.estimate.{BroadcastPolicy, Effort, Size}

/**
 * A stage costs the driver as long as the engine takes over a few million values. So a query that
 * reads less runs in one task, and a join's side that does is computed by the tasks that probe it.
 * This runs before Spark places exchanges, and [[OneTask]] has a part after.
 */
final class SkipSmallStages(session: SparkSession) extends Optimization[SparkPlan] {
  import SkipSmallStages._

  override protected def optimize(plan: SparkPlan): SparkPlan = {
    val scans = plan.collect { case node: SeracScanExec => node.scan }
    // With an empty table, a side might never run, and so never raise its error.
    if (!Settings.ShortQueries(conf) || !Plans.hasNativeScan(plan) || scans.exists(_.rows == 0) ||
      PruningSources.includes(plan)) plan
    else if (fits(plan, QueryValues) && needsExchange(plan)) OneTask.of(plan)
    else if (ClusterSize.executors(session.sparkContext) > MostExecutors) plan
    else {
      val oneWave = ClusterSize.cores(session.sparkContext) * TaskBytes
      new Inlining(PruningSources.keysOf(plan), scans.map(_.bytes).sum <= oneWave).apply(plan)
    }
  }

  private def fits(plan: SparkPlan, values: Double): Boolean =
    Effort.of(plan) <= values && (choosesPartitions || !needsShuffle(plan))

  private def choosesPartitions: Boolean =
    ChoosePartitionCounts.applies(conf) && conf.coalesceShufflePartitionsEnabled

  /**
   * @param pruningKeys
   *   the keys of sides that must stay as they are, or their broadcasts would prune no partitions
   * @param isShort
   *   whether each core runs about one task. Only then may a side hold joins. If those multiply its
   *   rows past what an executor can share, every task computes it again.
   */
  private final class Inlining(pruningKeys: AttributeSet, isShort: Boolean) {
    private val policy = new BroadcastPolicy(session)

    def apply(plan: SparkPlan): SparkPlan = plan match {
      case _: JoblessBroadcast => plan
      case Joins.Broadcasting(build, _) if prunes(build) =>
        plan.mapChildren(side => if (side.eq(build)) side else apply(side))
      case join @ Joins.Broadcasting(build, probe)
          if isSmall(build) && Plans.hasNativeScan(probe) && OneTask.mayWrapBuild(join) =>
        inlined(join)
      case join: ShuffledHashJoinExec =>
        val buildsLeft = Size.of(join.left).rows < Size.of(join.right).rows
        val (small, large) = if (buildsLeft) (join.left, join.right) else (join.right, join.left)
        val shared = Joins.asBroadcast(join, buildsLeft)
        val isChosen = isSmall(small) && !prunes(small) && Plans.hasNativeScan(large) &&
          policy.allows(join, buildsLeft) && Size.of(small).bytes <= policy.tableBytes &&
          OneTask.mayWrapBuild(shared)
        shared.copyTagsFrom(join)
        if (isChosen) inlined(shared) else join.mapChildren(apply)
      case _ => plan.mapChildren(apply)
    }

    private def inlined(join: SparkPlan): SparkPlan =
      OneTask.withBuild(join) { (mode, side) =>
        SeracInlineBroadcastExec(mode, OneTask.of(side))(new InlineSide)
      }.mapChildren(apply)

    private def prunes(side: SparkPlan): Boolean = side.output.exists(pruningKeys.contains)

    private def isSmall(side: SparkPlan): Boolean =
      fits(side, SideValues) && !side.containsPattern(PLAN_EXPRESSION) && side.deterministic &&
        !side.exists(node => !isRepeatable(node))

    /** Every executor must arrive at the same rows. */
    private def isRepeatable(node: SparkPlan): Boolean = node match {
      case _: SeracScanExec | _: FilterExec | _: ProjectExec | _: UnionExec => true
      case _: QueryStageExec | _: JoblessBroadcast => true
      case Joins.Broadcasting(build, _) => isShort &&
        (OneTask.isBroadcast(build) || OneTask.mayWrapBuild(node))
      case _: BaseJoinExec => isShort
      case aggregate: BaseAggregateExec => aggregate.aggregateExpressions.forall(ignoresOrder)
      case _ => false
    }
  }
}

private object SkipSmallStages {

  /** A query's one task takes the place of at least two stages. It could have been many tasks. */
  private val QueryValues = 4e6

  /** While one task computes a side, the others wait. */
  private val SideValues = 6.5e6

  /** More would make more requests for a side's files than one job and a broadcast are worth. */
  private val MostExecutors = 16

  /** Twice what a scan gives one task, as queries seldom read half of the columns. */
  private val TaskBytes = 256L << 20

  private def needsExchange(plan: SparkPlan): Boolean = needsShuffle(plan) || plan.exists {
    case Joins.Broadcasting(build, _) => !OneTask.isBroadcast(build)
    case _ => false
  }

  /** Inputs are asked first, since a join whose sides disagree has no partitioning yet. */
  private def needsShuffle(plan: SparkPlan): Boolean =
    plan.children.exists(needsShuffle) ||
      (plan match {
        case Joins.Broadcasting(_, _) => false
        case top: TakeOrderedAndProjectExec => top.child.outputPartitioning.numPartitions != 1
        case join: BaseJoinExec
            if join.children.map(_.outputPartitioning.numPartitions).toSet.size > 1 => true
        case _ => plan.children.lazyZip(plan.requiredChildDistribution).exists { (child, wanted) =>
            wanted != UnspecifiedDistribution && !child.outputPartitioning.satisfies(wanted)
          }
      })

  private def ignoresOrder(call: AggregateExpression): Boolean = call.aggregateFunction match {
    case _: Count => true
    case exact @ (_: Sum | _: Average | _: Min | _: Max) => !isReal(exact)
    case _ => false
  }

  private def isReal(e: Expression): Boolean = e.dataType == DoubleType || e.dataType == FloatType
}
