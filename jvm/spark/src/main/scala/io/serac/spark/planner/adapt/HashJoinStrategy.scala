package io.serac.spark.planner.adapt

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.plans.logical.{Join, LogicalPlan}
import org.apache.spark.sql.execution.{SparkPlan, SparkStrategy}
import org.apache.spark.sql.execution.adaptive.{BroadcastQueryStageExec, LogicalQueryStage}
import org.apache.spark.sql.execution.joins.SortMergeJoinExec
import org.apache.spark.sql.serac.Version

import io.serac.spark.planner.{Requirements, Switches}
import io.serac.spark.planner.convert.{Joins, JvmInput, Operators}
import io.serac.spark.planner.explain.Fallbacks

/**
 * Where Spark would merge-join what the engine may, plans a hash join. This must come before Spark
 * places its sorts, so that it adds any that an operator above relied on. The node stays Spark's
 * own until its stage is converted, so that skew handling still knows it.
 */
final class HashJoinStrategy(session: SparkSession) extends SparkStrategy {
  override def apply(plan: LogicalPlan): Seq[SparkPlan] = plan match {
    case join: Join
        if !join.children.exists(isBroadcastStage) && !Requirements.of(join).firstRows &&
          JvmInput.wants(join, session.sessionState.conf) =>
      Version.planner(session).JoinSelection(join).map {
        case merge: SortMergeJoinExec => asHashJoin(merge)
        case other => other
      }
    case _ => Nil
  }

  private def isBroadcastStage(plan: LogicalPlan): Boolean = plan match {
    case LogicalQueryStage(_, _: BroadcastQueryStageExec) => true
    case _ => false
  }

  /** Spark's hash join cannot spill, so it is chosen only if the engine will run it. */
  private def asHashJoin(merge: SortMergeJoinExec): SparkPlan = {
    val hash = Joins.asHashJoin(merge)
    Switches.whyOff(
      session.sessionState.conf,
      merge.nodeName).orElse(Operators.whyNot(hash)) match {
      case None => hash
      case Some(reason) =>
        merge.setTagValue(Fallbacks.Reason, reason)
        merge
    }
  }
}
