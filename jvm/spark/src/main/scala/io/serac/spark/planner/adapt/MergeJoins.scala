package io.serac.spark.planner.adapt

import scala.collection.compat._

import org.apache.spark.sql.catalyst.expressions.{RowOrdering, SortOrder}
import org.apache.spark.sql.catalyst.plans.logical.Join
import org.apache.spark.sql.execution.{SortExec, SparkPlan}
import org.apache.spark.sql.execution.joins.{ShuffledHashJoinExec, SortMergeJoinExec}
import org.apache.spark.sql.serac.Version

import io.serac.spark.Settings

/** Undoes [[HashJoinStrategy]] where a join stays in Spark, whose hash join cannot spill. */
private[planner] object MergeJoins {
  def restore(converted: SparkPlan): SparkPlan =
    if (!Settings.isOn(converted.conf)) converted
    else {
      converted.transformUp {
        case hash: ShuffledHashJoinExec if !isSparksChoice(hash) => asMergeJoin(hash)
      }
    }

  private def isSparksChoice(hash: ShuffledHashJoinExec): Boolean =
    !RowOrdering.isOrderable(hash.leftKeys) || Version.isSingle(hash.joinType) ||
      hash.logicalLink.exists {
        case join: Join =>
          Version.planner(hash.session).JoinSelection(join)
            .exists(_.isInstanceOf[ShuffledHashJoinExec])
        case _ => false
      }

  /** Operators above may rely on the order of the hash join's probe side. */
  private def asMergeJoin(hash: ShuffledHashJoinExec): SparkPlan = {
    import hash.{condition, isSkewJoin, joinType, left, leftKeys, right, rightKeys}
    val merge = SortMergeJoinExec(leftKeys, rightKeys, joinType, condition, left, right, isSkewJoin)
    merge.copyTagsFrom(hash)
    val inputs = merge.children.lazyZip(merge.requiredChildOrdering).map(sorted)
    sorted(merge.withNewChildren(inputs), hash.outputOrdering)
  }

  private def sorted(plan: SparkPlan, order: Seq[SortOrder]): SparkPlan =
    if (SortOrder.orderingSatisfies(plan.outputOrdering, order)) plan
    else SortExec(order, global = false, plan)
}
