package io.serac.spark.planner.adapt

import scala.collection.compat._

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.plans.{FullOuter, LeftOuter}
import org.apache.spark.sql.catalyst.plans.physical.BroadcastDistribution
import org.apache.spark.sql.execution.{ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec
import org.apache.spark.sql.execution.joins.{BroadcastHashJoinExec, ShuffledHashJoinExec}

import io.serac.spark.nodes.{FullOuterExec, SeracScanExec, SeracStageBroadcastExec}
import io.serac.spark.planner.Plans
import io.serac.spark.planner.convert.{Joins, Operators}
import io.serac.spark.planner.estimate.{BroadcastPolicy, Size}

/**
 * Once one side of a join has run and proved small, gives it to every executor, so that the other
 * side is never shuffled.
 */
final class ShareFinishedSides(session: SparkSession) extends Optimization[SparkPlan] {
  override protected def optimize(plan: SparkPlan): SparkPlan =
    if (!plan.exists(isFinishedShuffle)) plan
    else {
      val policy = new BroadcastPolicy(session)
      var remainingBytes = policy.totalBytes.toDouble

      def broadcastSide(join: ShuffledHashJoinExec, left: Boolean): Option[SparkPlan] = {
        val (small, large) = if (left) (join.left, join.right) else (join.right, join.left)
        lazy val size = Size.of(small)
        val chosen = isFinishedShuffle(small) && !large.isInstanceOf[ShuffleQueryStageExec] &&
          policy.allows(join, left) && policy.pays(size, Size.of(large)) &&
          size.bytes <= math.min(policy.tableBytes.toDouble, remainingBytes)
        val shared = if (chosen) sharing(join, left) else None
        if (shared.isDefined) remainingBytes -= size.bytes
        shared
      }

      plan.transformUp {
        case join: BroadcastHashJoinExec => withSharedBuild(join).getOrElse(join)
        case join: ShuffledHashJoinExec =>
          broadcastSide(join, left = false).orElse(broadcastSide(join, left = true)).getOrElse(join)
      }
    }

  private def isFinishedShuffle(plan: SparkPlan): Boolean = plan match {
    case Plans.Finished(_: ShuffleQueryStageExec) => true
    case _ => false
  }

  private def sharing(join: ShuffledHashJoinExec, buildsLeft: Boolean): Option[SparkPlan] =
    (join.joinType, join.left) match {
      case (FullOuter, ProjectExec(_, _: SeracScanExec)) =>
        sharing(join.copy(joinType = LeftOuter), buildsLeft).map(FullOuterExec)
      case (FullOuter, _) => None
      case _ => withSharedBuild(Joins.asBroadcast(join, buildsLeft))
    }

  /** Spares a native join the stage in which Spark would collect the shuffle to the driver. */
  private def withSharedBuild(join: BroadcastHashJoinExec): Option[SparkPlan] = {
    val sides = join.children.zip(join.requiredChildDistribution)
    val children = sides.map {
      case (child, BroadcastDistribution(mode)) if isFinishedShuffle(child) =>
        SeracStageBroadcastExec(mode, child)
      case (child, _) => child
    }
    val changed = children.exists(_.isInstanceOf[SeracStageBroadcastExec])
    Option.when(changed && Operators.whyNot(join).isEmpty)(join.withNewChildren(children))
  }
}
