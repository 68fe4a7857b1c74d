package io.serac.spark.planner.estimate

import scala.collection.compat._

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.joins.BaseJoinExec

import io.serac.spark.nodes.{NativeExchange, Replacement, SeracScanExec}
import io.serac.spark.planner.Plans

/**
 * How much a plan returns: exact for a finished stage, else a guess. Guesses only decide which side
 * of a join runs first, so a wrong one costs at most the shuffle that Spark would have made.
 *
 * @param unfilteredRows
 *   what `rows` would be if no condition below had dropped any
 */
private[planner] final case class Size(rows: Double, unfilteredRows: Double, rowBytes: Double) {
  def bytes: Double = rows * rowBytes

  /** The share of its rows that the plan has kept. */
  def selectivity: Double = math.min(rows / math.max(unfilteredRows, 1), 1)

  def scaled(share: Double): Size = copy(rows = rows * share)
}

private[planner] object Size {

  /** The guess for an exchange, which its stage keeps. */
  val Guess: TreeNodeTag[Size] = TreeNodeTag("serac.size")

  private val GroupsPerRow = 0.25

  def of(plan: SparkPlan): Size = {
    val width = 8.0 + plan.output.map(_.dataType.defaultSize).sum
    def exactly(rows: Double) = Size(rows, rows, width)
    plan match {
      case stage: ExchangeQueryStageExec => ofStage(stage, width)
      case scan: SeracScanExec => Size(scan.scan.rows.toDouble, scan.scan.tableRows.toDouble, width)
      case native: Replacement => of(native.original.plan)
      case FilterExec(condition, child) => of(child).scaled(selectivity(condition))
      case join: BaseJoinExec => ofJoin(join).copy(rowBytes = width)
      case aggregate: BaseAggregateExec if aggregate.groupingExpressions.isEmpty => exactly(1)
      case aggregate: BaseAggregateExec if aggregate.requiredChildDistributionExpressions.isEmpty =>
        val input = of(aggregate.child)
        Size(input.rows * GroupsPerRow, input.unfilteredRows * GroupsPerRow, width)
      case limit: LimitExec if limit.limit >= 0 => limited(limit.child, limit.limit, width)
      case top: TakeOrderedAndProjectExec => limited(top.child, top.limit, width)
      case _ if plan.children.isEmpty =>
        exactly(plan.logicalLink.fold(Double.MaxValue)(_.stats.sizeInBytes.toDouble) / width)
      case _ =>
        val inputs = plan.children.map(of)
        val keepsWidth = inputs.sizeIs == 1 && plan.output.size == plan.children.head.output.size
        Size(
          inputs.map(_.rows).sum,
          inputs.map(_.unfilteredRows).sum,
          if (keepsWidth) inputs.head.rowBytes else width)
    }
  }

  private def limited(child: SparkPlan, limit: Int, width: Double): Size = {
    val input = of(child)
    Size(math.min(input.rows, limit.toDouble), input.unfilteredRows, width)
  }

  private def ofStage(stage: ExchangeQueryStageExec, width: Double): Size = {
    val guess = NativeExchange.behind(stage).getOrElse(stage.plan).getTagValue(Guess)
    val exact = for (statistics <- stage.computeStats(); count <- statistics.rowCount) yield {
      val rows = count.toDouble
      Size(
        rows,
        guess.fold(rows)(_.unfilteredRows),
        statistics.sizeInBytes.toDouble / math.max(rows, 1))
    }
    exact.orElse(guess).getOrElse(of(Plans.inputs(stage).head).copy(rowBytes = width))
  }

  /** Takes the side with more rows before filtering to refer to the other's unique key. */
  private def ofJoin(join: BaseJoinExec): Size = {
    val left = of(join.left)
    val right = of(join.right)
    join.joinType match {
      case _: InnerLike if join.leftKeys.isEmpty =>
        val pairs = left.unfilteredRows * right.unfilteredRows
        Size(left.rows * right.rows * join.condition.fold(1.0)(selectivity), pairs, 0)
      case _: InnerLike =>
        val (many, one) =
          if (left.unfilteredRows >= right.unfilteredRows) (left, right) else (right, left)
        many.scaled(one.selectivity * join.condition.fold(1.0)(selectivity))
      case LeftSemi => left.scaled(math.min(right.selectivity, 0.5))
      case LeftAnti => left.scaled(0.5)
      case LeftExistence(_) => left
      case _ => if (left.rows >= right.rows) left else right
    }
  }

  private def selectivity(condition: Expression): Double = condition match {
    case And(left, right) => selectivity(left) * selectivity(right)
    case Or(left, right) => math.min(selectivity(left) + selectivity(right), 1)
    case _: IsNotNull => 1
    case Not(inner) => math.max(1 - selectivity(inner), 0.1)
    case In(_, list) => math.min(0.1 * list.size, 0.5)
    case _: InSet => 0.5
    case _: EqualTo | _: EqualNullSafe | _: IsNull | _: StringPredicate | _: Like => 0.1
    case _ => 0.3
  }
}
