package io.serac.spark.planner.estimate

import org.apache.spark.sql.catalyst.expressions.{Alias, IntegerLiteral, NamedExpression}
import org.apache.spark.sql.catalyst.plans.{FullOuter, Inner, LeftAnti, LeftOuter, LeftSemi}
import org.apache.spark.sql.catalyst.plans.RightOuter
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation

import io.serac.spark.planner.adapt.JoinGraph

/** Estimates a plan's rows and columns, or gives up if it has an unknown operator or source. */
private[planner] final class PlanEstimator(statistics: TableStatistics) {

  def estimate(plan: LogicalPlan): Option[Estimate] = plan match {
    case relation: DataSourceV2Relation => statistics.estimate(relation)
    case FileStatistics(files) => Some(FileStatistics.estimate(plan, files, None))
    case Filter(condition, leaf @ FileStatistics(files)) =>
      Some(FileStatistics.estimate(leaf, files, Some(condition)))
    case local: LocalRelation => Some(Estimate.ofRows(local.data.size.toDouble))
    case range: Range => Some(Estimate.ofRows(range.numElements.toDouble))
    case Filter(condition, child) => estimate(child).map(Selectivity.filter(_, condition))
    case Project(columns, child) => estimate(child).map(rename(_, columns))
    case aggregate: Aggregate => estimate(aggregate.child).map(group(_, aggregate))
    case join: Join => estimateJoin(join)
    case union: Union =>
      estimateAll(union.children).map(parts => Estimate.ofRows(parts.map(_.rows).sum))
    case Limit(IntegerLiteral(limit), child) =>
      estimate(child).map(input => input.keeping(math.min(1, limit / input.rows)))
    case _: Sort | _: Window | _: WindowGroupLimit | _: RepartitionOperation |
        _: RebalancePartitions =>
      estimate(plan.children.head)
    case _ => None
  }

  def estimateAll(plans: Seq[LogicalPlan]): Option[IndexedSeq[Estimate]] =
    plans.foldLeft(Option(Vector.empty[Estimate])) { (earlier, plan) =>
      earlier.flatMap(estimates => estimate(plan).map(estimates :+ _))
    }

  private def rename(input: Estimate, columns: Seq[NamedExpression]): Estimate = {
    val aliases = columns.collect { case alias: Alias => alias.exprId -> input.column(alias.child) }
    input.copy(columns = input.columns ++ aliases)
  }

  private def group(input: Estimate, aggregate: Aggregate): Estimate = {
    val combinations = aggregate.groupingExpressions.map(input.column(_).distinct).product
    val groups = input.copy(
      rows = math.min(input.rows, combinations),
      unfilteredRows = math.min(input.unfilteredRows, combinations))
    val unique = aggregate.groupingExpressions match {
      case Seq(key @ Column(id)) => Map(id -> groups.column(key).copy(isKnown = true))
      case _ => Map.empty
    }
    rename(groups.copy(columns = groups.columns ++ unique), aggregate.aggregateExpressions)
  }

  private def estimateJoin(join: Join): Option[Estimate] = join.joinType match {
    case Inner =>
      for {
        graph <- JoinGraph.of(join)
        inputs <- estimateAll(graph.inputs)
      } yield Estimate.ofJoin(inputs, new JoinSizes(graph, inputs).rows(graph.written.inputs))
    case LeftSemi | LeftAnti => estimate(join.left).map(_.keeping(Selectivity.Unknown))
    case LeftOuter | RightOuter | FullOuter =>
      estimateAll(join.children).map(sides => Estimate.ofJoin(sides, sides.map(_.rows).max))
    case _ => None
  }
}
