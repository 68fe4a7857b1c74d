package io.serac.spark.planner.adapt

import java.util.{Collections, Map => JavaMap, WeakHashMap}

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.QueryPlanningTracker
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.{Join, JoinHint, LogicalPlan, Project}
import org.apache.spark.sql.catalyst.trees.TreePattern.INNER_LIKE_JOIN
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation

import io.serac.spark.Settings
import io.serac.spark.planner.adapt.JoinGraph.InnerJoin
import io.serac.spark.planner.estimate.{FileStatistics, JoinSizes, PlanEstimator, TableStatistics}

/**
 * Reorders trees of inner equi-joins from tables' row counts and column bounds, where the estimated
 * gain is clear. It runs before scan pushdown, so filters still sit above their tables.
 */
final class JoinReorder(session: SparkSession) extends Optimization[LogicalPlan] {
  import JoinReorder._

  /** Spark optimizes each subquery apart, but under its query's tracker. */
  private val statisticsByQuery: JavaMap[QueryPlanningTracker, TableStatistics] =
    Collections.synchronizedMap(new WeakHashMap)

  override protected def optimize(plan: LogicalPlan): LogicalPlan =
    if (!plan.containsPattern(INNER_LIKE_JOIN) || !isOn) plan
    else {
      try rewrite(plan, statisticsOfThisQuery)
      catch {
        // Iceberg is absent, or of a version that the planner reports as unsupported.
        case _: LinkageError => plan
      }
    }

  private def isOn: Boolean = {
    val settings = session.sessionState.conf
    Settings.JoinReorder(settings) && !(settings.cboEnabled && settings.joinReorderEnabled)
  }

  private def statisticsOfThisQuery: TableStatistics =
    QueryPlanningTracker.get.fold(new TableStatistics) { tracker =>
      statisticsByQuery.computeIfAbsent(tracker, _ => new TableStatistics)
    }

  private def rewrite(plan: LogicalPlan, statistics: TableStatistics): LogicalPlan = {
    def rewriteInputs(node: LogicalPlan): LogicalPlan = node match {
      case InnerJoin(_) => node.mapChildren(rewriteInputs)
      case input => rewrite(input, statistics)
    }
    plan match {
      case InnerJoin(_) => reorder(rewriteInputs(plan), statistics)
      case _ if plan.containsPattern(INNER_LIKE_JOIN) => plan.mapChildren(rewrite(_, statistics))
      case _ => plan
    }
  }

  private def reorder(plan: LogicalPlan, statistics: TableStatistics): LogicalPlan = {
    val isEager = session.sessionState.conf.getConfString(EagerInTests, "false").toBoolean
    val reordered = for {
      root <- InnerJoin.unapply(plan)
      graph <- JoinGraph.of(root)
      if canReorder(graph) && (isEager || readsLargeTable(plan, statistics))
      estimates <- new PlanEstimator(statistics).estimateAll(graph.inputs)
      sizes = new JoinSizes(graph, estimates)
      order <- new OrderSearch(graph, sizes).betterOrder(isEager)
    } yield new JoinBuilder(graph, estimates).build(order, plan.outputSet) match {
      case Project(_, join: Join) => Project(plan.output, join)
      case join => Project(plan.output, join)
    }
    reordered.getOrElse(plan)
  }
}

private object JoinReorder {

  /** Below this, no order saves the time that reading manifests takes. */
  private val LargeTableRows: Double = 5e5

  /** Files are judged by their size, so that no footer is read for small ones. */
  private val LeastRowBytes: Double = 4

  /** Takes any gain, so that the small tables of tests are reordered too. */
  private val EagerInTests: String = "serac.test.eagerJoinReorder"

  private def canReorder(graph: JoinGraph): Boolean =
    graph.inputs.size >= 3 &&
      graph.joins.forall(join => join.hint == JoinHint.NONE && join.condition.forall(cannotFail)) &&
      graph.classes.forall(keyClass => keyClass.keys.size == Integer.bitCount(keyClass.inputs))

  /** Another order shows a condition other rows, so it must be one that no row can make fail. */
  private def cannotFail(expression: Expression): Boolean = {
    val safe = expression match {
      case cast: Cast => Cast.canUpCast(cast.child.dataType, cast.dataType)
      case _: Attribute | _: Literal | _: And | _: Or | _: Not | _: IsNull | _: IsNotNull => true
      case _: BinaryComparison | _: In | _: InSet | _: StringPredicate => true
      case _: Coalesce | _: If | _: CaseWhen | _: Substring | _: GetDateField => true
      case _ => false
    }
    safe && expression.children.forall(cannotFail)
  }

  private def readsLargeTable(plan: LogicalPlan, statistics: TableStatistics): Boolean =
    plan.exists {
      case relation: DataSourceV2Relation => statistics.rows(relation).exists(_ >= LargeTableRows)
      case FileStatistics(files) => files.sizeInBytes >= LargeTableRows * LeastRowBytes
      case _ => false
    }
}
