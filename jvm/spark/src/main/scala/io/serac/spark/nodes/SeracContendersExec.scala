package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

import io.serac.proto
import io.serac.proto.Node
import io.serac.spark.stage.{Pipeline, StageBuilder}

/**
 * Of filters and projections over a scan, returns at least the rows that can be among the first
 * `limit` in an order. A job of its own reads just the order's key and finds the last value that
 * wins, which becomes a condition of the scan. So most pages of the other columns are never read.
 *
 * A running threshold would need no job, but some row of nearly every page beats the rows before
 * it, and in a table that grows by time, every row does.
 *
 * `order` is bound to the child, and `keyInScan` is the same key bound to the scan.
 */
case class SeracContendersExec(
    order: SortOrder,
    keyInScan: Expression,
    limit: Int,
    child: SparkPlan
)(val original: Original)
    extends UnaryExecNode
    with Replacement {

  override def simpleString(maxFields: Int): String = s"$nodeName limit=$limit"

  override protected def emit(stage: StageBuilder): Pipeline = {
    val rows = SeracExec.pipeline(stage, child)
    val narrowed = condition.fold(rows.root)(test =>
      withCondition(rows.root, stage.serializer(test, Nil)))
    rows.copy(root = narrowed).andThen(SeracExec.counter).metered(stage.newSlot(metrics))
  }

  override private[nodes] def emitDry(stage: StageBuilder): Pipeline = bestKeys(stage)

  private def withCondition(node: Node, test: proto.Expression): Node =
    if (node.hasScan) node.toBuilder.setScan(node.getScan.toBuilder.addConditions(test)).build()
    else node.toBuilder.setChildren(0, withCondition(node.getChildren(0), test)).build()

  private def orderOfKeys: SortOrder =
    Partitionings.reordered(order, BoundReference(0, order.dataType, nullable = true))

  /** Each task's first keys. */
  private def bestKeys(stage: StageBuilder): Pipeline = {
    val columns = SeracExec.columnsOf(Seq(order.child))
    val sort = proto.Sort.newBuilder()
      .addAllKeys(SeracSortExec.keys(stage, Seq(orderOfKeys)))
      .setLimit(limit.toLong)
    SeracExec.pipeline(stage, child, columns)
      .andThen(SeracExec.project(stage, SeracExec.rebind(Seq(order.child), columns)))
      .andThen(Node.newBuilder().setSort(sort))
  }

  /** None if every row may win. */
  @transient private lazy val condition: Option[Expression] = {
    val stage = new StageBuilder(session, isMetered = false)
    val winners = stage.rows(bestKeys(stage), width = 1)
      .map(_.copy())
      .takeOrdered(limit)(new InterpretedOrdering(Seq(orderOfKeys)))
    val nullsWin = Some(IsNull(keyInScan)).filter(_ => order.nullOrdering == NullsFirst)
    winners.lift(limit - 1).flatMap { last =>
      if (last.isNullAt(0)) nullsWin
      else {
        val bar = Literal(last.get(0, order.dataType), order.dataType)
        val reaches =
          if (order.isAscending) LessThanOrEqual(keyInScan, bar)
          else GreaterThanOrEqual(keyInScan, bar)
        Some(nullsWin.fold[Expression](reaches)(Or(reaches, _)))
      }
    }
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}
