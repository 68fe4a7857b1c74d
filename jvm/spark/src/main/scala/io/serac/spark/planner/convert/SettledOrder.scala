package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions.{Ascending, IsNull, SortOrder, XxHash64}
import org.apache.spark.sql.execution.{SortExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.joins.BaseJoinExec

import io.serac.spark.nodes.{NativeExchange, Replacement}
import io.serac.spark.planner.Requirements

/**
 * A task that runs again must give each row the id or the random value that it had, if that went
 * through a shuffle. The order of a native join, aggregate or shuffle depends on timing and on free
 * memory, so their rows are first sorted by a hash of all their columns.
 */
private object SettledOrder {

  /** The sort that must go above a converted node, if one must. */
  def sortOf(needed: Requirements, converted: SparkPlan): Option[SortExec] =
    if (!needed.settled || needed.order || converted.output.isEmpty || !varies(converted)) None
    else {
      val hash = new XxHash64(converted.output.flatMap(column => Seq(column, IsNull(column))))
      Some(SortExec(converted.outputOrdering :+ SortOrder(hash, Ascending), false, converted))
    }

  private def varies(plan: SparkPlan): Boolean = plan match {
    case native: Replacement =>
      native.original.plan match {
        case _: BaseJoinExec | _: BaseAggregateExec => true
        // A projection may have dropped its keys, and a sort above would then lose the order.
        case sort: SortExec if sort.global || isOurs(sort) => false
        case _ => plan.children.exists(varies)
      }
    case sort: SortExec if sort.global || isOurs(sort) => false
    case _ => NativeExchange.behind(plan).isDefined || plan.children.exists(varies)
  }

  private def isOurs(sort: SortExec): Boolean = sort.sortOrder.last.child.isInstanceOf[XxHash64]
}
