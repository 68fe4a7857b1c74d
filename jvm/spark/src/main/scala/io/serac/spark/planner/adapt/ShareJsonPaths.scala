package io.serac.spark.planner.adapt

import org.apache.spark.sql.catalyst.expressions.{
  Alias, Attribute, AttributeSet, Expression, GetJsonObject, Literal
}
import org.apache.spark.sql.catalyst.plans.logical.{Aggregate, LogicalPlan, Project}
import org.apache.spark.sql.catalyst.trees.TreePattern.AGGREGATE

/**
 * Spark computes an aggregate's keys in a projection beneath it. Paths that its functions read from
 * the same document are moved there, so that one operator parses it, once.
 */
object ShareJsonPaths extends Optimization[LogicalPlan] {
  override protected def optimize(plan: LogicalPlan): LogicalPlan =
    plan.transformUpWithPruning(_.containsPattern(AGGREGATE)) {
      case aggregate: Aggregate if !aggregate.isStreaming =>
        aggregate.child match {
          case keys: Project => share(aggregate, keys)
          case _ => aggregate
        }
    }

  private def share(aggregate: Aggregate, keys: Project): LogicalPlan = {
    val parsed = AttributeSet(paths(keys.projectList).map(_.json)).intersect(keys.outputSet)
    val moved = paths(aggregate.aggregateExpressions).filter(_.references.subsetOf(parsed)).distinct
      .map(path => (path: Expression) -> Alias(path, "path")())
    if (moved.isEmpty) aggregate
    else {
      val columns = moved.toMap
      aggregate.copy(child = keys.copy(projectList = keys.projectList ++ moved.map(_._2)))
        .transformExpressionsUp { case path if columns.contains(path) => columns(path).toAttribute }
    }
  }

  private def paths(expressions: Seq[Expression]): Seq[GetJsonObject] =
    expressions.flatMap(_.collect { case path @ GetJsonObject(_: Attribute, _: Literal) => path })
}
