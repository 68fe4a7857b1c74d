package io.serac.spark.planner.adapt

import scala.collection.compat._

import org.apache.spark.sql.catalyst.expressions.{And, AttributeSet, EqualTo, Expression}
import org.apache.spark.sql.catalyst.plans.Inner
import org.apache.spark.sql.catalyst.plans.logical.{Join, JoinHint, LogicalPlan, Project}

import io.serac.spark.planner.adapt.JoinTree.{Input, Pair}
import io.serac.spark.planner.estimate.Estimate

/** Turns an order back into a plan, with each condition in the lowest join that can hold it. */
private[planner] final class JoinBuilder(graph: JoinGraph, estimates: IndexedSeq[Estimate]) {

  /** Each join passes on only the `needed` columns and those that later joins read. */
  def build(tree: JoinTree, needed: AttributeSet): LogicalPlan = tree match {
    case Input(index) => prune(graph.inputs(index), needed)
    case Pair(left, right) =>
      val condition = (equalities(left, right) ++ residuals(left, right)).reduce(And)
      val below = needed ++ condition.references
      val join =
        Join(build(left, below), build(right, below), Inner, Some(condition), JoinHint.NONE)
      prune(join, needed)
  }

  /**
   * The keys of a class within one side are already equal, so one comparison is enough. It uses the
   * largest input's key, since that input's scan gains most from a runtime filter.
   */
  private def equalities(left: JoinTree, right: JoinTree): Seq[Expression] =
    graph.classes.flatMap { keyClass =>
      def key(side: JoinTree): Option[Expression] =
        keyClass.within(side.inputs).maxByOption(key => estimates(key.input).rows).map(_.expression)
      key(left).zip(key(right)).map { case (one, other) => EqualTo(one, other) }
    }

  private def residuals(left: JoinTree, right: JoinTree): Seq[Expression] = {
    def holds(tree: JoinTree, residual: Residual): Boolean = tree match {
      case _: Input => false
      case _: Pair => (residual.inputs & ~tree.inputs) == 0
    }
    graph.residuals
      .filter(each => holds(Pair(left, right), each) && !holds(left, each) && !holds(right, each))
      .map(_.condition)
  }

  private def prune(plan: LogicalPlan, needed: AttributeSet): LogicalPlan =
    if (plan.outputSet.subsetOf(needed)) plan
    else Project(plan.output.filter(needed.contains), plan)
}
