package io.serac.spark.planner.adapt

import scala.collection.compat._

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.{FullOuter, InnerLike, RightOuter}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.exchange.{BroadcastExchangeExec, ShuffleExchangeExec}
import org.apache.spark.sql.execution.joins.BaseJoinExec
import org.apache.spark.sql.execution.window.{WindowExec, WindowGroupLimitExec}
import org.apache.spark.sql.serac.Version

import io.serac.spark.nodes.{
  HeldExchangeExec, MergeRowId, SeracInlineBroadcastExec, SeracScanExec, SeracTaskBroadcastExec
}
import io.serac.spark.planner.{Requirements, RowPlacement}

/**
 * Follows a join key down to the scans that it comes from. It passes only operators where dropping
 * the input rows with some key drops the output rows with that key and changes no others.
 *
 * A key filter drops any share of the rows that it could, by timings and free memory. So the path
 * ends at a shuffle that needs the same rows on a retry, at a random or positional function, and at
 * groups whose results may fail if they are computed from some of their rows.
 */
private[planner] final class KeyPath(entersBroadcasts: Boolean) {

  /**
   * Rewrites each scan that `atScan` wants (it is given the key's column), and passes the nodes on
   * the way there through `onPath`. Returns None if there was no such scan.
   */
  def rewrite(plan: SparkPlan, key: Expression)(
      atScan: (SeracScanExec, Int) => Option[SparkPlan],
      onPath: SparkPlan => SparkPlan
  ): Option[SparkPlan] = {
    def walk(node: SparkPlan, column: Attribute, above: List[SparkPlan]): Option[SparkPlan] =
      node match {
        case scan: SeracScanExec => atScan(scan, position(scan, column))
        case _ if !RowPlacement.nondeterministic(node).forall(isMergeRowId) => None
        case _: BaseAggregateExec | _: WindowExec if (node :: above).exists(mindsPartialGroups) =>
          None
        case _ =>
          val rewritten = node.children.zip(origins(node, column)).map { case (child, origin) =>
            origin.flatMap(walk(child, _, node :: above))
          }
          Option.when(rewritten.exists(_.isDefined)) {
            onPath(node.withNewChildren(rewritten.lazyZip(node.children).map(_.getOrElse(_))))
          }
      }
    asColumn(key).flatMap(walk(plan, _, Nil))
  }

  /** For each child, the column that an output column is a copy of. Empty where the path ends. */
  private def origins(node: SparkPlan, column: Attribute): Seq[Option[Attribute]] = node match {
    case _: FilterExec | _: SortExec => Seq(Some(column))
    case shuffle: ShuffleExchangeExec =>
      Seq(Option.when(!Requirements.needsSameRows(shuffle))(column))
    case _: BroadcastExchangeExec => Seq(Option.when(entersBroadcasts)(column))
    case _: SeracInlineBroadcastExec | _: SeracTaskBroadcastExec => Seq(Some(column))
    case held: HeldExchangeExec => origins(held.exchange, column)
    case project: ProjectExec => Seq(copied(project.projectList, column))
    case aggregate: BaseAggregateExec =>
      Seq(copied(
        aggregate.resultExpressions,
        column).flatMap(copied(aggregate.groupingExpressions, _)))
    case window: WindowExec => Seq(among(window.partitionSpec, column))
    case top: WindowGroupLimitExec => Seq(among(top.partitionSpec, column))
    case union: UnionExec =>
      union.children.map(child => Some(child.output(position(union, column))))
    case join: BaseJoinExec if join.joinType != FullOuter && !Version.isSingle(join.joinType) =>
      val isInner = join.joinType.isInstanceOf[InnerLike]
      val keepsRight = join.joinType == RightOuter
      Seq((join.left, isInner || !keepsRight), (join.right, isInner || keepsRight)).map {
        case (side, neverPadded) =>
          Option.when(neverPadded && side.outputSet.contains(column))(column)
      }
    case _ => Nil
  }

  private def isMergeRowId(e: Expression): Boolean = e.children == Seq(MergeRowId())

  /** As `sum(a) / sum(b)` does, where some of a group's rows may sum to zero. */
  private def mindsPartialGroups(node: SparkPlan): Boolean = node.expressions.exists(_.exists {
    case division @ (_: DivModLike | _: Pmod) =>
      node.conf.ansiEnabled && !division.children.last.foldable
    case _: RaiseError | _: UserDefinedExpression => true
    case _ => false
  })

  private def among(keys: Seq[Expression], column: Attribute): Option[Attribute] =
    Option.when(keys.exists(column.semanticEquals))(column)

  private def position(plan: SparkPlan, column: Attribute): Int =
    plan.output.indexWhere(_.exprId == column.exprId)

  private def copied(results: Seq[NamedExpression], column: Attribute): Option[Attribute] =
    results.find(_.exprId == column.exprId).flatMap(asColumn)

  private def asColumn(expression: Expression): Option[Attribute] = expression match {
    case column: Attribute => Some(column)
    case Alias(child, _) => asColumn(child)
    case _ => None
  }
}
