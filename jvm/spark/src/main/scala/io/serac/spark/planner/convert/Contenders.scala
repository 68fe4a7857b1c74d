package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression, SortOrder}
import org.apache.spark.sql.execution.{ProjectExec, SparkPlan, TakeOrderedAndProjectExec}

import io.serac.spark.expressions.{Functions, Types}
import io.serac.spark.nodes._

/** Decides whether a top-K first reads its key alone; see [[SeracContendersExec]]. */
private object Contenders {

  /** Fewer rows take less time to read than a job takes to start. */
  private val LeastRows = 500000

  /** With fewer rows for each winner, few pages are without one. */
  private val LeastRowsPerWinner = 2000

  /** Each task sends the driver this many keys. */
  private val MostWinners = 10000

  /** The first job may read one part in this many of a row's width. */
  private val LeastWidthRatio = 3

  /** Lifts the limits above, so that tests reach the node with small tables. */
  private val EagerInTests = "serac.test.eagerTopK"

  /** A scan, with expressions that are bound to it. */
  private final case class Source(scan: SeracScanExec, key: Expression, tests: Seq[Expression])

  /** The top-K's child, narrowed if that pays. */
  def of(top: TakeOrderedAndProjectExec): SparkPlan = {
    val first = top.sortOrder.head
    val key = Operators.bind(Seq(first.child), top.child.output).head
    source(top.child, key, Nil)
      .filter(found => top.limit > 0 && isCondition(found.key) && pays(found, top))
      .fold(top.child) { found =>
        val order: SortOrder = Partitionings.reordered(first, key)
        SeracContendersExec(order, found.key, top.limit, top.child)(
          new Original(ProjectExec(top.child.output, top.child)))
      }
  }

  /** Rows are skipped, so nothing on the way may fail, or depend on which rows it sees. */
  private def source(plan: SparkPlan, key: Expression, tests: Seq[Expression]): Option[Source] =
    plan match {
      case scan: SeracScanExec if scan.mayFilter && scan.scan.isColumnar =>
        Some(Source(scan, key, tests))
      case SeracFilterExec(conditions, child) if conditions.forall(isSkippable) =>
        source(child, key, tests ++ conditions)
      case SeracProjectExec(results, child) if results.forall(isSkippable) =>
        val inline = (_: Expression).transformUp { case column: BoundReference =>
          results(column.ordinal)
        }
        source(child, inline(key), tests.map(inline))
      case _ => None
    }

  private def isSkippable(e: Expression): Boolean = e.deterministic && !Functions.canFail(e)

  private def isCondition(key: Expression): Boolean =
    isSkippable(key) && !Types.isPacked(key.dataType) && key.dataType.defaultSize > 1

  private def pays(found: Source, top: TakeOrderedAndProjectExec): Boolean = {
    val widths = found.scan.output.map(_.dataType.defaultSize)
    val read = (found.key +: found.tests)
      .flatMap(_.collect { case column: BoundReference => column.ordinal }).distinct
    top.conf.getConfString(EagerInTests, "false").toBoolean ||
    (top.limit <= MostWinners && read.map(widths).sum * LeastWidthRatio <= widths.sum &&
      found.scan.scan.rows >= math.max(LeastRows, top.limit * LeastRowsPerWinner))
  }
}
