package io.serac.spark.planner

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.{logical, QueryPlan}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.joins.BaseJoinExec

import io.serac.spark.expressions.Functions

/**
 * A LIMIT can stop before a row that fails, so whether its query fails depends on which rows come
 * first. The engine keeps stock's order everywhere but in joins that the planner has rewritten.
 */
private[planner] object EarlyStop extends PredicateHelper {

  /** Whether a node is such a limit, over a join. */
  def dependsOnOrder(node: QueryPlan[_]): Boolean = isLimit(node) && {
    val pulled = pulledBy(node)
    pulled.exists(isJoin) && pulled.exists(_.expressions.exists(canFail))
  }

  /** Whether a node returns rows before it has read all of its input. */
  def passesThrough(node: QueryPlan[_]): Boolean = node match {
    case _: logical.Project | _: logical.Filter | _: logical.Generate | _: logical.Union => true
    case _: ProjectExec | _: FilterExec | _: GenerateExec | _: UnionExec | _: CoalesceExec => true
    case repartition: logical.Repartition => !repartition.shuffle
    case _ => node.isInstanceOf[logical.Offset] || isLimit(node) || isJoin(node)
  }

  private def pulledBy(node: QueryPlan[_]): Seq[QueryPlan[_]] =
    if (!passesThrough(node)) Nil
    else node +: node.children.collect { case child: QueryPlan[_] => pulledBy(child) }.flatten

  private def isLimit(node: QueryPlan[_]): Boolean = node match {
    case _: logical.LocalLimit | _: LocalLimitExec | _: CollectLimitExec => true
    case _ => false
  }

  private def isJoin(node: QueryPlan[_]): Boolean =
    node.isInstanceOf[logical.Join] || node.isInstanceOf[BaseJoinExec]

  private def canFail(e: Expression): Boolean = splitConjunctivePredicates(e).exists {
    case _: DynamicPruning | _: BloomFilterMightContain => false
    case generator: Generator => generator.children.exists(Functions.canFail)
    case other => Functions.canFail(other)
  }
}
