package io.serac.spark.planner.convert

import scala.collection.compat._

import org.apache.spark.sql.catalyst.expressions.SortOrder
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.exchange.{BroadcastExchangeLike, ShuffleExchangeLike}

import io.serac.spark.nodes.{Replacement, SeracExec}
import io.serac.spark.planner.Requirements

/**
 * Operators are converted one at a time. This checks that a whole stage still gives what its own
 * nodes and its readers need, so that a mistake in conversion costs speed and not rows.
 */
private[planner] object StageCheck {

  /** The converted stage, or why the stock one must run instead. */
  def apply(stock: SparkPlan, converted: SparkPlan): Either[String, SparkPlan] = {
    val fault =
      if (converted.eq(stock)) None
      else if (converted.output.map(_.exprId) != stock.output.map(_.exprId)) Some("other columns")
      else if (kindOfRoot(converted) != kindOfRoot(stock)) Some("another kind of root")
      else forbidden(converted).orElse(unmet(converted).filter(_ => unmet(stock).isEmpty))
    fault.map(what => s"its stage would have $what in the engine").toLeft(converted)
  }

  private def kindOfRoot(root: SparkPlan): Seq[Boolean] =
    Seq(classOf[ShuffleExchangeLike], classOf[BroadcastExchangeLike]).map(_.isInstance(root))

  private def forbidden(plan: SparkPlan): Option[String] = plan.collectFirst {
    case native: Replacement if Requirements.of(native).whyStock(native.original.plan).isDefined =>
      s"a ${native.original.plan.nodeName} that must stay in Spark"
  }

  private def unmet(plan: SparkPlan): Option[String] =
    plan.find(node => !node.isInstanceOf[SeracExec] && !isServed(node))
      .map(node => s"rows that are not sorted or partitioned as its ${node.nodeName} needs")

  private def isServed(node: SparkPlan): Boolean =
    node.children.lazyZip(node.requiredChildDistribution).lazyZip(node.requiredChildOrdering)
      .forall { (child, distribution, order) =>
        (distribution == UnspecifiedDistribution ||
          child.outputPartitioning.satisfies(distribution)) &&
        (order.isEmpty || SortOrder.orderingSatisfies(child.outputOrdering, order))
      }
}
