package io.serac.spark.planner.estimate

import org.apache.spark.sql.catalyst.expressions.{Expression, UserDefinedExpression}
import org.apache.spark.sql.execution.{
  ExpandExec, FilterExec, LimitExec, ProjectExec, SortExec, SparkPlan, TakeOrderedAndProjectExec,
  UnionExec
}
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS
import org.apache.spark.sql.execution.joins.{BaseJoinExec, CartesianProductExec}
import org.apache.spark.sql.execution.window.{WindowExec, WindowGroupLimitExec}
import org.apache.spark.sql.types.{BinaryType, StringType}

import io.serac.spark.expressions.Types
import io.serac.spark.nodes.{SeracScanExec, SeracStageBroadcastExec}
import io.serac.spark.planner.Plans
import io.serac.spark.planner.convert.JvmInput

/**
 * How long one thread takes over a plan, in values read. One takes about 5 ns. It rests on the
 * sizes of files, and never on what a condition may keep. It is infinite unless those sizes say
 * enough: so for generators, joins without keys, UDFs, and other sources.
 */
private[planner] object Effort {

  /** Opening a file that may be remote. */
  private val PerFile = 2e5

  /**
   * Compressed bytes for each value: where some column's values vary in size, and where none do.
   */
  private val LongValueBytes = 3.0
  private val ShortValueBytes = 40.0

  /** A shuffled row is next hashed or sorted. */
  private val PerStoredRow = 8

  /** One task reads a shuffle's partitions one after another. */
  private val MostPartitions = 64

  /** For parsing JSON, or matching regular expressions. */
  private val CostlyFactor = 4

  def of(plan: SparkPlan): Double = plan match {
    case scan: SeracScanExec => ofScan(scan)
    case Plans.Finished(stage) if mayBeReadWhole(stage) =>
      val size = Size.of(stage)
      size.rows * (stage.output.size + PerStoredRow) + size.bytes / ShortValueBytes
    case _: SeracStageBroadcastExec => of(plan.children.head)
    case _ if !isPredictable(plan) => Double.PositiveInfinity
    case _ =>
      val input = plan.children.map(of).sum
      def has(test: Expression => Boolean) = plan.expressions.exists(_.exists(test))
      if (input.isInfinite || has(_.isInstanceOf[UserDefinedExpression])) Double.PositiveInfinity
      else if (has(JvmInput.isCostly)) input * CostlyFactor
      else input
  }

  private def ofScan(node: SeracScanExec): Double = {
    import node.scan
    val hasLongValues = !scan.isColumnar || node.output.map(_.dataType).exists {
      case _: StringType | BinaryType => true
      case other => Types.isPacked(other)
    }
    val byBytes = scan.bytes / (if (hasLongValues) LongValueBytes else ShortValueBytes)
    if (node.pruning.nonEmpty || node.planned.isDefined || scan.buckets.isDefined) {
      Double.PositiveInfinity
    } else math.max(scan.rows.toDouble * node.output.size, byBytes) + scan.fileCount * PerFile
  }

  private def mayBeReadWhole(stage: SparkPlan): Boolean = stage match {
    case read: ShuffleQueryStageExec =>
      read.shuffle.shuffleOrigin == ENSURE_REQUIREMENTS &&
      read.shuffle.numPartitions <= MostPartitions
    case _ => true
  }

  private def isOneRow(side: SparkPlan): Boolean =
    side.logicalLink.flatMap(_.maxRows).exists(_ <= 1)

  private def isPredictable(node: SparkPlan): Boolean = node match {
    case _: CartesianProductExec => false
    case join: BaseJoinExec =>
      join.leftKeys.nonEmpty || join.children.exists(isOneRow)
    case _: FilterExec | _: ProjectExec | _: BaseAggregateExec | _: ExpandExec | _: UnionExec |
        _: SortExec | _: WindowExec | _: WindowGroupLimitExec | _: LimitExec |
        _: TakeOrderedAndProjectExec => true
    case _ => false
  }
}
